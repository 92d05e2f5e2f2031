// A swap chain with no window, as awkward as DXGI may be: Present never blocks, and indices come out of order. It fails
// the test for what DXGI would refuse.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "renderer/gpu/device/resources.h"
#include "renderer/present/swap_chain.h"

namespace offstage::test {

// It outlives the chain that factory() makes, and keeps the record.
class SwapChainDouble {
 public:
  struct Present {
    uint32_t index = 0;
    uint32_t sync_interval = 0;
    bool tear = false;
  };

  explicit SwapChainDouble(gpu::Device& device);

  present::SwapChainFactory factory();

  // The present queue stalls after each Present beyond the first `count`, as it would behind a slow display.
  void let_through(uint64_t count);

  // RGBA. The present queue is idle.
  std::vector<uint8_t> read(uint32_t index) const;

  bool supports_tearing = false;
  bool holds_frames = false;  // Whether let_through() applies.
  bool fullscreen = false;    // A test clears it to be DXGI leaving by itself.
  bool leaves_fullscreen_at_present = false;

  present::SwapChainDesc desc;  // With the buffers' present size.
  std::vector<Present> presents;
  std::atomic<uint64_t> present_count = 0;  // For another thread.
  uint32_t fetches = 0;
  uint32_t resizes = 0;
  present::Size target;
  bool released = false;

 private:
  class Chain;

  gpu::Device& device_;
  ComPtr<ID3D12Fence> gate_;
  std::deque<gpu::Texture> buffers_;
};

}  // namespace offstage::test
