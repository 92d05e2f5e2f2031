// The sky cut into a few parts, which are smaller where it is brighter. Occlusion sends one ray towards each.
#pragma once

#include <array>

#include "renderer/scene/image.h"
#include "renderer/scene/math.h"

namespace offstage::scene {

// A patch above the horizon and the one opposite it. A surface faces just one of the two, so no ray is wasted.
struct SkyPart {
  glm::vec3 direction{0};
  float area = 0;          // Of each, in steradians.
  glm::vec2 luminance{0};  // Above and below, over the whole sky's.
  glm::vec2 unused{0};
};

struct SkyParts {
  std::array<SkyPart, 48> all;  // Neighbours lie side by side.
  float mean_luminance = 0;
};

// The panorama's sides are even.
SkyParts divide_sky(const Panorama& panorama);

}  // namespace offstage::scene
