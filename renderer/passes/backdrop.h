// The opaque scene as glass sees it: resolved, with mips for rough glass.
#pragma once

#include "renderer/passes/canvas.h"

namespace offstage::passes {

gpu::TextureId create_backdrop(const Stage& stage, const Canvas& canvas);

// Fills it from what the canvas holds now.
void add_backdrop(const Stage& stage, const Canvas& canvas, gpu::TextureId backdrop);

}  // namespace offstage::passes
