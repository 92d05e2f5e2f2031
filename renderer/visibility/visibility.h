// Shades opaque triangles once in each pixel that shows them. The rasteriser only notes which those are.
#pragma once

#include <memory>
#include <optional>

#include "renderer/passes/film.h"
#include "renderer/passes/lighting.h"
#include "renderer/visibility/sort.h"

namespace offstage::visibility {

// What a view needs for it.
struct Visibility {
  gpu::TextureId target = 0;
  Buffers buffers;
  std::shared_ptr<const std::vector<Band>> bands;
};

// Nothing if this view must be shaded forward after all.
std::optional<Visibility> create_visibility(const passes::PassContext& context, double work);

// Clears the canvas's depth and draws the draw list's bins. Their colours fill the canvas, or are gathered into a film
// if the view has only bins, a sky and a ground that is under all. The canvas's own colour is then never allocated.
void add_bins(const passes::PassContext& context, const Visibility& visibility, const passes::Canvas& canvas,
              const passes::Illumination& light, const std::optional<passes::Film>& gathered);

}  // namespace offstage::visibility
