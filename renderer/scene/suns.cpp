#include "renderer/scene/suns.h"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <numbers>
#include <optional>

#include "renderer/scene/panorama.h"

namespace offstage::scene {
namespace {

constexpr double kLeastShare = 0.05;
constexpr float kWidest = glm::radians(4.0F);

struct Texel {
  glm::uvec2 place{0};
  glm::vec3 direction{0};
  float area = 0;
  float luminance = 0;
};

template <typename Visit>
void for_each_luminance(const Panorama& panorama, const Visit& visit) {
  for (uint32_t y = 0; y < panorama.height; ++y) {
    const double area = solid_angle(panorama, y);
    for (uint32_t x = 0; x < panorama.width; ++x) visit(glm::uvec2(x, y), luminance(texel(panorama, x, y)), area);
  }
}

glm::vec3 direction_of(const Panorama& panorama, const glm::uvec2& place) {
  return direction_at((glm::vec2(place) + 0.5F) / glm::vec2(panorama.width, panorama.height));
}

// The texels around the brightest, by their distance from it. Small angles and their chords are taken to be equal.
std::vector<Texel> around_peak(const Panorama& panorama, float reach) {
  Texel peak;
  for_each_luminance(panorama, [&](const glm::uvec2& place, float value, double) {
    if (value > peak.luminance) peak = {.place = place, .luminance = value};
  });
  const glm::vec3 middle = direction_of(panorama, peak.place);
  const float rows = reach / std::numbers::pi_v<float> * static_cast<float>(panorama.height);
  std::vector<Texel> texels;
  for_each_luminance(panorama, [&](const glm::uvec2& place, float value, double area) {
    if (std::abs(static_cast<float>(place.y) - static_cast<float>(peak.place.y)) > rows) return;
    const glm::vec3 direction = direction_of(panorama, place);
    if (glm::distance(direction, middle) < reach) texels.push_back({place, direction, static_cast<float>(area), value});
  });
  std::ranges::stable_sort(texels, {}, [&](const Texel& each) { return glm::distance(each.direction, middle); });
  return texels;
}

// Glare has long tails, so it is that of an even disc which has half of its light within the same angle.
float radius_of(std::vector<Texel> texels, const Sun& sun) {
  std::ranges::stable_sort(texels, {}, [&](const Texel& each) { return glm::distance(each.direction, sun.direction); });
  float left = luminance(sun.illuminance) / 2;
  float area = 0;
  for (const Texel& each : texels) {
    const float power = std::max(each.luminance - sun.floor, 0.0F) * each.area;
    area += each.area * (power > left ? left / power : 1);
    left -= power;
    if (left < 0) break;
  }
  return std::sqrt(2 * area / std::numbers::pi_v<float>);
}

std::optional<Sun> take_brightest(Panorama& panorama, double least_power) {
  const float reach = std::max(kWidest, 1.5F * std::numbers::pi_v<float> / static_cast<float>(panorama.height));
  if (reach > 3 * kWidest) return std::nullopt;  // So few texels show nothing small.
  std::vector<Texel> texels = around_peak(panorama, 1.5F * reach);
  const auto ring = std::ranges::find_if(
      texels, [&](const Texel& each) { return glm::distance(each.direction, texels.front().direction) > reach; });
  Sun sun;
  for (auto each = ring; each != texels.end(); ++each) sun.floor = std::max(sun.floor, each->luminance);
  texels.erase(ring, texels.end());

  const auto excess = [&](const Texel& each) {
    const float share = each.luminance > sun.floor ? 1 - (sun.floor / each.luminance) : 0;
    return texel(panorama, each.place.x, each.place.y) * share;
  };
  for (const Texel& each : texels) {
    sun.illuminance += excess(each) * each.area;
    sun.direction += each.direction * (luminance(excess(each)) * each.area);
  }
  if (!(luminance(sun.illuminance) > least_power)) return std::nullopt;
  sun.direction = glm::normalize(glm::dvec3(sun.direction));
  sun.radius = radius_of(texels, sun);
  for (const Texel& each : texels) {
    if (each.luminance <= sun.floor) continue;
    const std::size_t at = 3 * ((std::size_t{each.place.y} * panorama.width) + each.place.x);
    for (std::size_t i = at; i < at + 3; ++i) panorama.rgb[i] *= sun.floor / each.luminance;
  }
  return sun;
}

}  // namespace

std::vector<Sun> take_suns(Panorama& panorama) {
  double power = 0;
  for_each_luminance(panorama, [&](const glm::uvec2&, float value, double area) { power += value * area; });
  std::vector<Sun> suns;
  while (suns.size() < kMostSuns) {
    const std::optional<Sun> sun = take_brightest(panorama, kLeastShare * power);
    if (!sun) break;
    suns.push_back(*sun);
  }
  return suns;
}

}  // namespace offstage::scene
