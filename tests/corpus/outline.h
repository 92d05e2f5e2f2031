// Compares a silhouette with a picture of the same model, in unknown light, before a blurred photograph.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "renderer/scene/image.h"

namespace offstage::test {

// A silhouette is an id output: 0 where nothing is drawn.
using Silhouette = std::span<const uint32_t>;

// The share of the silhouette's outline that lies within a pixel of a sharp edge in the picture.
double share_on_edges(Silhouette silhouette, const scene::Image& picture);

// Pictures taken in one direction have the same backdrop, so they agree wherever no model is. That finds what a
// silhouette lacks.
class Backdrop {
 public:
  // Gives the number of pixels, clear of the silhouette, that differ from those seen there before.
  int add(Silhouette silhouette, const scene::Image& picture);

 private:
  std::vector<uint8_t> rgba_;  // Alpha is 0 until a pixel has been seen.
};

}  // namespace offstage::test
