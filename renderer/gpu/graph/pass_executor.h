// A render pass in Direct3D 12's own terms, and the two ways of running one.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "renderer/gpu/device/rect.h"
#include "renderer/plan/plan.h"

namespace offstage::gpu {

class Texture;

// One plane of an attachment. By the end of the pass a resolve's destination is in RESOLVE_DEST.
struct PassAccess {
  plan::Begin begin = plan::Begin::kNoAccess;
  plan::End end = plan::End::kNoAccess;
  const Texture* resolve_to = nullptr;  // Its first mip.
  bool preserve_source = false;
};

struct ColorTarget {
  const Texture* texture = nullptr;
  uint32_t mip = 0;
  PassAccess access;
  std::array<float, 4> clear{};
};

struct DepthTarget {
  const Texture* texture = nullptr;
  PassAccess depth;
  PassAccess stencil;
  float clear_depth = 0;
  uint8_t clear_stencil = 0;
};

// A NO_ACCESS colour target is not bound, and those after it move down a slot.
struct RenderPass {
  std::vector<ColorTarget> colors;
  std::optional<DepthTarget> depth;
  std::optional<Rect> area;  // What lies outside it need not be cleared or resolved, and is left undefined.
};

// The runtime reads the resolve parameters at the end of the pass, so this stays in place until then.
class PassDescs {
 public:
  explicit PassDescs(const RenderPass& pass);
  PassDescs(const PassDescs&) = delete;
  PassDescs& operator=(const PassDescs&) = delete;

  const std::vector<D3D12_RENDER_PASS_RENDER_TARGET_DESC>& colors() const { return colors_; }
  const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC* depth() const { return depth_ ? &*depth_ : nullptr; }
  const D3D12_RECT* area() const { return area_ ? &*area_ : nullptr; }

  // The planes whose contents nobody wants, before the pass and after it.
  struct Subresource {
    ID3D12Resource* resource = nullptr;
    UINT index = 0;
  };
  const std::vector<Subresource>& discarded_before() const { return discarded_before_; }
  const std::vector<Subresource>& discarded_after() const { return discarded_after_; }

 private:
  void note_discards(const Subresource& plane, const PassAccess& access);

  std::vector<Subresource> discarded_before_;
  std::vector<Subresource> discarded_after_;
  std::optional<D3D12_RECT> area_;
  std::vector<D3D12_RENDER_PASS_RENDER_TARGET_DESC> colors_;
  std::optional<D3D12_RENDER_PASS_DEPTH_STENCIL_DESC> depth_;
  std::vector<D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_SUBRESOURCE_PARAMETERS> resolves_;
};

class PassExecutor {
 public:
  virtual ~PassExecutor() = default;
  virtual void begin(ID3D12GraphicsCommandList& list, const PassDescs& pass) const = 0;
  virtual void end(ID3D12GraphicsCommandList& list, const PassDescs& pass) const = 0;
};

// BeginRenderPass and EndRenderPass.
class NativeExecutor : public PassExecutor {
 public:
  void begin(ID3D12GraphicsCommandList& list, const PassDescs& pass) const override;
  void end(ID3D12GraphicsCommandList& list, const PassDescs& pass) const override;
};

// Clears, discards, OMSetRenderTargets and ResolveSubresource, leaving every resource in the state that a native pass
// would.
class LoweredExecutor : public PassExecutor {
 public:
  void begin(ID3D12GraphicsCommandList& list, const PassDescs& pass) const override;
  void end(ID3D12GraphicsCommandList& list, const PassDescs& pass) const override;
};

D3D12_RESOURCE_BARRIER transition_barrier(ID3D12Resource* resource, uint32_t subresource, D3D12_RESOURCE_STATES before,
                                          D3D12_RESOURCE_STATES after);

}  // namespace offstage::gpu
