#include "renderer/rays/emitters.h"

#include <algorithm>
#include <map>

#include "renderer/scene/panorama.h"

namespace offstage::rays {
namespace {

constexpr std::size_t kMostEmitters = 1 << 20;

struct Source {
  const Part* part = nullptr;
  const Mesh* mesh = nullptr;
  uint32_t primitive = 0;  // Among the mesh's.
  const Cluster* cluster = nullptr;
};

std::vector<Source> brightest_first(const Meshes& meshes) {
  std::vector<Source> sources;
  for (const Cluster& cluster : meshes.clusters) {
    for (uint32_t i = 0; i < cluster.parts.size(); ++i) {
      const Part& part = cluster.parts[i];
      if (brightness_of(*part.piece->material) > 0) sources.push_back({&part, &meshes.all[cluster.mesh], i, &cluster});
    }
  }
  std::ranges::stable_sort(sources, std::greater(),
                           [](const Source& source) { return brightness_of(*source.part->piece->material); });
  return sources;
}

// For each of its primitives.
std::vector<std::vector<uint32_t>> leaves_of(const MeshTree& mesh) {
  std::vector<std::vector<uint32_t>> leaves(mesh.layouts.size());
  for (uint32_t i = 0; i < mesh.tree.items.size(); ++i) {
    if (kind_of(mesh.tree.items[i]) == Kind::kQuad) leaves[quad_of(mesh.tree.items[i]).primitive].push_back(i);
  }
  return leaves;
}

}  // namespace

double brightness_of(const scene::Material& material) {
  if (!materials::has_layer(material, scene::Layer::kEmissive)) return 0;
  return double{scene::luminance(material.emissive)} * material.emissive_strength;
}

std::vector<Emitter> list_emitters(const Meshes& meshes) {
  std::vector<Emitter> emitters;
  std::map<const Mesh*, std::vector<std::vector<uint32_t>>> leaves;
  double power = 0;
  for (const auto& [part, mesh, primitive, cluster] : brightest_first(meshes)) {
    if (emitters.size() + (part->batch->primitive->indices.size() / 3) > kMostEmitters) continue;
    if (!leaves.contains(mesh)) leaves[mesh] = leaves_of(*mesh->tree);
    const glm::dmat3 axes(cluster->world_from_mesh);
    const double brightness = brightness_of(*part->piece->material);
    for (const uint32_t leaf : leaves[mesh][primitive]) {
      const std::array<glm::vec3, 4> corners = quad_of(mesh->tree->tree.items[leaf]).corners;
      for (const bool second : {false, true}) {
        const auto edge = [&](int to) { return axes * glm::dvec3(corners[to] - corners[second ? 3 : 0]); };
        const double area = glm::length(glm::cross(edge(1), edge(2))) / 2;
        if (area > 0) emitters.push_back({part, mesh, leaf, second, power += area * brightness});
      }
    }
  }
  return emitters;
}

}  // namespace offstage::rays
