// The environment as the picture's background.
#pragma once

#include "renderer/draw/canvas.h"

namespace offstage::passes {

// For a shader that includes sky.hlsli.
void bind_sky(const PassContext& context, gpu::Variant& variant);

// Fills whatever the opaque pass left uncovered, so that between them they write every sample.
void add_sky(const PassContext& context, const Canvas& canvas);

}  // namespace offstage::passes
