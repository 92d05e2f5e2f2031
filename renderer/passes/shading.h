// The passes that shade meshes.
#pragma once

#include <optional>
#include <span>

#include "renderer/passes/backdrop.h"
#include "renderer/passes/shadows.h"

namespace offstage::passes {

// Each lobe's texture holds the exposed light that obstacles send into it, and in w the share that they block.
struct ScreenOcclusion {
  uint32_t step = 1;  // The picture's pixels across each texel.
  gpu::TextureId diffuse = 0;
  gpu::TextureId specular = 0;
  gpu::TextureId depth = 0;  // Of the surfaces that it was computed for.
};

struct ShadingInputs {
  View view;
  std::optional<ShadowAtlas> light_shadows;
  std::optional<ShadowAtlas> environment_shadows;
  std::optional<ScreenOcclusion> screen_occlusion;
  std::optional<Backdrop> backdrop;  // For batches that transmit.
};

// `pass` is one of the canvas's.
void add_shading(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::span<const Batch> batches,
                 const ShadingInputs& inputs);

// Blends the opaque cut-outs into the pixels that they cover in part. It follows all else that is opaque, and the sky.
void add_fringes(const PassContext& context, const Canvas& canvas, const ShadingInputs& inputs);

}  // namespace offstage::passes
