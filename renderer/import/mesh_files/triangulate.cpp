#include "renderer/import/mesh_files/triangulate.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "renderer/import/geometry.h"

namespace offstage::import {
namespace {

// Above 0 for a turn to the left.
double turn(const glm::dvec2& a, const glm::dvec2& b, const glm::dvec2& c) {
  return (b.x - a.x) * (c.y - b.y) - (b.y - a.y) * (c.x - b.x);
}

// Along the nearest axis, so that no coordinate is rounded, and anticlockwise.
std::vector<glm::dvec2> flattened(std::span<const glm::dvec3> positions, std::span<const uint32_t> polygon) {
  const glm::dvec3 normal = polygon_normal(positions, polygon);
  const glm::dvec3 size = glm::abs(normal);
  const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
  const int across = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
  std::vector<glm::dvec2> points;
  points.reserve(polygon.size());
  for (const uint32_t index : polygon)
    points.emplace_back(positions[index][across], positions[index][3 - axis - across]);
  return points;
}

// Only a corner that does not turn left can lie within an ear. Those are kept in a grid, and clipping an ear changes
// only its neighbours, so the time stays near to linear.
class EarClipper {
 public:
  explicit EarClipper(std::vector<glm::dvec2> points)
      : points_(std::move(points)), count_(static_cast<uint32_t>(points_.size())), clipped_(count_) {
    for (uint32_t i = 0; i < count_; ++i) {
      previous_.push_back((i + count_ - 1) % count_);
      next_.push_back((i + 1) % count_);
      low_ = glm::min(low_, points_[i]);
      high_ = glm::max(high_, points_[i]);
    }
    cells_.resize(std::size_t{side_} * side_);
    for (uint32_t i = 0; i < count_; ++i) {
      const glm::uvec2 cell = cell_of(points_[i]);
      if (!turns_left(i)) cells_[cell.y * side_ + cell.x].push_back(i);
    }
  }

  void run(std::vector<uint32_t>& triangles) {
    std::deque<uint32_t> candidates(next_.begin(), next_.end());
    uint32_t any = 0;
    for (uint32_t left = count_; left >= 3;) {
      // A polygon that crosses itself, or has no area, runs out of ears.
      const bool stuck = candidates.empty();
      const uint32_t corner = stuck ? any : candidates.front();
      if (!stuck) candidates.pop_front();
      if (!stuck && (clipped_[corner] || !is_ear(corner))) continue;

      const uint32_t before = previous_[corner];
      any = next_[corner];
      triangles.insert(triangles.end(), {before, corner, any});
      next_[before] = any;
      previous_[any] = before;
      clipped_[corner] = true;
      --left;
      // Passing over the next corner for now keeps triangles small, where a fan's would span the grid.
      if (!candidates.empty() && candidates.front() == any) candidates.pop_front();
      candidates.insert(candidates.end(), {before, any});
    }
  }

 private:
  bool turns_left(uint32_t i) const { return turn(points_[previous_[i]], points_[i], points_[next_[i]]) > 0; }

  glm::uvec2 cell_of(const glm::dvec2& point) const {
    return glm::min((point - low_) / glm::max(high_ - low_, 1e-300) * static_cast<double>(side_), side_ - 1.0);
  }

  bool is_ear(uint32_t corner) {
    if (!turns_left(corner)) return false;
    const glm::dvec2 a = points_[previous_[corner]];
    const glm::dvec2 b = points_[corner];
    const glm::dvec2 c = points_[next_[corner]];
    const glm::uvec2 first = cell_of(glm::min(a, glm::min(b, c)));
    const glm::uvec2 last = cell_of(glm::max(a, glm::max(b, c)));
    for (uint32_t y = first.y; y <= last.y; ++y) {
      for (uint32_t x = first.x; x <= last.x; ++x) {
        for (const uint32_t other : cells_[y * side_ + x]) {
          const glm::dvec2& p = points_[other];
          const bool within = turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
          if (within && !clipped_[other] && p != a && p != b && p != c) return false;
        }
      }
    }
    return true;
  }

  std::vector<glm::dvec2> points_;
  uint32_t count_;
  std::vector<bool> clipped_;
  std::vector<uint32_t> previous_;
  std::vector<uint32_t> next_;
  glm::dvec2 low_ = points_.front();
  glm::dvec2 high_ = points_.front();
  uint32_t side_ = static_cast<uint32_t>(std::sqrt(count_) / 2) + 1;
  std::vector<std::vector<uint32_t>> cells_;
};

}  // namespace

glm::dvec3 polygon_normal(std::span<const glm::dvec3> positions, std::span<const uint32_t> polygon) {
  const glm::dvec3& start = positions[polygon[0]];
  glm::dvec3 sum(0);
  for (std::size_t i = 2; i < polygon.size(); ++i)
    sum += glm::cross(positions[polygon[i - 1]] - start, positions[polygon[i]] - start);
  return direction(sum);
}

void triangulate(std::span<const glm::dvec3> positions, std::span<const uint32_t> polygon,
                 std::vector<uint32_t>& triangles) {
  const auto count = static_cast<uint32_t>(polygon.size());
  uint32_t hub = 0;
  if (count > 3) {
    std::vector<glm::dvec2> points = flattened(positions, polygon);
    // A repeated corner would hide the turn at it, so only a quad may have one.
    uint32_t inward = 0;
    for (uint32_t i = 0; i < count; ++i) {
      const double bend = turn(points[(i + count - 1) % count], points[i], points[(i + 1) % count]);
      if (bend < 0) hub = i;
      if (bend <= 0) ++inward;
    }
    if (count > 4 && inward > 0) return EarClipper(std::move(points)).run(triangles);
  }
  // A fan covers a convex polygon from any corner, and a quad from its inward one.
  for (uint32_t i = 1; i + 1 < count; ++i)
    triangles.insert(triangles.end(), {hub, (hub + i) % count, (hub + i + 1) % count});
}

}  // namespace offstage::import
