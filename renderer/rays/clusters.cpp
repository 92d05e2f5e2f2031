#include "renderer/rays/clusters.h"

#include <algorithm>
#include <bit>
#include <glm/matrix.hpp>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "renderer/rays/mesh_tree.h"
#include "renderer/scene/extent.h"

namespace offstage::rays {
namespace {

constexpr double kSmallestShare = 1e-3;       // Of a body's size. Floats would be too coarse for a smaller piece.
constexpr std::size_t kFewIndices = 600'000;  // Up to this many, a body's copies of one primitive are all baked.

// The box around a body, if baking it gains anything and costs little.
std::optional<scene::Bounds> box_to_bake(std::span<const Part> parts, const std::vector<glm::dmat4>& places,
                                         const scene::Model& model) {
  if (parts.size() > kMostPrimitivesInAMesh || std::ranges::count(places, places.front()) == std::ssize(places))
    return std::nullopt;
  scene::Bounds whole;
  double smallest = HUGE_VAL;
  std::size_t indices = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const scene::Primitive& primitive = *parts[i].batch->primitive;
    if (!parts[i].batch->triangles() || parts[i].piece->deformed || glm::determinant(places[i]) == 0)
      return std::nullopt;
    const scene::Bounds bounds = scene::transformed(primitive.bounds, places[i]);
    whole.add(bounds);
    smallest = std::min(smallest, bounds.radius());
    indices += std::max(primitive.indices.size(), primitive.shape.positions.size());
  }
  std::size_t own = 0;
  for (const scene::Primitive& primitive : model.primitives) own += primitive.indices.size();
  if (smallest < kSmallestShare * whole.radius() || indices > std::max(kFewIndices, 2 * own)) return std::nullopt;
  return whole;
}

// It empties the parts that it takes.
std::vector<Cluster> take_bodies(const scene::PosedScene& scene, std::span<Part> parts) {
  std::vector<Cluster> clusters;
  std::map<const void*, std::optional<scene::Bounds>> boxes;
  for (const scene::Body& body : scene.bodies) {
    const std::vector<glm::dmat4>& places = *body.model_from_mesh;
    const std::span<Part> own = parts.subspan(body.first_piece, places.size());
    if (!boxes.contains(&places)) boxes[&places] = box_to_bake(own, places, *scene.models[own.front().piece->model]);
    const std::optional<scene::Bounds>& box = boxes[&places];
    if (!box) continue;
    Cluster& cluster =
        clusters.emplace_back(Cluster{.world_from_mesh = body.world_from_model,
                                      .middle = box->center(),
                                      .reach = scene::transformed(*box, body.world_from_model).radius()});
    cluster.world_from_mesh[3] = body.world_from_model * glm::dvec4(cluster.middle, 1);
    for (std::size_t i = 0; i < own.size(); ++i) {
      cluster.parts.emplace_back(std::exchange(own[i], {})).model_from_mesh = &places[i];
    }
  }
  return clusters;
}

}  // namespace

std::vector<Cluster> clusters_of(const scene::PosedScene& scene, const passes::DrawList& draws) {
  std::vector<Part> parts(scene.pieces.size());
  for (const passes::Batch& batch : draws.all()) {
    for (const passes::Instance& instance : draws.instances().subspan(batch.first_instance, batch.instances)) {
      parts[instance.piece] = {&scene.pieces[instance.piece], &batch};
    }
  }
  std::vector<Cluster> clusters = take_bodies(scene, parts);
  std::map<std::pair<uint32_t, std::array<double, 16>>, std::size_t> known;
  for (const Part& part : parts) {
    if (part.batch == nullptr || !part.batch->triangles()) continue;
    std::size_t index = clusters.size();
    if (!part.piece->deformed) {
      const auto numbers = std::bit_cast<std::array<double, 16>>(part.piece->world_from_mesh);
      std::size_t& found = known.try_emplace({part.piece->model, numbers}, index).first->second;
      if (found < index && clusters[found].parts.size() == kMostPrimitivesInAMesh) found = index;
      index = found;
    }
    if (index == clusters.size()) clusters.push_back({.world_from_mesh = part.piece->world_from_mesh});
    clusters[index].parts.push_back(part);
  }
  return clusters;
}

scene::Primitive baked(const Part& part, const Cluster& cluster) {
  const scene::Primitive& source = *part.batch->primitive;
  scene::Primitive primitive{
      .shape = source.shape, .uvs = source.uvs, .colors = source.colors, .indices = source.indices};
  const glm::dmat3 axes(*part.model_from_mesh);
  const glm::dvec3 offset = glm::dvec3((*part.model_from_mesh)[3]) - cluster.middle;
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(axes));
  const bool mirrored = glm::determinant(axes) < 0;
  for (glm::vec3& position : primitive.shape.positions) position = axes * glm::dvec3(position) + offset;
  for (glm::vec3& normal : primitive.shape.normals) normal = for_normals * glm::dvec3(normal);
  for (glm::vec4& tangent : primitive.shape.tangents)
    tangent = glm::vec4(axes * glm::dvec3(tangent), mirrored ? -tangent.w : tangent.w);
  for (std::size_t i = 0; mirrored && i < primitive.indices.size(); i += 3)
    std::swap(primitive.indices[i], primitive.indices[i + 1]);
  return primitive;
}

}  // namespace offstage::rays
