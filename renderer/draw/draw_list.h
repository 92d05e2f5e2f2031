// A posed scene's pieces, culled, sorted and gathered into instanced draws, which every mesh pass shares.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "renderer/draw/view.h"
#include "renderer/materials/material.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::passes {

// Pieces that differ only in their transforms and ids.
struct Batch {
  const scene::Piece* piece = nullptr;  // The first.
  const scene::Primitive* primitive = nullptr;
  bool mirrored = false;
  uint32_t first_instance = 0;
  uint32_t in_view = 0;  // These come first.
  uint32_t instances = 0;

  const scene::Material& material() const { return *piece->material; }
  bool triangles() const { return primitive->topology == scene::Topology::kTriangles; }
  bool unlit() const {
    return material().shading == scene::Shading::kUnlit || (!triangles() && primitive->shape.normals.empty());
  }
  bool translucent() const { return material().alpha_mode == scene::AlphaMode::kBlend || transmits(material()); }
  bool shows_glass() const { return in_view > 0 && transmits(material()); }
};

// How a pass draws one batch.
struct DrawStyle {
  Detail detail = Detail::kSolid;
  float cutoff = 0;
  bool normals = false;
  bool out_of_view = false;  // Instances that the camera cannot see are drawn too.
  gpu::GraphicsDesc state;   // Its program, inputs, topology and winding are filled in.

  // For a pass that wants only where the surface is. A blended one counts where its alpha reaches `blend_cutoff`.
  static DrawStyle coverage(const Batch& batch, float blend_cutoff);
};

// Everything that one draw call needs.
struct Draw {
  const gpu::Pipeline* pipeline = nullptr;
  gpu::Bindings bindings;
  std::vector<gpu::VertexStream> streams;
  gpu::BufferRange indices;
  uint32_t instances = 0;
};

void record(gpu::CommandList& list, std::span<Draw> draws, const gpu::BufferRange& view_constants);

class DrawList {
 public:
  using Models = std::vector<std::shared_ptr<const residency::ResidentModel>>;

  // `models` matches the scene's.
  DrawList(const scene::PosedScene& scene, Models models, const scene::Camera& camera, const View& view);

  std::span<const Batch> all() const { return batches_; }
  std::span<const Batch> opaque() const { return all().first(opaque_count_); }
  std::span<const Batch> translucent() const { return all().subspan(opaque_count_); }  // Far to near, a piece each.

  const scene::Bounds& bounds_in_view() const { return bounds_in_view_; }
  uint32_t culled() const { return culled_; }

  // Appends the draw, if any instance is wanted. The list has a pass open, and uploads last for the whole frame.
  void prepare(gpu::CommandList& list, gpu::Variant variant, const Batch& batch, DrawStyle style,
               std::vector<Draw>& draws);

 private:
  struct Instance {
    std::array<glm::vec4, 3> rows;
    uint32_t id = 0;
    uint32_t piece = 0;  // Different for each.
  };

  const residency::Geometry& geometry(gpu::CommandList& list, const scene::Piece& piece);

  Models models_;
  std::vector<Batch> batches_;
  std::size_t opaque_count_ = 0;
  std::vector<Instance> instances_;
  gpu::BufferRange instance_buffer_;
  std::map<const scene::Deformed*, residency::Geometry> deformed_;
  scene::Bounds bounds_in_view_;
  uint32_t culled_ = 0;
};

}  // namespace offstage::passes
