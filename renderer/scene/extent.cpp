#include "renderer/scene/extent.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace offstage::scene {
namespace {

constexpr double kLowest = std::numeric_limits<double>::lowest();

struct Candidate {
  double score = kLowest;
  glm::dvec3 point{0};
};

// Searches the most promising piece, then only those whose box could hold something better.
template <typename Limit, typename Search>
Candidate best_of(const PosedScene& scene, const Limit& limit, const Search& search) {
  std::vector<double> limits;
  limits.reserve(scene.pieces.size());
  for (const Piece& piece : scene.pieces) limits.push_back(limit(piece.bounds));
  const auto first = static_cast<std::size_t>(std::ranges::max_element(limits) - limits.begin());
  Candidate best = search(scene.pieces[first]);
  for (std::size_t i = 0; i < limits.size(); ++i) {
    if (i == first || limits[i] <= best.score) continue;
    const Candidate candidate = search(scene.pieces[i]);
    if (candidate.score > best.score) best = candidate;
  }
  return best;
}

double box_reach(const Bounds& bounds, const glm::dvec3& direction) {
  const glm::dvec3 terms = glm::max(bounds.min * direction, bounds.max * direction);
  return terms.x + terms.y + terms.z;
}

Candidate search_along(const PosedScene& scene, const Piece& piece, const glm::dvec3& direction) {
  const glm::dvec3 local = direction * glm::dmat3(piece.world_from_mesh);
  Candidate best;
  for (const glm::vec3& position : positions(scene, piece)) {
    const double score = glm::dot(local, glm::dvec3(position));
    if (score > best.score) best = {score, position};
  }
  const glm::dvec3 point = piece.world_from_mesh * glm::dvec4(best.point, 1);
  return {glm::dot(point, direction), point};
}

// True when a face of the mesh's own box is what reaches furthest, and a face of its world box too.
bool lies_square(const Piece& piece, const glm::dvec3& direction) {
  const auto along_one_axis = [](const glm::dvec3& vector) {
    const glm::dvec3 size = glm::abs(vector);
    // The slack is for right angles stored as float quaternions.
    return size.x + size.y + size.z <= std::max({size.x, size.y, size.z}) * (1 + 1e-6);
  };
  return along_one_axis(direction) && along_one_axis(direction * glm::dmat3(piece.world_from_mesh));
}

glm::dvec3 furthest_turning(const PosedScene& scene, const glm::dvec3& direction, const glm::dvec3& pivot) {
  const glm::dvec3 level(direction.x, 0, direction.z);
  const double outward = glm::length(level);
  const auto radius = [](const glm::dvec3& offset) { return glm::length(glm::dvec2(offset.x, offset.z)); };
  const auto limit = [&](const Bounds& bounds) {
    const glm::dvec3 low = bounds.min - pivot;
    const glm::dvec3 high = bounds.max - pivot;
    return (outward * radius(glm::max(-low, high))) + std::max(low.y * direction.y, high.y * direction.y);
  };
  const auto search = [&](const Piece& piece) {
    glm::dmat4x3 offset_from_mesh(piece.world_from_mesh);
    offset_from_mesh[3] -= pivot;
    Candidate best;
    for (const glm::vec3& position : positions(scene, piece)) {
      const glm::dvec3 offset = offset_from_mesh * glm::dvec4(position, 1);
      const double score = (outward * radius(offset)) + (direction.y * offset.y);
      if (score > best.score) best = {score, offset};
    }
    return best;
  };
  const glm::dvec3 offset = best_of(scene, limit, search).point;
  if (outward == 0) return pivot + offset;
  return pivot + level * (radius(offset) / outward) + glm::dvec3(0, offset.y, 0);
}

}  // namespace

std::span<const glm::vec3> positions(const PosedScene& scene, const Piece& piece) {
  if (piece.deformed && !piece.deformed->shape.positions.empty()) return piece.deformed->shape.positions;
  const Primitive& primitive = scene.models[piece.model]->primitives[piece.primitive];
  return primitive.splats.outline.empty() ? primitive.shape.positions : primitive.splats.outline;
}

Bounds transformed(const Bounds& bounds, const glm::dmat4& transform) {
  const glm::dvec3 center = transform * glm::dvec4(bounds.center(), 1);
  const glm::dmat3 magnitudes(glm::abs(transform[0]), glm::abs(transform[1]), glm::abs(transform[2]));
  const glm::dvec3 half = magnitudes * ((bounds.max - bounds.min) / 2.0);
  return {.min = center - half, .max = center + half};
}

double reach(const PosedScene& scene, const glm::dvec3& direction) {
  const auto limit = [&](const Bounds& bounds) { return box_reach(bounds, direction); };
  const auto search = [&](const Piece& piece) {
    return lies_square(piece, direction) ? Candidate{.score = limit(piece.bounds)}
                                         : search_along(scene, piece, direction);
  };
  return best_of(scene, limit, search).score;
}

glm::dvec3 furthest(const PosedScene& scene, const glm::dvec3& direction, const glm::dvec3* pivot) {
  if (pivot != nullptr) return furthest_turning(scene, direction, *pivot);
  const auto limit = [&](const Bounds& bounds) { return box_reach(bounds, direction); };
  const auto search = [&](const Piece& piece) { return search_along(scene, piece, direction); };
  return best_of(scene, limit, search).point;
}

Bounds tight_bounds(const PosedScene& scene) {
  Bounds bounds;
  if (scene.pieces.empty()) return bounds;
  const glm::dmat3 axes(1);
  for (int axis = 0; axis < 3; ++axis) {
    bounds.max[axis] = reach(scene, axes[axis]);
    bounds.min[axis] = std::min(-reach(scene, -axes[axis]), bounds.max[axis]);
  }
  return bounds;
}

glm::dmat4 rigid(const glm::dmat4& transform) {
  const glm::dvec3 back = glm::normalize(glm::dvec3(transform[2]));
  const glm::dvec3 right = glm::normalize(glm::cross(glm::dvec3(transform[1]), back));
  // A transform that is scaled to nothing has no rotation to give.
  glm::dmat4 result(is_finite(right) ? glm::dmat3(right, glm::cross(back, right), back) : glm::dmat3(1));
  result[3] = glm::dvec4(glm::dvec3(transform[3]), 1);
  return result;
}

bool is_finite(const glm::dvec3& vector) {
  return std::isfinite(vector.x) && std::isfinite(vector.y) && std::isfinite(vector.z);
}

bool is_finite(const glm::dmat4& matrix) {
  for (int column = 0; column < 4; ++column) {
    if (!is_finite(glm::dvec3(matrix[column])) || !std::isfinite(matrix[column].w)) return false;
  }
  return true;
}

}  // namespace offstage::scene
