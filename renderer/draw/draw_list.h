// A posed scene's pieces, culled, sorted and gathered into instanced draws, which every mesh pass shares.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "renderer/draw/view.h"
#include "renderer/materials/key.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::passes {

// Pieces that differ only in their transforms and ids.
struct Batch {
  const scene::Piece* piece = nullptr;  // The first.
  const scene::Primitive* primitive = nullptr;
  bool mirrored = false;
  uint32_t kind = 0;            // Batches of one kind share their shaders, textures and buffers.
  uint32_t index = 0;           // No camera changes it, nor any index below.
  uint32_t material_index = 0;  // Into DrawList::materials().
  uint32_t first_instance = 0;
  uint32_t instances = 0;
  uint32_t in_view = 0;  // How many of them.

  const scene::Material& material() const { return *piece->material; }
  bool triangles() const { return primitive->topology == scene::Topology::kTriangles; }
  bool splats() const { return !primitive->splats.empty(); }
  bool unlit() const { return splats() || materials::is_unlit(material(), *primitive); }
  bool transmits() const { return materials::has_layer(material(), scene::Layer::kTransmission); }
  bool translucent() const { return material().alpha_mode == scene::AlphaMode::kBlend || transmits() || splats(); }
  bool layered() const { return triangles() && translucent(); }  // So that rays shade it.
  // Of the polygon that stands for each point or line, where those are wider than a pixel. Many points are each small.
  uint32_t sides() const {
    return primitive->topology == scene::Topology::kPoints && primitive->indices.size() <= 100'000 ? 12 : 4;
  }
  bool binned() const { return triangles() && !translucent(); }
};

// As mesh.hlsli and mesh_triangle.hlsli read it. It is the same for every camera, so it can stay on the GPU.
struct Instance {
  std::array<glm::vec4, 3> rows;  // Of world_from_mesh.
  glm::vec3 low{0};               // What their translation lacks.
  uint32_t id = 0;
  uint32_t piece = 0;  // Into the scene's.
  uint32_t index = 0;  // Its own.
  uint32_t batch = 0;
  uint32_t bin = 0;
};

class DrawList {
 public:
  DrawList(const scene::PosedScene& scene, const scene::Camera& camera, const View& view);
  DrawList(const DrawList&) = delete;
  DrawList& operator=(const DrawList&) = delete;

  std::span<const Batch> all() const { return batches_; }
  std::span<const Batch> opaque() const { return all().first(opaque_count_); }
  std::span<const Batch> translucent() const { return all().subspan(opaque_count_); }  // Far to near, a piece each.
  std::span<const Instance> instances() const { return instances_; }
  // For each instance that is in view, in the picture's pixels.
  std::span<const std::optional<Outline>> outlines() const { return outlines_; }
  std::span<const scene::Material* const> materials() const { return materials_; }  // Each once.
  // A bin is a kind of opaque triangles, which one dispatch can shade. This is the first batch of each.
  std::span<const Batch* const> bins() const { return bins_; }

  const scene::Bounds& bounds_in_view() const { return bounds_in_view_; }
  const Outline& outline() const { return outline_; }
  uint32_t culled() const { return culled_; }

 private:
  void sort_into_kinds();

  std::vector<Batch> batches_;
  std::size_t opaque_count_ = 0;
  std::vector<Instance> instances_;
  std::vector<std::optional<Outline>> outlines_;
  std::vector<const Batch*> bins_;
  std::vector<const scene::Material*> materials_;
  scene::Bounds bounds_in_view_;
  Outline outline_;
  uint32_t culled_ = 0;
};

}  // namespace offstage::passes
