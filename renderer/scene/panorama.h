// Directions and areas on an equirectangular picture.
#pragma once

#include <cstddef>
#include <cstdint>

#include "renderer/scene/image.h"
#include "renderer/scene/math.h"

namespace offstage::scene {

// u = atan2(z, x) / 2 pi + 0.5 and v = acos(y) / pi.
glm::vec3 direction_at(const glm::vec2& uv);
glm::vec2 uv_of(const glm::vec3& direction);

// Of one texel in the row.
double solid_angle(const Panorama& panorama, uint32_t row);

inline glm::vec3 texel(const Panorama& panorama, uint32_t x, uint32_t y) {
  const std::size_t at = 3 * ((std::size_t{y} * panorama.width) + x);
  return {panorama.rgb[at], panorama.rgb[at + 1], panorama.rgb[at + 2]};
}

inline float luminance(const glm::vec3& color) { return glm::dot(color, {0.2126F, 0.7152F, 0.0722F}); }

glm::vec3 bilinear(const Panorama& panorama, const glm::vec2& uv);

// Each new texel is the mean over its own solid angle, so no light is gained or lost.
Panorama resample(const Panorama& panorama, uint32_t width, uint32_t height);

}  // namespace offstage::scene
