// One frame's scene as rays see it: a tree of placed meshes, over each mesh's own tree of triangles.
//
// Two buffers hold it. The store has the rigid meshes, and is cached with their models. The frame's buffer has the
// upper tree, which is relative to the camera, the parts, the materials, the emitters and the deformed meshes.
#pragma once

#include <string>
#include <vector>

#include "renderer/gpu/device/mirror.h"
#include "renderer/gpu/pipeline/variant.h"
#include "renderer/rays/meshes.h"
#include "renderer/rays/needs.h"
#include "renderer/rays/texel_heap.h"

namespace offstage::rays {

class RayScene {
 public:
  // The scene has triangles. What the cache lacks is built and uploaded.
  RayScene(gpu::Device& device, residency::Cache& cache, const residency::User& user, const scene::PosedScene& scene,
           const scene::Camera& camera, const passes::View& view, const passes::DrawList& draws, const Needs& needs);

  // As ResidentScene's.
  uint64_t move_into(gpu::Mirror& mirror);
  gpu::Mirror::Content content() const { return {std::as_bytes(std::span(rows_)), deformed_}; }
  void find_at(const gpu::Buffer& buffer, uint64_t offset);
  uint64_t mirrored_bytes() const { return end_row_ * sizeof(Row); }

  const Needs& needs() const { return needs_; }
  double work() const { return work_; }              // Of one ray, as split_pass.h counts.
  glm::uvec2 emitters() const { return emitters_; }  // Their first row, and their number.
  bool has_clear_parts() const;
  double baked_reach() const;  // The size that the rounding of baked vertices grows with.

  // For a shader of any stage and queue that includes traverse.hlsli or sketch.hlsli. The second also needs the
  // macros of materials/record.h, which a shader that draws a material has already.
  void bind(gpu::Variant& variant) const;
  void add_surfaces(gpu::Variant& variant) const;  // For ray_surface.hlsli, with those macros.

 private:
  void lay_out_parts(const std::vector<uint32_t>& material_rows, const scene::PosedScene& scene, const glm::dvec3& eye);
  void lay_out_emitters();
  void place_deformed();
  void plant_tree(const glm::dvec3& eye);

  gpu::Device& device_;
  Needs needs_;
  Meshes meshes_;
  std::shared_ptr<const TexelHeap> heap_;
  std::vector<Row> rows_;
  std::vector<gpu::Mirror::Fixed> deformed_;
  uint64_t end_row_ = 0;
  uint32_t flags_ = 0;  // Of any part.
  bool one_mesh_ = false;
  uint32_t stack_rows_ = 0;
  glm::uvec2 emitters_{0};
  double work_ = 0;
  std::string surface_macros_;
  gpu::View frame_;
};

}  // namespace offstage::rays
