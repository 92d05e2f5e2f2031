#include "renderer/scene/sky_parts.h"

#include <algorithm>
#include <numbers>
#include <span>
#include <vector>

#include "renderer/scene/panorama.h"

namespace offstage::scene {
namespace {

// Half of the parts follow the light, and half the area, from all of which light may bounce.
double weight_of(const SkyPart& part) { return part.area * (2.0 + part.luminance.x + part.luminance.y); }

SkyPart joined(std::span<const SkyPart> texels) {
  SkyPart sum;
  for (const SkyPart& each : texels) {
    sum.direction += each.direction * static_cast<float>(weight_of(each));
    sum.area += each.area;
    sum.luminance += each.luminance * each.area;
  }
  return {.direction = glm::normalize(sum.direction), .area = sum.area, .luminance = sum.luminance / sum.area};
}

int longest_axis(std::span<const SkyPart> texels) {
  const glm::vec3 middle = joined(texels).direction;
  glm::dvec3 spread(0);
  for (const SkyPart& each : texels) {
    const glm::dvec3 offset = each.direction - middle;
    spread += offset * offset * weight_of(each);
  }
  return spread.x >= std::max(spread.y, spread.z) ? 0 : (spread.y >= spread.z ? 1 : 2);
}

// The median cut (Debevec 2005). Every part gets a texel at least.
void divide(std::span<SkyPart> texels, std::span<SkyPart> parts) {
  if (parts.size() == 1) {
    parts.front() = joined(texels);
    return;
  }
  std::ranges::stable_sort(texels, {},
                           [axis = longest_axis(texels)](const SkyPart& each) { return each.direction[axis]; });
  const std::size_t half = parts.size() / 2;
  double left = 0;
  for (const SkyPart& each : texels)
    left += weight_of(each) * static_cast<double>(half) / static_cast<double>(parts.size());
  std::size_t cut = 0;
  while (cut < half || (left > 0 && texels.size() - cut > parts.size() - half)) left -= weight_of(texels[cut++]);
  divide(texels.first(cut), parts.first(half));
  divide(texels.subspan(cut), parts.subspan(half));
}

}  // namespace

SkyParts divide_sky(const Panorama& panorama) {
  const glm::uvec2 size(panorama.width, panorama.height);
  std::vector<SkyPart> texels;
  double mean = 1e-30;
  for (uint32_t y = 0; y < size.y / 2; ++y) {
    for (uint32_t x = 0; x < size.x; ++x) {
      const SkyPart& each = texels.emplace_back(
          SkyPart{.direction = direction_at((glm::vec2(x, y) + 0.5F) / glm::vec2(size)),
                  .area = static_cast<float>(solid_angle(panorama, y)),
                  .luminance = {luminance(texel(panorama, x, y)),
                                luminance(texel(panorama, (x + (size.x / 2)) % size.x, size.y - 1 - y))}});
      mean += (double{each.luminance.x} + each.luminance.y) * each.area / (4 * std::numbers::pi);
    }
  }
  SkyParts parts{.mean_luminance = static_cast<float>(mean)};
  for (SkyPart& each : texels) each.luminance /= parts.mean_luminance;
  divide(texels, parts.all);
  return parts;
}

}  // namespace offstage::scene
