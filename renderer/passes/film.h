// The canvas's samples averaged to one a pixel: what the compute queue develops.
#pragma once

#include <optional>

#include "renderer/draw/canvas.h"

namespace offstage::passes {

// Premultiplied.
struct Film {
  gpu::TextureId color = 0;  // On the curve of view.hlsli.
  std::optional<gpu::TextureId> unlit_share;
  std::optional<gpu::TextureId> linear;
};

// For a compute shader to write, through film.hlsli.
Film create_stored_film(const PassContext& context, bool unlit_share, bool linear);
std::vector<gpu::TextureId> textures_of(const Film& film);
void bind_film(const PassContext& context, gpu::Variant& variant, const Film& film);

// `linear` needs a linear canvas. One that is on the curve already needs no pass: reading the film makes it end in
// RESOLVE.
Film add_film(const PassContext& context, const Canvas& canvas, bool linear);

}  // namespace offstage::passes
