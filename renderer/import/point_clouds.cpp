#include "renderer/import/point_clouds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/matrix.hpp>
#include <nanoflann.hpp>
#include <span>

#include <meshoptimizer.h>

#include "common/thread_pool.h"
#include "renderer/import/geometry.h"

namespace offstage::import {
namespace {

constexpr std::size_t kFewestPoints = 100;  // Fewer are markers, not a surface.
constexpr std::size_t kNeighbours = 9;      // With the point itself.
// Of the way to the furthest of those. Points that were strewn at random then leave a hundredth of a surface bare.
constexpr float kReach = 0.8F;
// Times the median, and of the cloud's own: a stray point stays a point.
constexpr float kMostOverMedian = 3;
constexpr double kMostOfCloud = 0.1;
constexpr std::size_t kChunk = 4096;

// The distinct points, near ones near in memory, within a unit of the origin.
struct Cloud {
  std::vector<glm::vec3> points;
  std::vector<uint32_t> of_vertex;

  std::size_t kdtree_get_point_count() const { return points.size(); }
  float kdtree_get_pt(std::size_t index, std::size_t axis) const { return points[index][static_cast<int>(axis)]; }
  static bool kdtree_get_bbox(auto& /*box*/) { return false; }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Cloud>, Cloud, 3>;

Cloud cloud_of(const scene::Primitive& primitive) {
  const scene::Bounds& bounds = primitive.bounds;
  std::vector<glm::vec3> all;
  all.reserve(primitive.shape.positions.size());
  for (const glm::vec3& position : primitive.shape.positions)
    all.emplace_back((glm::dvec3(position) - bounds.center()) / bounds.radius());
  Cloud cloud{.of_vertex = std::vector<uint32_t>(all.size())};
  cloud.points.resize(
      meshopt_generateVertexRemap(cloud.of_vertex.data(), nullptr, all.size(), all.data(), all.size(), sizeof all[0]));
  meshopt_remapVertexBuffer(cloud.points.data(), all.data(), all.size(), sizeof all[0], cloud.of_vertex.data());
  std::vector<uint32_t> order(cloud.points.size());
  meshopt_spatialSortRemap(order.data(), &cloud.points[0].x, order.size(), sizeof all[0]);
  meshopt_remapVertexBuffer(cloud.points.data(), cloud.points.data(), order.size(), sizeof all[0], order.data());
  for (uint32_t& index : cloud.of_vertex) index = order[index];
  return cloud;
}

// The direction in which the points spread least. The covariance's adjugate stretches most along it.
glm::vec3 normal_of(const Cloud& cloud, std::span<const uint32_t> indices) {
  glm::dvec3 mean(0);
  for (const uint32_t index : indices) mean += glm::dvec3(cloud.points[index]) / static_cast<double>(indices.size());
  glm::dmat3 spread(0);
  for (const uint32_t index : indices) {
    const glm::dvec3 offset = glm::dvec3(cloud.points[index]) - mean;
    spread += glm::outerProduct(offset, offset);
  }
  const std::array columns{glm::cross(spread[1], spread[2]), glm::cross(spread[2], spread[0]),
                           glm::cross(spread[0], spread[1])};
  const glm::dvec3 longest =
      std::ranges::max(columns, {}, [](const glm::dvec3& column) { return glm::dot(column, column); });
  const glm::dvec3 normal = direction(glm::dmat3(columns[0], columns[1], columns[2]) * direction(longest));
  return normal == glm::dvec3(0) ? glm::vec3(0, 1, 0) : glm::vec3(normal);
}

}  // namespace

void size_points(scene::Primitive& primitive, bool add_normals) {
  const double size = primitive.bounds.radius();
  if (primitive.topology != scene::Topology::kPoints || !primitive.radii.empty() || !primitive.splats.empty() ||
      primitive.shape.positions.size() < kFewestPoints || !(size > 0))
    return;
  const Cloud cloud = cloud_of(primitive);
  const std::size_t count = cloud.points.size();
  if (count < kFewestPoints) return;

  const Tree tree(3, cloud, {32});
  std::vector<float> radii(count);
  std::vector<glm::vec3> normals(add_normals ? count : 0);
  parallel_for((count + kChunk - 1) / kChunk, [&](std::size_t chunk) {
    for (std::size_t i = chunk * kChunk; i < std::min(count, (chunk + 1) * kChunk); ++i) {
      std::array<uint32_t, kNeighbours> nearest{};
      std::array<float, kNeighbours> squares{};
      tree.knnSearch(&cloud.points[i].x, kNeighbours, nearest.data(), squares.data());
      radii[i] = kReach * std::sqrt(squares.back());
      if (add_normals) normals[i] = normal_of(cloud, nearest);
    }
  });

  std::vector<float> sorted = radii;
  const auto median = sorted.begin() + (std::ssize(sorted) / 2);
  std::ranges::nth_element(sorted, median);
  const double most = std::min<double>(kMostOverMedian * *median, kMostOfCloud);
  for (const uint32_t index : cloud.of_vertex) {
    primitive.radii.push_back(static_cast<float>(std::min<double>(radii[index], most) * size));
    if (add_normals) primitive.shape.normals.push_back(normals[index]);
  }
  primitive.largest_radius = std::ranges::max(primitive.radii);
}

}  // namespace offstage::import
