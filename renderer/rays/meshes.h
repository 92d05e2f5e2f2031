// Finds or builds the tree of each of a scene's meshes, and puts the rigid ones on the GPU.
#pragma once

#include <memory>
#include <vector>

#include "renderer/rays/clusters.h"
#include "renderer/rays/mesh_tree.h"
#include "renderer/residency/cache.h"

namespace offstage::rays {

struct Mesh {
  std::shared_ptr<const MeshTree> tree;
  bool deformed = false;
  uint64_t first_row = 0;  // In the store or, if it is deformed, in the frame's buffer.

  uint64_t vertex_row() const { return first_row + (4 * tree->tree.items.size()); }
};

// The trees of the rigid meshes, on the GPU.
struct Store {
  std::unique_ptr<gpu::Buffer> buffer;
  gpu::View view;

  uint64_t bytes() const { return buffer->size(); }
};

struct Meshes {
  std::vector<Cluster> clusters;
  std::vector<Mesh> all;
  std::shared_ptr<const Store> store;
};

Meshes acquire_meshes(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                      const scene::PosedScene& scene, const passes::DrawList& draws);

// Throws kLimitExceeded if a view cannot hold that many.
void require_room(uint64_t rows);

}  // namespace offstage::rays
