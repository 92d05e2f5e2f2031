#include "renderer/import/building/mesh_builder.h"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "renderer/import/building/backed_faces.h"
#include "renderer/import/geometry.h"
#include "renderer/import/mesh_files/sides.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/mesh_files/triangulate.h"

namespace offstage::import {
namespace {

using scene::Topology;

std::string a_mesh() { return "a mesh"; }

template <glm::length_t kLength>
glm::vec<kLength, float> finite(glm::vec<kLength, float> vector) {
  for (int i = 0; i < kLength; ++i) vector[i] = float_or_zero(vector[i]);
  return vector;
}

// Empty if every corner has the default.
template <typename Read>
auto values_of(std::span<const Corner> corners, const Read& read) {
  std::vector<decltype(read(Corner()))> values;
  if (std::ranges::all_of(corners, [&](const Corner& corner) { return read(corner) == read(Corner()); })) return values;
  values.reserve(corners.size());
  for (const Corner& corner : corners) values.push_back(finite(read(corner)));
  return values;
}

}  // namespace

uint32_t MeshBuilder::add_point(const glm::dvec3& position) {
  context_.spend(Resource::kVertices, 1, a_mesh);
  points_.push_back(position);
  return static_cast<uint32_t>(points_.size() - 1);
}

void MeshBuilder::add_face(uint32_t material, std::span<const Corner> corners) {
  polygon_.clear();
  for (const Corner& corner : corners) {
    if (corner.point >= points_.size()) {
      throw Error(Reason::kInvalidAsset,
                  fmt::format("a face uses vertex {}, but its mesh has {}", corner.point, points_.size()));
    }
    const glm::dvec3 size = glm::abs(points_[corner.point]);
    if (!(size.x + size.y + size.z < 1e38)) {
      return context_.warn([] { return "faces are left out, for a vertex whose position is not finite"; });
    }
    polygon_.push_back(corner.point);
  }
  if (corners.empty()) return;
  context_.spend(Resource::kTriangles, std::max<std::size_t>(corners.size(), 3) - 2, a_mesh);
  std::vector<Corner>& part = parts_[{material, static_cast<Topology>(3 - std::min<std::size_t>(corners.size(), 3))}];
  if (corners.size() <= 3) return void(part.insert(part.end(), corners.begin(), corners.end()));
  triangles_.clear();
  triangulate(points_, polygon_, triangles_);
  for (const uint32_t corner : triangles_) part.push_back(corners[corner]);
}

void MeshBuilder::add_influence(uint32_t point, scene::Influence influence) {
  if (point >= points_.size() || !(influence.weight > 0 && influence.weight < 1e30F)) return;
  influences_.resize(points_.size());
  influences_[point].push_back(influence);
}

scene::Shape& MeshBuilder::add_target() {
  context_.spend(Resource::kBytes, points_.size() * 2 * sizeof(glm::vec3), [] { return "a blend shape"; });
  return targets_.emplace_back(scene::Shape{.positions = std::vector(points_.size(), glm::vec3(0))});
}

void MeshBuilder::add_smooth_normals() {
  std::vector sums(points_.size(), glm::dvec3(0));
  for (const auto& [kind, corners] : parts_) {
    for (std::size_t i = 0; kind.second == Topology::kTriangles && i < corners.size(); i += 3) {
      const auto at = [&](std::size_t corner) { return points_[corners[i + corner].point]; };
      const glm::dvec3 normal = glm::cross(at(1) - at(0), at(2) - at(0));
      for (std::size_t corner = i; corner < i + 3; ++corner) sums[corners[corner].point] += normal;
    }
  }
  for (auto& [kind, corners] : parts_) {
    for (Corner& corner : corners) {
      if (corner.normal == glm::vec3(0)) corner.normal = direction(sums[corner.point]);
    }
  }
}

scene::Primitive MeshBuilder::gather(std::vector<Corner> corners) const {
  scene::Primitive out{.indices = std::vector<uint32_t>(corners.size())};
  meshopt_generateVertexRemap(out.indices.data(), nullptr, corners.size(), corners.data(), corners.size(),
                              sizeof(Corner));
  std::size_t count = 0;  // Vertices are numbered in order of first use.
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (out.indices[i] == count) corners[count++] = corners[i];
  }
  corners.resize(count);

  for (const Corner& corner : corners) out.shape.positions.emplace_back(points_[corner.point]);
  out.shape.normals = values_of(corners, [](const Corner& corner) { return corner.normal; });
  out.colors = values_of(corners, [](const Corner& corner) { return corner.color; });
  for (std::size_t set = 0; set < Corner().uvs.size(); ++set) {
    out.uvs[set] = values_of(corners, [set](const Corner& corner) { return corner.uvs[set]; });
  }
  context_.spend(Resource::kBytes, targets_.size() * count * 2 * sizeof(glm::vec3), [] { return "the blend shapes"; });
  for (const scene::Shape& target : targets_) {
    scene::Shape& offsets = out.targets.emplace_back().offsets;
    for (const Corner& corner : corners) {
      offsets.positions.push_back(finite(target.positions[corner.point]));
      if (!target.normals.empty()) offsets.normals.push_back(finite(target.normals[corner.point]));
    }
  }
  if (influences_.empty()) return out;

  std::size_t most = 1;
  for (const Corner& corner : corners) most = std::max(most, influences_[corner.point].size());
  context_.spend(Resource::kBytes, count * most * sizeof(scene::Influence), [] { return "a skin"; });
  out.influences_per_vertex = static_cast<uint32_t>(most);
  for (const Corner& corner : corners) {
    const std::size_t end = out.influences.size() + most;
    double sum = 0;
    for (const scene::Influence& influence : influences_[corner.point]) sum += influence.weight;
    for (const auto& [joint, weight] : influences_[corner.point])
      out.influences.push_back({joint, static_cast<float>(weight / sum)});
    if (sum == 0) out.influences.push_back({resting_joint_, 1});
    out.influences.resize(end);
  }
  return out;
}

std::optional<uint32_t> MeshBuilder::finish(scene::Model& model) && {
  if (parts_.empty()) return std::nullopt;
  if (smooth_) add_smooth_normals();
  if (!influences_.empty()) influences_.resize(points_.size());
  scene::Mesh mesh;
  for (auto& [kind, corners] : parts_) {
    context_.spend(Resource::kBytes, sizeof(scene::Primitive), a_mesh);
    scene::Primitive primitive = gather(std::move(corners));
    std::tie(primitive.material, primitive.topology) = kind;
    const bool triangles = primitive.topology == Topology::kTriangles;
    if (triangles && influences_.empty() && targets_.empty()) {
      turn_normals_to_front(primitive);
      if (primitive.uvs[1].empty()) merge_equal_vertices(primitive);
    }
    finish_shape(primitive);
    const scene::TextureRef& normal_map = model.materials[primitive.material].texture(scene::Slot::kNormal);
    if (triangles && normal_map.present()) generate_tangents(primitive, normal_map);
    mesh.primitives.push_back(static_cast<uint32_t>(model.primitives.size()));
    model.primitives.push_back(std::move(primitive));
  }
  show_fronts_of_backed_faces(mesh, model);
  model.meshes.push_back(std::move(mesh));
  return static_cast<uint32_t>(model.meshes.size() - 1);
}

}  // namespace offstage::import
