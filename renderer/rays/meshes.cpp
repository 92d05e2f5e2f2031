#include "renderer/rays/meshes.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "common/cancellation.h"
#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/gpu/device/buffer_view.h"

namespace offstage::rays {
namespace {

constexpr uint64_t kMostRows = 1 << 27;
constexpr const char* kRemedy =
    "Rays are needed for ambient occlusion, shadows, glass, blending and high quality, so turn those off or simplify "
    "the model";

residency::Recipe recipe_at_rest(const scene::PosedScene& scene, const Cluster& cluster) {
  residency::Recipe recipe{.text = "mesh", .sources = {scene.models[cluster.parts.front().piece->model]}};
  for (const Part& part : cluster.parts) {
    recipe.add(part.batch->primitive, part.model_from_mesh != nullptr);
    if (part.model_from_mesh != nullptr) recipe.add(*part.model_from_mesh);
  }
  return recipe;
}

MeshTree build(residency::Cache& cache, const residency::User& user, const Cluster& cluster) {
  if (user.cancelled && user.cancelled()) throw cancellation();
  std::vector<const scene::Primitive*> primitives;
  uint64_t bytes = 0;
  for (const Part& part : cluster.parts) {
    const scene::Primitive& primitive = *primitives.emplace_back(part.batch->primitive);
    bytes += most_bytes_for(primitive);
    if (primitive.shape.positions.size() <= kMostVertices || (!has_attributes(primitive) && !part.piece->deformed))
      continue;
    throw Error(Reason::kLimitExceeded, fmt::format("a primitive has {} vertices, but the limit for rays is {}. {}",
                                                    primitive.shape.positions.size(), kMostVertices, kRemedy));
  }
  const MemoryGate::Reservation room = cache.reserve(bytes, "sorting a model's triangles for rays", user);
  std::deque<scene::Primitive> copies;
  for (std::size_t i = 0; i < primitives.size(); ++i) {
    if (cluster.parts[i].model_from_mesh != nullptr)
      primitives[i] = &copies.emplace_back(baked(cluster.parts[i], cluster));
  }
  return build_mesh_tree(primitives);
}

std::shared_ptr<const MeshTree> acquire_tree(residency::Cache& cache, const residency::User& user,
                                             const scene::PosedScene& scene, const Cluster& cluster) {
  auto at_rest =
      cache.derive<MeshTree>(recipe_at_rest(scene, cluster), user, [&] { return build(cache, user, cluster); });
  const Part& part = cluster.parts.front();
  if (!part.piece->deformed) return at_rest;
  return cache.derive<MeshTree>({.text = "refit", .sources = {part.piece->deformed}}, user, [&] {
    return refit_mesh_tree(*at_rest, *part.batch->primitive, *part.piece->deformed);
  });
}

Store make_store(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                 const std::vector<Mesh>& meshes, uint64_t rows) {
  const Item spare{};  // So that it is never empty.
  std::vector<std::span<const std::byte>> runs;
  for (const Mesh& mesh : meshes) {
    if (mesh.deformed) continue;
    runs.push_back(std::as_bytes(std::span(mesh.tree->tree.items)));
    runs.push_back(std::as_bytes(std::span(mesh.tree->vertices)));
  }
  if (runs.empty()) runs.emplace_back(std::as_bytes(std::span(spare)));
  const MemoryGate::Reservation room =
      cache.reserve(rows * sizeof(Row), "copying triangles for rays to the adapter", user);
  Store store{.buffer = residency::upload_buffer(device, "ray store", runs)};
  store.view = gpu::uint4_view(device, {store.buffer.get(), 0, store.buffer->size()});
  return store;
}

}  // namespace

void require_room(uint64_t rows) {
  if (rows <= kMostRows) return;
  throw Error(Reason::kLimitExceeded,
              fmt::format("the scene takes {} MiB as rays see it, but the limit is {}. {}", (rows * sizeof(Row)) >> 20,
                          (kMostRows * sizeof(Row)) >> 20, kRemedy));
}

Meshes acquire_meshes(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                      const scene::PosedScene& scene, const passes::DrawList& draws) {
  Meshes meshes{.clusters = clusters_of(scene, draws)};
  residency::Recipe recipe{.text = "store", .sources = {scene.models.begin(), scene.models.end()}, .passing = true};
  std::vector<const Cluster*> firsts;
  std::map<std::pair<std::string, const scene::Deformed*>, std::size_t> known;
  for (Cluster& cluster : meshes.clusters) {
    const scene::Deformed* deformed = cluster.parts.front().piece->deformed.get();
    const auto [entry, is_new] = known.try_emplace({recipe_at_rest(scene, cluster).text, deformed}, firsts.size());
    cluster.mesh = entry->second;
    if (!is_new) continue;
    firsts.push_back(&cluster);
    meshes.all.push_back({.deformed = deformed != nullptr});
    if (deformed == nullptr) recipe.text += entry->first.first;
  }
  parallel_for(firsts.size(),
               [&](std::size_t i) { meshes.all[i].tree = acquire_tree(cache, user, scene, *firsts[i]); });

  uint64_t rows = 0;
  for (Mesh& mesh : meshes.all) {
    if (!mesh.deformed) mesh.first_row = std::exchange(rows, rows + mesh.tree->rows());
  }
  require_room(rows);
  meshes.store = cache.derive<Store>(recipe, user, [&] { return make_store(device, cache, user, meshes.all, rows); });
  return meshes;
}

}  // namespace offstage::rays
