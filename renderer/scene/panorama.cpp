#include "renderer/scene/panorama.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "common/thread_pool.h"

namespace offstage::scene {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

// Far above any real sun, and low enough that sums over a lobe stay within a float.
constexpr float kBrightest = 1e12F;

struct Share {
  uint32_t index = 0;
  float weight = 0;
};

// The old texels that new texel `index` covers. measure(t) is the area from the picture's edge to t, in [0, 1].
template <typename Measure>
std::vector<Share> shares(uint32_t index, uint32_t new_count, uint32_t old_count, const Measure& measure) {
  const double begin = static_cast<double>(index) / new_count;
  const double end = (index + 1.0) / new_count;
  std::vector<Share> result;
  for (uint64_t old = uint64_t{index} * old_count / new_count; old * new_count < (index + uint64_t{1}) * old_count;
       ++old) {
    const double covered = measure(std::min(end, static_cast<double>(old + 1) / old_count)) -
                           measure(std::max(begin, static_cast<double>(old) / old_count));
    result.push_back({static_cast<uint32_t>(old), static_cast<float>(covered / (measure(end) - measure(begin)))});
  }
  return result;
}

double cap_area(double v) { return 2 * std::numbers::pi * (1 - std::cos(std::numbers::pi * v)); }

}  // namespace

glm::vec3 direction_at(const glm::vec2& uv) {
  const float azimuth = 2 * kPi * (uv.x - 0.5F);
  const float ring = std::sin(kPi * uv.y);
  return {ring * std::cos(azimuth), std::cos(kPi * uv.y), ring * std::sin(azimuth)};
}

glm::vec2 uv_of(const glm::vec3& direction) {
  return {(std::atan2(direction.z, direction.x) / (2 * kPi)) + 0.5F,
          std::acos(std::clamp(direction.y, -1.0F, 1.0F)) / kPi};
}

double solid_angle(const Panorama& panorama, uint32_t row) {
  const double height = panorama.height;
  return (cap_area((row + 1) / height) - cap_area(row / height)) / panorama.width;
}

glm::vec3 bilinear(const Panorama& panorama, const glm::vec2& uv) {
  // Counted from one texel outside the picture, so that truncation rounds down.
  const glm::vec2 position = uv * glm::vec2(panorama.width, panorama.height) + 0.5F;
  const glm::uvec2 after(position);
  const glm::vec2 t = position - glm::vec2(after);
  const uint32_t left = after.x == 0 ? panorama.width - 1 : after.x - 1;
  const uint32_t right = after.x == panorama.width ? 0 : after.x;
  const auto row = [&](uint32_t y) { return glm::mix(texel(panorama, left, y), texel(panorama, right, y), t.x); };
  return glm::mix(row(std::max(after.y, 1U) - 1), row(std::min(after.y, panorama.height - 1)), t.y);
}

Panorama resample(const Panorama& panorama, uint32_t width, uint32_t height) {
  std::vector<std::vector<Share>> columns;
  columns.reserve(width);
  for (uint32_t x = 0; x < width; ++x) columns.push_back(shares(x, width, panorama.width, [](double u) { return u; }));

  Panorama result{width, height, std::vector<float>(std::size_t{3} * width * height)};
  parallel_for(height, [&](std::size_t y) {
    for (const Share& row : shares(static_cast<uint32_t>(y), height, panorama.height, cap_area)) {
      std::size_t at = 3 * y * width;
      for (const std::vector<Share>& column : columns) {
        glm::vec3 sum(0);
        for (const Share& share : column) {
          sum += glm::min(texel(panorama, share.index, row.index), kBrightest) * share.weight;
        }
        for (int channel = 0; channel < 3; ++channel) result.rgb[at++] += sum[channel] * row.weight;
      }
    }
  });
  return result;
}

}  // namespace offstage::scene
