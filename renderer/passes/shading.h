// The passes that shade meshes as they draw them.
#pragma once

#include <span>

#include "renderer/passes/lighting.h"

namespace offstage::passes {

// `pass` is one of the canvas's.
void add_shading(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::span<const Batch> batches,
                 const ShadingInputs& inputs);

// The opaque lines and points, which no bin has.
void add_lines(const PassContext& context, const Canvas& canvas, const ShadingInputs& inputs);

// Blends the opaque cut-outs into the pixels that they cover in part. It follows all else that is opaque, and the sky.
void add_fringes(const PassContext& context, const Canvas& canvas, const ShadingInputs& inputs);

}  // namespace offstage::passes
