#include "renderer/import/building/solids.h"

#include <cmath>
#include <glm/matrix.hpp>
#include <numbers>

#include "renderer/import/geometry.h"

namespace offstage::import {
namespace {

constexpr int kAround = 64;
constexpr double kStep = 2 * std::numbers::pi / kAround;

Corner corner_at(const Placed& to, const glm::dvec3& position, const glm::dvec3& normal, const glm::dvec2& uv) {
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(glm::dmat3(to.mesh_from_solid)));
  return {.point = to.mesh.add_point(to.mesh_from_solid * glm::dvec4(position, 1)),
          .normal = direction(for_normals * normal),
          .uvs = {uv}};
}

// Radius and height, from the bottom up.
struct Ring {
  glm::dvec2 at;
  glm::dvec2 normal;
};

void revolve(const Placed& to, std::span<const Ring> rings) {
  std::vector<Corner> corners;
  for (std::size_t i = 0; i < rings.size(); ++i) {
    for (int step = 0; step <= kAround; ++step) {
      const glm::dvec2 out(std::cos(step % kAround * kStep), std::sin(step % kAround * kStep));
      const glm::dvec2 uv(static_cast<double>(step) / kAround,
                          1 - (static_cast<double>(i) / static_cast<double>(rings.size() - 1)));
      corners.push_back(
          corner_at(to, {out * rings[i].at.x, rings[i].at.y}, {out * rings[i].normal.x, rings[i].normal.y}, uv));
    }
  }
  for (std::size_t i = 0; i + 1 < rings.size(); ++i) {
    for (std::size_t low = i * (kAround + 1); low < (i * (kAround + 1)) + kAround; ++low) {
      const std::size_t high = low + kAround + 1;
      if (rings[i].at.x != 0)
        to.mesh.add_face(to.material, std::array{corners[low], corners[low + 1], corners[high + 1]});
      if (rings[i + 1].at.x != 0)
        to.mesh.add_face(to.material, std::array{corners[low], corners[high + 1], corners[high]});
    }
  }
}

}  // namespace

void add_box(const Placed& to, const glm::dvec3& size) {
  const glm::dmat3 axes(1);
  for (int face = 0; face < 6; ++face) {
    const double side = face < 3 ? 1 : -1;
    const glm::dvec3 normal = side * axes[face % 3];
    const auto at = [&](double u, double v) {
      const glm::dvec3 across = ((u - 0.5) * side * axes[(face + 1) % 3]) + ((0.5 - v) * axes[(face + 2) % 3]);
      return corner_at(to, size * (normal / 2.0 + across), normal, {u, v});
    };
    to.mesh.add_face(to.material, std::array{at(0, 1), at(1, 1), at(1, 0), at(0, 0)});
  }
}

void add_frustum(const Placed& to, double bottom_radius, double top_radius, double height) {
  const glm::dvec2 bottom(bottom_radius, -height / 2);
  const glm::dvec2 top(top_radius, height / 2);
  const glm::dvec2 slope(height, bottom_radius - top_radius);
  revolve(to, std::array{Ring{{0, bottom.y}, {0, -1}}, Ring{bottom, {0, -1}}});
  revolve(to, std::array{Ring{bottom, slope}, Ring{top, slope}});
  revolve(to, std::array{Ring{top, {0, 1}}, Ring{{0, top.y}, {0, 1}}});
}

void add_capsule(const Placed& to, double radius, double height) {
  constexpr int kQuarter = kAround / 4;
  std::vector<Ring> rings;
  for (int step = -kQuarter; step <= kQuarter; ++step) {
    const glm::dvec2 normal(std::abs(step) == kQuarter ? 0 : std::cos(step * kStep), std::sin(step * kStep));
    if (step <= 0) rings.push_back({radius * normal - glm::dvec2(0, height / 2), normal});
    if (step > 0 || (step == 0 && height > 0)) rings.push_back({radius * normal + glm::dvec2(0, height / 2), normal});
  }
  revolve(to, rings);
}

}  // namespace offstage::import
