// A panorama convolved with GGX lobes, by the clustering of Barnes and Hut (1986) and of Lightcuts (Walter et al.
// 2005). Every texel's light is counted exactly once, near the lobe's axis by itself and further off with its
// neighbours, at their centre of brightness. Nothing is sampled, so a small sun leaves no noise, no rings and no lost
// energy.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "renderer/scene/image.h"
#include "renderer/scene/math.h"

namespace offstage::scene {

class LightTree {
 public:
  // The size of the panorama that it takes: texels are a third of the narrowest lobe's width.
  static constexpr uint32_t kWidth = 512;
  static constexpr uint32_t kHeight = 256;

  // Directions that lie close together share the choice of clusters.
  static constexpr std::size_t kBatch = 16;
  using Batch = std::array<glm::vec3, kBatch>;

  explicit LightTree(const Panorama& panorama);

  // Mean radiance about each unit direction, weighted by D(h) N.L for a view along that direction.
  Batch convolve(const Batch& directions, float alpha) const;

 private:
  struct Cluster {
    glm::vec3 power{0};   // Radiance times solid angle.
    float area = 0;       // Solid angle.
    glm::vec3 center{0};  // Of brightness; unit length.
    glm::vec3 middle{0};  // Of its outline.
  };

  template <typename Visit>
  void cut(const glm::vec3& axis, float spread, float alpha, const Visit& visit) const;

  std::vector<std::vector<Cluster>> levels_;  // Each half the width and height of the one before.
};

}  // namespace offstage::scene
