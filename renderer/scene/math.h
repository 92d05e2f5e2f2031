// The vector types of scene data, and an axis-aligned box. Matrices are GLM's: column vectors, indexed [column][row].
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x2.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>

namespace offstage::scene {

inline constexpr glm::dmat3 kYUpFromZUp(1, 0, 0, 0, 0, -1, 0, 1, 0);

struct Bounds {
  glm::dvec3 min{std::numeric_limits<double>::infinity()};
  glm::dvec3 max{-std::numeric_limits<double>::infinity()};

  bool empty() const { return min.x > max.x; }
  glm::dvec3 center() const { return (min + max) / 2.0; }
  double radius() const { return glm::length(max - min) / 2; }
  glm::dvec3 corner(int index) const {
    return {(index & 1) != 0 ? max.x : min.x, (index & 2) != 0 ? max.y : min.y, (index & 4) != 0 ? max.z : min.z};
  }
  void add(const glm::dvec3& point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
  }
  void add(const Bounds& other) {
    min = glm::min(min, other.min);
    max = glm::max(max, other.max);
  }
};

}  // namespace offstage::scene
