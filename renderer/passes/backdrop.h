// The opaque scene as glass sees it: resolved, with mips for rough glass.
#pragma once

#include "renderer/draw/canvas.h"

namespace offstage::passes {

struct Backdrop {
  gpu::TextureId levels = 0;
  // For smooth glass, which blurs nothing: the samples averaged on a curve, so that bright edges stay smooth.
  std::optional<gpu::TextureId> sharp;
  uint32_t step = 1;                  // The picture's pixels across each of theirs. They show the whole of it.
  std::optional<gpu::TextureId> own;  // A tile's own pixels, as `sharp` has them.
};

Backdrop create_backdrop(const PassContext& context, const Canvas& canvas);

// For a tile, which looks at the backdrop of the whole picture.
Backdrop with_own_pixels(const PassContext& context, Backdrop whole);

// Fills it, or a tile's own share of it, from what the canvas holds now.
void add_backdrop(const PassContext& context, const Canvas& canvas, const Backdrop& backdrop);

}  // namespace offstage::passes
