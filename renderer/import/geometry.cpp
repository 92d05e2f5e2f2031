// Tangents follow Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008).
#include "renderer/import/geometry.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace offstage::import {
namespace {

using scene::Primitive;

template <typename T>
void select(std::vector<T>& values, std::span<const uint32_t> vertices, std::size_t per_vertex = 1) {
  if (values.empty()) return;
  std::vector<T> selected;
  selected.reserve(vertices.size() * per_vertex);
  for (const uint32_t vertex : vertices) {
    for (std::size_t i = 0; i < per_vertex; ++i) selected.push_back(values[vertex * per_vertex + i]);
  }
  values = std::move(selected);
}

void select(scene::Shape& shape, std::span<const uint32_t> vertices) {
  select(shape.positions, vertices);
  select(shape.normals, vertices);
  select(shape.tangents, vertices);
}

glm::dvec3 direction_along(const glm::dvec3& vector, const glm::dvec3& normal) {
  return direction(vector - normal * glm::dot(normal, vector));
}

std::array<glm::dvec3, 3> corners_of(const Primitive& primitive, std::size_t first) {
  const auto& positions = primitive.shape.positions;
  const auto& indices = primitive.indices;
  return {positions[indices[first]], positions[indices[first + 1]], positions[indices[first + 2]]};
}

glm::dvec3 face_normal(const std::array<glm::dvec3, 3>& corners) {
  return direction(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
}

void repair_normals(Primitive& primitive) {
  auto& normals = primitive.shape.normals;
  std::vector<glm::dvec3> sums(normals.size(), glm::dvec3(0));
  for (std::size_t i = 0; primitive.topology == scene::Topology::kTriangles && i < primitive.indices.size(); ++i) {
    sums[primitive.indices[i]] += face_normal(corners_of(primitive, i - i % 3));
  }
  for (std::size_t i = 0; i < normals.size(); ++i) {
    if (normals[i] == glm::vec3(0)) normals[i] = direction(sums[i]);
    if (normals[i] == glm::vec3(0)) normals[i] = {0, 1, 0};
  }
}

std::vector<glm::vec2> transformed_uvs(const Primitive& primitive, const scene::TextureRef& texture) {
  std::vector<glm::vec2> uvs = primitive.uvs[texture.uv_set];
  uvs.resize(primitive.shape.positions.size(), glm::vec2(0));
  const float cosine = std::cos(texture.rotation);
  const float sine = std::sin(texture.rotation);
  for (glm::vec2& uv : uvs) {
    uv *= texture.scale;
    uv = {cosine * uv.x + sine * uv.y, cosine * uv.y - sine * uv.x};
  }
  return uvs;
}

// For each vertex that a triangle uses, a number that it shares with those equal in these attributes.
template <typename... T>
std::vector<uint32_t> equal_vertices(const Primitive& primitive, const std::vector<T>&... attributes) {
  std::vector<meshopt_Stream> streams;
  (streams.insert(streams.end(), attributes.empty() ? 0 : 1, {attributes.data(), sizeof(T), sizeof(T)}), ...);
  std::vector<uint32_t> groups(primitive.shape.positions.size());
  meshopt_generateVertexRemapMulti(groups.data(), primitive.indices.data(), primitive.indices.size(), groups.size(),
                                   streams.data(), streams.size());
  return groups;
}

// A vertex has two sides: side 0 for triangles on which the texture reads the right way round, and 1 for mirrored.
struct TangentSums {
  static constexpr uint8_t kEitherSide = 2;  // The triangle has no area, in space or in the texture.

  std::vector<uint8_t> triangle_sides;
  std::vector<std::array<glm::vec3, 2>> by_group;
};

TangentSums sum_tangents(const Primitive& primitive, const std::vector<glm::vec2>& uvs,
                         const std::vector<uint32_t>& groups) {
  TangentSums sums;
  sums.triangle_sides.resize(primitive.indices.size() / 3, TangentSums::kEitherSide);
  sums.by_group.resize(groups.size(), {glm::vec3(0), glm::vec3(0)});
  for (std::size_t first = 0; first < primitive.indices.size(); first += 3) {
    const uint32_t* vertices = &primitive.indices[first];
    const auto corners = corners_of(primitive, first);
    const glm::dvec2 uv1 = uvs[vertices[1]] - uvs[vertices[0]];
    const glm::dvec2 uv2 = uvs[vertices[2]] - uvs[vertices[0]];
    const double area = uv1.x * uv2.y - uv1.y * uv2.x;
    const glm::dvec3 along_u =
        direction(((corners[1] - corners[0]) * uv2.y - (corners[2] - corners[0]) * uv1.y) / area);
    if (along_u == glm::dvec3(0)) continue;

    const uint8_t side = area < 0 ? 0 : 1;  // glTF's v runs down the texture, and the bitangent up.
    sums.triangle_sides[first / 3] = side;
    for (std::size_t c = 0; c < 3; ++c) {
      const auto& normals = primitive.shape.normals;
      const glm::dvec3 normal = normals.empty() ? face_normal(corners) : glm::dvec3(normals[vertices[c]]);
      const double cosine = glm::dot(direction_along(corners[(c + 1) % 3] - corners[c], normal),
                                     direction_along(corners[(c + 2) % 3] - corners[c], normal));
      const double angle = std::acos(std::clamp(cosine, -1.0, 1.0));
      sums.by_group[groups[vertices[c]]][side] += glm::vec3(direction_along(along_u, normal) * angle);
    }
  }
  return sums;
}

glm::vec4 final_tangent(const glm::vec3& sum, const glm::dvec3& normal, uint8_t side) {
  glm::dvec3 tangent = direction(sum);
  if (tangent == glm::dvec3(0)) {
    tangent = direction_along(std::abs(normal.x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 0, -1), normal);
  }
  return {tangent, side == 0 ? 1 : -1};
}

}  // namespace

glm::dvec3 direction(const glm::dvec3& vector) {
  const double length = glm::length(vector);
  return length > 0 && std::isfinite(length) ? vector / length : glm::dvec3(0);
}

void select_vertices(Primitive& primitive, std::span<const uint32_t> vertices) {
  select(primitive.shape, vertices);
  select(primitive.colors, vertices);
  select(primitive.influences, vertices, primitive.influences_per_vertex);
  for (auto& set : primitive.uvs) select(set, vertices);
  for (scene::MorphTarget& target : primitive.targets) {
    select(target.offsets, vertices);
    select(target.colors, vertices);
    for (auto& set : target.uvs) select(set, vertices);
  }
}

std::vector<uint32_t> compact(std::vector<uint32_t>& indices) {
  const auto [lowest, highest] = std::ranges::minmax(indices);
  const std::size_t span = std::size_t{highest} - lowest + 1;
  std::vector<uint32_t> used;
  if (span > 16 * indices.size()) {
    used = indices;
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    for (uint32_t& index : indices) index = static_cast<uint32_t>(std::ranges::lower_bound(used, index) - used.begin());
    return used;
  }
  std::vector<uint32_t> places(span);
  for (const uint32_t index : indices) places[index - lowest] = 1;
  for (std::size_t i = 0; i < span; ++i) {
    if (places[i] == 0) continue;
    places[i] = static_cast<uint32_t>(used.size());
    used.push_back(static_cast<uint32_t>(lowest + i));
  }
  for (uint32_t& index : indices) index = places[index - lowest];
  return used;
}

void merge_equal_vertices(Primitive& primitive) {
  const scene::Shape& shape = primitive.shape;
  const std::vector<uint32_t> groups =
      equal_vertices(primitive, shape.positions, shape.normals, primitive.uvs[0], primitive.colors);
  std::vector<uint32_t> members;  // Groups are numbered in order of first use.
  for (uint32_t& index : primitive.indices) {
    if (groups[index] == members.size()) members.push_back(index);
    index = groups[index];
  }
  select_vertices(primitive, members);
}

void finish_shape(Primitive& primitive) {
  scene::Shape& shape = primitive.shape;
  for (const glm::vec3& position : shape.positions) primitive.bounds.add(position);

  for (glm::vec3& normal : shape.normals) normal = direction(normal);
  if (std::ranges::find(shape.normals, glm::vec3(0)) != shape.normals.end()) repair_normals(primitive);

  bool tangents_usable = !shape.normals.empty();
  for (glm::vec4& tangent : shape.tangents) {
    tangent = {direction(glm::vec3(tangent)), tangent.w < 0 ? -1 : 1};
    tangents_usable = tangents_usable && glm::vec3(tangent) != glm::vec3(0);
  }
  if (!tangents_usable) shape.tangents = {};
  for (scene::MorphTarget& target : primitive.targets) {
    if (shape.normals.empty()) target.offsets.normals = {};
    if (shape.tangents.empty()) target.offsets.tangents = {};
  }
}

void measure_uv_density(Primitive& primitive) {
  // Nearly every model has a few slivers on which its texture is smeared. They must not speak for the rest.
  constexpr double kIgnoredShare = 1e-3;
  constexpr int kOctaves = 64;  // On each side of 1.
  constexpr int kSteps = 4;     // In an octave.
  if (primitive.topology != scene::Topology::kTriangles) return;
  for (std::size_t set = 0; set < scene::kUvSets; ++set) {
    const std::vector<glm::vec2>& uvs = primitive.uvs[set];
    const auto moves = [set](const scene::MorphTarget& target) { return !target.uvs[set].empty(); };
    if (uvs.empty() || std::ranges::any_of(primitive.targets, moves)) continue;

    std::array<double, 2 * kOctaves * kSteps> areas{};  // By the logarithm of their density.
    for (std::size_t first = 0; first < primitive.indices.size(); first += 3) {
      const auto corners = corners_of(primitive, first);
      double steepest = 0;
      for (std::size_t c = 0; c < 3; ++c) {
        const glm::dvec2 change =
            glm::dvec2(uvs[primitive.indices[first + c]]) - glm::dvec2(uvs[primitive.indices[first + (c + 1) % 3]]);
        const glm::dvec3 edge = corners[c] - corners[(c + 1) % 3];
        if (edge != glm::dvec3(0)) steepest = std::max(steepest, glm::dot(change, change) / glm::dot(edge, edge));
      }
      const double bin = std::clamp((std::log2(steepest) / 2 + kOctaves) * kSteps, 0.0, areas.size() - 1.0);
      areas[static_cast<std::size_t>(bin)] += glm::length(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
    }
    std::partial_sum(areas.begin(), areas.end(), areas.begin());
    const auto bin = std::ranges::lower_bound(areas, areas.back() * kIgnoredShare) - areas.begin();
    primitive.uv_density[set] = bin == 0 ? 0 : std::exp2(static_cast<float>(bin) / kSteps - kOctaves);
  }
}

void generate_tangents(Primitive& primitive, const scene::TextureRef& texture) {
  const bool flat = primitive.shape.normals.empty();
  if (flat) {  // Each face has a frame of its own.
    select_vertices(primitive, primitive.indices);
    std::iota(primitive.indices.begin(), primitive.indices.end(), 0U);
  }
  const std::vector<glm::vec2> uvs = transformed_uvs(primitive, texture);
  const std::vector<uint32_t> groups =
      flat ? primitive.indices : equal_vertices(primitive, primitive.shape.positions, primitive.shape.normals, uvs);
  const TangentSums sums = sum_tangents(primitive, uvs, groups);

  // A vertex keeps its place for the first side that uses it, and is copied to the end for the other.
  constexpr uint32_t kUnused = ~0U;
  std::vector<std::array<uint32_t, 2>> places(uvs.size(), {kUnused, kUnused});
  std::vector<uint32_t> sources(uvs.size());
  std::iota(sources.begin(), sources.end(), 0U);
  std::vector<glm::vec4> tangents(uvs.size(), {1, 0, 0, 1});
  std::vector<uint32_t> indices = primitive.indices;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const uint32_t vertex = indices[i];
    const auto& sum = sums.by_group[groups[vertex]];
    uint8_t side = sums.triangle_sides[i / 3];
    if (side == TangentSums::kEitherSide) side = sum[0] == glm::vec3(0) && sum[1] != glm::vec3(0) ? 1 : 0;
    uint32_t& place = places[vertex][side];
    if (place == kUnused) {
      place = vertex;
      if (places[vertex][1 - side] != kUnused) {
        place = static_cast<uint32_t>(sources.size());
        sources.push_back(vertex);
        tangents.emplace_back();
      }
      const glm::dvec3 normal =
          flat ? face_normal(corners_of(primitive, i - i % 3)) : glm::dvec3(primitive.shape.normals[vertex]);
      tangents[place] = final_tangent(sum[side], normal, side);
    }
    indices[i] = place;
  }
  if (sources.size() > uvs.size()) select_vertices(primitive, sources);
  primitive.indices = std::move(indices);
  primitive.shape.tangents = std::move(tangents);
}

}  // namespace offstage::import
