// The built-in environment: a grey photo studio with soft boxes, laid out for the default camera. Users' golden images
// depend on every number here, so a better studio needs a new job version.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/scene/environment.h"
#include "renderer/scene/panorama.h"

namespace offstage::scene {
namespace {

constexpr uint32_t kWidth = 1024;
constexpr uint32_t kHeight = 512;

// Degrees. Azimuth runs from +Z towards +X, like an orbit's theta; the default camera is at 30.
glm::vec3 towards(float azimuth, float elevation) {
  const glm::vec2 angles = glm::radians(glm::vec2(azimuth, elevation));
  return {std::cos(angles.y) * std::sin(angles.x), std::sin(angles.y), std::cos(angles.y) * std::cos(angles.x)};
}

struct Placement {
  float azimuth = 0;
  float elevation = 0;
  glm::vec2 size{0};  // Degrees.
  float radiance = 0;
};

// Together with the room they give a surface that faces the camera an irradiance of pi, so that it shows its base
// colour. Nothing bright stands opposite the camera, where level surfaces would mirror it and wash out.
constexpr std::array<Placement, 5> kSoftBoxes{{
    {.azimuth = -15, .elevation = 35, .size = {44, 34}, .radiance = 4.6F},   // Key.
    {.azimuth = 85, .elevation = 14, .size = {26, 46}, .radiance = 2.4F},    // Fill.
    {.azimuth = 30, .elevation = 84, .size = {56, 30}, .radiance = 1.7F},    // Top.
    {.azimuth = 152, .elevation = 22, .size = {13, 56}, .radiance = 4.0F},   // Rim, right.
    {.azimuth = -105, .elevation = 18, .size = {15, 56}, .radiance = 4.0F},  // Rim, left.
}};

// A flat rectangle with round corners and a soft edge, brightest in its middle.
class SoftBox {
 public:
  explicit SoftBox(const Placement& placement)
      : axes_(towards(placement.azimuth + 90, 0), towards(placement.azimuth, placement.elevation + 90),
              towards(placement.azimuth, placement.elevation)),
        half_(glm::tan(glm::radians(placement.size) / 2.0F)),
        radiance_(placement.radiance) {}

  float radiance(const glm::vec3& direction) const {
    constexpr float kCorner = 0.07F;
    constexpr float kEdge = 0.025F;
    const glm::vec3 local = direction * axes_;
    if (local.z < 0.5F) return 0;
    const glm::vec2 point = glm::abs(glm::vec2(local) / local.z);
    const float outside = glm::length(glm::max(point - half_ + kCorner, 0.0F)) - kCorner;
    if (outside > kEdge) return 0;
    const glm::vec2 falloff = 1.0F - 0.3F * (point * point) / (half_ * half_);
    return radiance_ * falloff.x * falloff.y * (1 - glm::smoothstep(-kEdge, kEdge, outside));
  }

 private:
  glm::mat3 axes_;
  glm::vec2 half_;
  float radiance_;
};

// Walls darken towards the ceiling and between the lights, and the floor is a pale sweep lit from the key's side.
// Upright metal mirrors the floor, so its gradient is what gives flat faces their shape.
float room(const glm::vec3& direction) {
  const auto glow = [&](const glm::vec3& center, float from_cosine) {
    return glm::smoothstep(from_cosine, 1.0F, glm::dot(direction, center));
  };
  static const glm::vec3 front = towards(20, 5);
  static const glm::vec3 backdrop = towards(205, 25);
  static const glm::vec3 pool = towards(-15, -35);
  const float wall = glm::mix(0.30F, 0.16F, glm::smoothstep(0.0F, 0.8F, direction.y)) + (0.40F * glow(front, 0.55F)) +
                     (0.50F * glow(backdrop, 0.55F));
  const float floor = glm::mix(0.26F, 0.46F, glm::smoothstep(0.0F, 0.6F, -direction.y)) + (0.42F * glow(pool, 0.2F));
  return glm::mix(floor, wall, glm::smoothstep(-0.10F, 0.04F, direction.y));
}

}  // namespace

Panorama studio(uint32_t version) {
  if (version != 1) throw Error(Reason::kInvalidJob, fmt::format("version is {}; this release knows only 1", version));
  const std::vector<SoftBox> boxes(kSoftBoxes.begin(), kSoftBoxes.end());
  Panorama panorama{kWidth, kHeight, std::vector<float>(std::size_t{3} * kWidth * kHeight)};
  parallel_for(kHeight, [&](std::size_t y) {
    for (std::size_t x = 0; x < kWidth; ++x) {
      const glm::vec3 direction = direction_at((glm::vec2(x, y) + 0.5F) / glm::vec2(kWidth, kHeight));
      float radiance = room(direction);
      for (const SoftBox& box : boxes) radiance += box.radiance(direction);
      std::fill_n(&panorama.rgb[3 * ((y * kWidth) + x)], 3, radiance);
    }
  });
  return panorama;
}

}  // namespace offstage::scene
