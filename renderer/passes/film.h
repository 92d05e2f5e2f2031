// The canvas's samples averaged to one a pixel, over one round or many: what the compute queue develops.
#pragma once

#include <optional>

#include "renderer/draw/canvas.h"

namespace offstage::passes {

// Premultiplied.
struct Film {
  gpu::TextureId color = 0;  // On the curve of view.hlsli.
  std::optional<gpu::TextureId> unlit_share;
  std::optional<gpu::TextureId> linear;
  uint32_t rounds = 1;
};

// `linear` and more than one round each need a linear canvas.
Film create_film(const PassContext& context, const Canvas& canvas, bool linear, uint32_t rounds);

// Adds one round. A canvas that is on the curve already needs no pass: reading the film makes it end in RESOLVE.
void add_film(const PassContext& context, const Canvas& canvas, const Film& film);

}  // namespace offstage::passes
