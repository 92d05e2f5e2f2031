// Draws batches in an open render pass.
#pragma once

#include <array>
#include <map>
#include <tuple>
#include <vector>

#include "renderer/draw/resident_scene.h"
#include "renderer/gpu/pipeline/variant.h"

namespace offstage::passes {

// Which pixels of a masked material are drawn.
enum class CutOut : uint8_t {
  kSolidCentres,  // Those whose centre passes the cutoff. The rest go by the share of the pixel that does.
  kFilledPixels,
  kFringePixels,  // Those that are covered and not filled.
};

// How a pass draws one batch.
struct DrawStyle {
  materials::Detail detail = materials::Detail::kSolid;
  CutOut cut_out = CutOut::kSolidCentres;
  bool normals = false;
  D3D12_CULL_MODE cull = D3D12_CULL_MODE_NONE;
  gpu::Depth depth = gpu::Depth::kTestAndWrite;
  gpu::Blend blend = gpu::Blend::kNone;

  // For a pass that wants only where the surface is.
  static DrawStyle coverage(const Batch& batch);

  auto operator<=>(const DrawStyle&) const = default;
};

// Some of a batch's instances, and some of its indices.
struct DrawRange {
  uint32_t first_instance = 0;
  uint32_t instances = 0;
  uint64_t first_index = 0;
  uint64_t indices = 0;
};

class MeshDrawer {
 public:
  MeshDrawer(ResidentScene& scene, gpu::CommandList& list, const View& view)
      : scene_(scene), list_(list), view_(view), view_constants_(view.upload(list)) {}

  // `pass` is the shader with what the pass binds, and must outlive the drawer.
  void draw(const gpu::Variant& pass, const Batch& batch, const DrawStyle& style, const DrawRange& range);

 private:
  // All that decides a pipeline. Text is made only for the first draw that has one of these.
  struct Key {
    const gpu::Variant* pass = nullptr;
    materials::Key material;
    DrawStyle style;
    scene::Topology topology = scene::Topology::kTriangles;
    bool mirrored = false;
    uint32_t sides = 0;  // Of wide points and lines, whose shader fetches their vertices. Otherwise 0.
    bool radii = false;
    std::array<bool, static_cast<std::size_t>(residency::Attribute::kUv0)> attributes{};

    auto operator<=>(const Key&) const = default;
  };

  // What the draws of one kind of batch share.
  struct Setup {
    const gpu::Pipeline* pipeline = nullptr;  // Null if it is missing, or there is nothing to draw.
    gpu::Bindings bindings;
    std::vector<std::pair<std::size_t, uint32_t>> attributes;  // And their strides.
    uint32_t sides = 0;
  };

  static gpu::GraphicsDesc describe(const Key& key, const gpu::Variant& variant, const gpu::Layout& layout);
  bool is_wide(const Batch& batch) const;
  Setup set_up(const gpu::Variant& pass, const Batch& batch, const DrawStyle& style);
  void bind(const Setup& setup, const std::array<gpu::BufferRange, 2>& constants);

  ResidentScene& scene_;
  gpu::CommandList& list_;
  const View& view_;
  const gpu::BufferRange view_constants_;
  std::map<Key, const gpu::Pipeline*> pipelines_;
  std::map<std::tuple<const gpu::Variant*, DrawStyle, uint32_t, bool>, Setup> setups_;
  const Setup* bound_ = nullptr;
  std::array<gpu::BufferRange, 2> bound_constants_;
  std::vector<gpu::VertexStream> streams_;
};

}  // namespace offstage::passes
