// The small, bright sources in a panorama. Lighting treats them as lights, so that they cast a light's shadows.
#pragma once

#include <cstddef>
#include <vector>

#include "renderer/scene/image.h"
#include "renderer/scene/math.h"

namespace offstage::scene {

struct Sun {
  glm::vec3 direction{0};  // Towards it.
  float radius = 0;        // Radians.
  glm::vec3 illuminance{0};
  float floor = 0;  // The luminance that is left in its place.
};

inline constexpr std::size_t kMostSuns = 4;

// Takes them out of the panorama. A sun lies within 4 degrees, and gives at least a twentieth of all the light.
std::vector<Sun> take_suns(Panorama& panorama);

}  // namespace offstage::scene
