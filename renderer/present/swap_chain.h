// A flip-model swap chain, with DXGI's semantics. The presenter is written against this alone.
#pragma once

#include <functional>
#include <memory>

#include "renderer/d3d12.h"
#include "renderer/gpu/options.h"
#include "renderer/present/geometry.h"
#include "renderer/present/options.h"

namespace offstage::present {

class Window;

struct SwapChainDesc {
  Size size;  // Never empty.
  uint32_t buffers = 3;
  SwapEffect effect = SwapEffect::kFlipDiscard;
  uint32_t frame_latency = 2;  // Presents that may be queued before wait_for_frame() blocks.
  bool tearing = false;        // A wish: the chain checks for support, and answers through allows_tearing().
};

// It belongs to the device's present queue. One thread at a time calls it, and never the window's. Failures are thrown.
class SwapChain {
 public:
  virtual ~SwapChain() = default;

  virtual bool allows_tearing() const { return false; }

  // Single-sample render targets in a UNORM format, which start in the PRESENT state and last until resize_buffers().
  virtual uint32_t buffer_count() const = 0;
  virtual ComPtr<ID3D12Resource> buffer(uint32_t index) = 0;

  // The one to draw next. The order is the chain's own business.
  virtual uint32_t current_index() = 0;

  // The frame-latency waitable object, if there is one. Called once before each present().
  virtual void wait_for_frame() {}

  // Shows the current buffer after the queue's work so far. It may or may not block. `tear` needs allows_tearing() and
  // an interval of 0. False if nothing was shown because the chain left fullscreen by itself and needs a resize.
  virtual bool present(uint32_t sync_interval, bool tear) = 0;

  // The queue has been drained and every reference to a buffer released.
  virtual void resize_buffers(Size size) = 0;

  // Asks for the window to take this size. It leaves the buffers alone.
  virtual void resize_target(Size /*size*/) {}

  // Entering may be refused, and the chain may leave by itself, so ask fullscreen() for the outcome. Each change needs
  // resize_buffers() before the next present(). A chain that allows tearing uses a borderless window.
  virtual void set_fullscreen(bool /*fullscreen*/) {}
  virtual bool fullscreen() { return false; }
};

// For a chain that makes its own back buffers.
inline D3D12_RESOURCE_DESC back_buffer_desc(Size size) {
  return {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
          .Width = size.width,
          .Height = size.height,
          .DepthOrArraySize = 1,
          .MipLevels = 1,
          .Format = DXGI_FORMAT_R8G8B8A8_UNORM,
          .SampleDesc = {.Count = 1},
          .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
}

using SwapChainFactory = std::function<std::unique_ptr<SwapChain>(gpu::Device&, const SwapChainDesc&)>;

// The operating system's chain for a window, which outlives it. Throws kNoDisplay, with the cause, where there is none.
std::unique_ptr<SwapChain> create_swap_chain(gpu::Device& device, Window& window, const SwapChainDesc& desc);

}  // namespace offstage::present
