// A posed scene's pieces, culled, sorted and gathered into instanced draws, which every mesh pass shares.
#pragma once

#include <array>
#include <cstdint>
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
  uint32_t material_index = 0;  // Into DrawList::materials().
  uint32_t first_instance = 0;
  uint32_t in_view = 0;  // These come first.
  uint32_t instances = 0;

  const scene::Material& material() const { return *piece->material; }
  bool triangles() const { return primitive->topology == scene::Topology::kTriangles; }
  bool unlit() const { return materials::is_unlit(material(), *primitive); }
  bool transmits() const { return materials::has_layer(material(), scene::Layer::kTransmission); }
  bool translucent() const { return material().alpha_mode == scene::AlphaMode::kBlend || transmits(); }
  bool shows_glass() const { return in_view > 0 && transmits(); }
};

// As mesh.hlsli reads it.
struct Instance {
  std::array<glm::vec4, 3> rows;  // Of world_from_mesh, with the origin at the camera.
  uint32_t id = 0;
  uint32_t piece = 0;  // Into the scene's.
};

class DrawList {
 public:
  DrawList(const scene::PosedScene& scene, const scene::Camera& camera, const View& view);

  std::span<const Batch> all() const { return batches_; }
  std::span<const Batch> opaque() const { return all().first(opaque_count_); }
  std::span<const Batch> translucent() const { return all().subspan(opaque_count_); }  // Far to near, a piece each.
  std::span<const Instance> instances() const { return instances_; }
  // For each instance, in the picture's pixels. Those out of view have none that means anything.
  std::span<const Outline> outlines() const { return outlines_; }
  std::span<const scene::Material* const> materials() const { return materials_; }  // Each once.

  const scene::Bounds& bounds_in_view() const { return bounds_in_view_; }
  uint32_t culled() const { return culled_; }

 private:
  std::vector<Batch> batches_;
  std::size_t opaque_count_ = 0;
  std::vector<Instance> instances_;
  std::vector<Outline> outlines_;
  std::vector<const scene::Material*> materials_;
  scene::Bounds bounds_in_view_;
  uint32_t culled_ = 0;
};

}  // namespace offstage::passes
