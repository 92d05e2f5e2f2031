// The built-in environments, which are grey rooms with soft boxes, laid out for the default camera, and one sky. Users'
// golden images depend on every number here, so a better one needs a new name or job version.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <glm/trigonometric.hpp>
#include <span>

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

// Together with the room they give a surface that faces the camera an irradiance of pi, so that it shows its base
// colour. Nothing bright stands opposite the camera, where level surfaces would mirror it and wash out.
constexpr std::array<Placement, 5> kStudioBoxes{{
    {.azimuth = -15, .elevation = 35, .size = {44, 34}, .radiance = 4.6F},   // Key.
    {.azimuth = 85, .elevation = 14, .size = {26, 46}, .radiance = 2.4F},    // Fill.
    {.azimuth = 30, .elevation = 84, .size = {56, 30}, .radiance = 1.7F},    // Top.
    {.azimuth = 152, .elevation = 22, .size = {13, 56}, .radiance = 4.0F},   // Rim, right.
    {.azimuth = -105, .elevation = 18, .size = {15, 56}, .radiance = 4.0F},  // Rim, left.
}};

// Walls darken towards the ceiling and between the lights, and the floor is a pale sweep lit from the key's side.
// Upright metal mirrors the floor, so its gradient is what gives flat faces their shape.
float studio_room(const glm::vec3& direction) {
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

// For a white page. What stands beside and behind the subject is dark, so white and glass darken towards their outline,
// and chrome ends in a dark edge. Upright faces mirror what is below the horizon, so the strips reach down there, to
// draw lines on black and chrome.
constexpr std::array<Placement, 5> kProductBoxes{{
    {.azimuth = -5, .elevation = 42, .size = {46, 36}, .radiance = 4.0F},    // Key.
    {.azimuth = 30, .elevation = 82, .size = {56, 30}, .radiance = 2.2F},    // Top.
    {.azimuth = -24, .elevation = -14, .size = {16, 56}, .radiance = 3.6F},  // Strip, left.
    {.azimuth = 92, .elevation = -10, .size = {9, 60}, .radiance = 2.8F},    // Strip, right.
    {.azimuth = -150, .elevation = 24, .size = {40, 16}, .radiance = 0.9F},  // A gleam on level faces.
}};

float product_room(const glm::vec3& direction) {
  const float front = glm::smoothstep(-0.35F, 1.0F, glm::dot(direction, towards(30, 0)));
  const float wall = glm::mix(0.04F, 0.40F, front);
  const float floor = glm::mix(0.07F, 0.48F, front) + (0.2F * glm::smoothstep(0.4F, 1.0F, -direction.y));
  return glm::mix(floor, wall, glm::smoothstep(-0.14F, 0.02F, direction.y));
}

// A light tent, with hardly a highlight or a shadow.
constexpr std::array<Placement, 1> kSoftBoxes{{{.azimuth = 0, .elevation = 45, .size = {80, 70}, .radiance = 0.7F}}};

float soft_room(const glm::vec3& direction) { return glm::mix(0.5F, 0.95F, glm::smoothstep(-0.7F, 0.7F, direction.y)); }

// For a dark page: one hard key, and two rims.
constexpr std::array<Placement, 3> kDramaticBoxes{{
    {.azimuth = -28, .elevation = 36, .size = {24, 24}, .radiance = 19},
    {.azimuth = 150, .elevation = 4, .size = {12, 80}, .radiance = 12},
    {.azimuth = -95, .elevation = 0, .size = {10, 76}, .radiance = 5},
}};

float dramatic_room(const glm::vec3& direction) {
  return 0.02F + (0.06F * glm::smoothstep(-0.2F, 1.0F, glm::dot(direction, towards(60, -10))));
}

// A clear afternoon over pale ground. The sun is 4 degrees across, so its shadows are a little soft.
glm::vec3 daylight(const glm::vec3& direction) {
  const float to_sun = glm::dot(direction, towards(-20, 48));
  const glm::vec3 sky =
      glm::mix(glm::vec3(0.55F, 0.60F, 0.66F), glm::vec3(0.20F, 0.31F, 0.54F), std::sqrt(std::max(direction.y, 0.0F))) +
      0.35F * glm::smoothstep(0.85F, 1.0F, to_sun);
  const glm::vec3 sun =
      glm::vec3(620, 580, 510) * glm::smoothstep(std::cos(glm::radians(2.2F)), std::cos(glm::radians(1.8F)), to_sun);
  return glm::mix(glm::vec3(0.30F, 0.28F, 0.25F), sky, glm::smoothstep(-0.04F, 0.02F, direction.y)) + sun;
}

using Radiance = std::function<glm::vec3(const glm::vec3&)>;

Radiance furnished(float (*room)(const glm::vec3&), std::span<const Placement> placements) {
  return [room, boxes = std::vector<SoftBox>(placements.begin(), placements.end())](const glm::vec3& direction) {
    float radiance = room(direction);
    for (const SoftBox& box : boxes) radiance += box.radiance(direction);
    return glm::vec3(radiance);
  };
}

Radiance named(std::string_view name) {
  if (name == "studio") return furnished(studio_room, kStudioBoxes);
  if (name == "product") return furnished(product_room, kProductBoxes);
  if (name == "soft") return furnished(soft_room, kSoftBoxes);
  if (name == "dramatic") return furnished(dramatic_room, kDramaticBoxes);
  if (name == "daylight") return daylight;
  throw Error(Reason::kInvalidJob, fmt::format("no built-in environment is called \"{}\"", name));
}

}  // namespace

Panorama studio(uint32_t version, std::string_view name) {
  if (version != 1) throw Error(Reason::kInvalidJob, fmt::format("version is {}; this release knows only 1", version));
  const Radiance radiance = named(name);
  Panorama panorama{kWidth, kHeight, std::vector<float>(std::size_t{3} * kWidth * kHeight)};
  parallel_for(kHeight, [&](std::size_t y) {
    for (std::size_t x = 0; x < kWidth; ++x) {
      const glm::vec3 light = radiance(direction_at((glm::vec2(x, y) + 0.5F) / glm::vec2(kWidth, kHeight)));
      std::ranges::copy(std::array{light.r, light.g, light.b}, &panorama.rgb[3 * ((y * kWidth) + x)]);
    }
  });
  return panorama;
}

}  // namespace offstage::scene
