// Shades opaque triangles once in each pixel that shows them. The rasteriser only notes which those are.
#pragma once

#include <memory>
#include <optional>

#include "renderer/passes/film.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/lighting.h"
#include "renderer/visibility/sort.h"

namespace offstage::visibility {

// What a view needs for it, in round after round.
struct Visibility {
  gpu::TextureId target = 0;
  Buffers buffers;
  std::shared_ptr<const std::vector<Band>> bands;
};

// Nothing if this view must be shaded forward after all.
std::optional<Visibility> create_visibility(const passes::PassContext& context, double work);

// Where the colours go in a view that has only bins, a sky and a ground that is under all. The canvas's own colour is
// then never allocated.
struct Gathered {
  passes::Film film;
  std::optional<passes::Ground> ground;
};

passes::Film create_gathered_film(const passes::PassContext& context, const passes::Canvas& canvas, bool linear);

// Clears the canvas's depth and draws the draw list's bins. Their colours are gathered, or else fill the canvas.
void add_bins(const passes::PassContext& context, const Visibility& visibility, const passes::Canvas& canvas,
              const passes::ShadingInputs& inputs, const std::optional<Gathered>& gathered);

}  // namespace offstage::visibility
