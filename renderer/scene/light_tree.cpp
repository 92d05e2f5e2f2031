#include "renderer/scene/light_tree.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "renderer/scene/panorama.h"

namespace offstage::scene {
namespace {

// The coarsest clusters are 11 degrees across, which the widest lobe's edge needs.
constexpr uint32_t kLevels = 5;

// The widest that a cluster may be, as a share of the angle over which the lobe changes there.
constexpr float kOpening = 0.35F;

glm::vec3 middle_of(uint32_t x, uint32_t y, uint32_t level) {
  return direction_at((glm::vec2(x, y) + 0.5F) / glm::vec2(LightTree::kWidth >> level, LightTree::kHeight >> level));
}

}  // namespace

LightTree::LightTree(const Panorama& panorama) : levels_(kLevels) {
  levels_[0].reserve(std::size_t{kWidth} * kHeight);
  for (uint32_t y = 0; y < kHeight; ++y) {
    const auto area = static_cast<float>(solid_angle(panorama, y));
    for (uint32_t x = 0; x < kWidth; ++x) {
      const glm::vec3 middle = middle_of(x, y, 0);
      levels_[0].push_back({texel(panorama, x, y) * area, area, middle, middle});
    }
  }
  for (uint32_t level = 1; level < kLevels; ++level) {
    const uint32_t width = kWidth >> level;
    for (uint32_t i = 0; i < width * (kHeight >> level); ++i) {
      const uint32_t x = i % width;
      const uint32_t y = i / width;
      Cluster cluster{.middle = middle_of(x, y, level)};
      glm::dvec3 moment(0);
      for (uint32_t quarter = 0; quarter < 4; ++quarter) {
        const Cluster& part = levels_[level - 1][(((2 * y) + (quarter / 2)) * 2 * width) + (2 * x) + (quarter % 2)];
        cluster.power += part.power;
        cluster.area += part.area;
        moment += glm::dvec3(part.center) * double{luminance(part.power)};
      }
      cluster.center = glm::length(moment) > 0 ? glm::vec3(glm::normalize(moment)) : cluster.middle;
      levels_[level].push_back(cluster);
    }
  }
}

// Visits clusters that together cover the lobes about every direction within `spread` of `axis`, each part once.
template <typename Visit>
void LightTree::cut(const glm::vec3& axis, float spread, float alpha, const Visit& visit) const {
  // A cluster whose middle has a greater cosine to the axis than this is split.
  std::array<float, kLevels> split_above{};
  float size = 0;
  for (uint32_t level = 0; level < kLevels; ++level) {
    size = std::numbers::pi_v<float> / static_cast<float>(kHeight >> level);
    const float needed = size / kOpening;
    const float core = 2 * alpha;
    const bool splits = level > 0 && needed > core;
    split_above[level] = splits ? std::cos(spread + std::sqrt((needed * needed) - (core * core))) : 2;
  }
  const float dark_below = -std::sin(spread + size);

  struct Place {
    uint32_t level;
    uint32_t x;
    uint32_t y;
  };
  std::vector<Place> stack;
  constexpr uint32_t kTop = kLevels - 1;
  for (uint32_t y = 0; y < kHeight >> kTop; ++y) {
    for (uint32_t x = 0; x < kWidth >> kTop; ++x) stack.push_back({kTop, x, y});
  }
  while (!stack.empty()) {
    const auto [level, x, y] = stack.back();
    stack.pop_back();
    const Cluster& cluster = levels_[level][(y * (kWidth >> level)) + x];
    const float cosine = glm::dot(cluster.middle, axis);
    if (cosine > split_above[level]) {
      for (uint32_t quarter = 0; quarter < 4; ++quarter) {
        stack.push_back({level - 1, (2 * x) + (quarter % 2), (2 * y) + (quarter / 2)});
      }
    } else if (cosine > dark_below) {
      visit(cluster);
    }
  }
}

LightTree::Batch LightTree::convolve(const Batch& directions, float alpha) const {
  // One array a component, so that the inner loop becomes vector instructions.
  using Lanes = std::array<float, kBatch>;
  Lanes x{};
  Lanes y{};
  Lanes z{};
  glm::vec3 axis(0);
  for (std::size_t i = 0; i < kBatch; ++i) {
    x[i] = directions[i].x;
    y[i] = directions[i].y;
    z[i] = directions[i].z;
    axis += directions[i];
  }
  axis = glm::normalize(axis);
  float spread = 0;
  for (const glm::vec3& direction : directions) spread = std::max(spread, glm::distance(direction, axis));

  Lanes red{};
  Lanes green{};
  Lanes blue{};
  Lanes total{};
  // With the view along the normal, (N.H)^2 = (1 + N.L) / 2, so D is a constant over (base - slope N.L)^2.
  const float slope = (1 - (alpha * alpha)) / 2;
  const float base = 1 - slope;
  cut(axis, spread, alpha, [&](const Cluster& cluster) {
    const glm::vec3 center = cluster.center;
    const glm::vec4 amount(cluster.power, cluster.area);
    for (std::size_t i = 0; i < kBatch; ++i) {
      const float cosine = (x[i] * center.x) + (y[i] * center.y) + (z[i] * center.z);
      const float root = base - (slope * cosine);
      const float weight = (cosine + std::abs(cosine)) / (root * root);
      red[i] += weight * amount.r;
      green[i] += weight * amount.g;
      blue[i] += weight * amount.b;
      total[i] += weight * amount.a;
    }
  });

  Batch means{};
  for (std::size_t i = 0; i < kBatch; ++i) means[i] = glm::vec3(red[i], green[i], blue[i]) / total[i];
  return means;
}

}  // namespace offstage::scene
