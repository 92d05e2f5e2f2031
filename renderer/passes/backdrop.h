// The opaque scene as glass sees it: resolved, with mips for rough glass.
#pragma once

#include "renderer/draw/canvas.h"

namespace offstage::passes {

struct Backdrop {
  gpu::TextureId levels = 0;
  // For smooth glass, which blurs nothing: the samples averaged on a curve, so that bright edges stay smooth.
  std::optional<gpu::TextureId> sharp;
};

Backdrop create_backdrop(const PassContext& context, const Canvas& canvas);

// Fills it from what the canvas holds now.
void add_backdrop(const PassContext& context, const Canvas& canvas, const Backdrop& backdrop);

}  // namespace offstage::passes
