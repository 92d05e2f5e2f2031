// A swap chain with its buffers and their views. Every call goes through here, which is how checked mode enforces
// DXGI's rules on chains that would let a mistake pass.
#pragma once

#include <deque>
#include <memory>
#include <string_view>

#include "renderer/gpu/device/resources.h"
#include "renderer/present/swap_chain.h"

namespace offstage::present {

class FlipChain {
 public:
  // Throws kInvalidJob for a number of buffers, or a latency, that no flip chain can have.
  FlipChain(gpu::Device& device, const SwapChainFactory& create, const SwapChainDesc& desc);

  bool allows_tearing() const { return chain_->allows_tearing(); }
  void wait_for_frame() { chain_->wait_for_frame(); }

  // Asks the chain. Until the next present(), this buffer alone may be written, and only on the present queue.
  const gpu::Texture& current();

  struct Presented {
    gpu::SyncPoint done;  // Signalled after the Present.
    bool shown = false;   // If not, the buffers need a resize.
  };
  Presented present(uint32_t sync_interval, bool tear);

  // The caller has waited for the last Presented::done, and holds no buffer.
  void resize_buffers(Size size);
  void resize_target(Size size) { chain_->resize_target(size); }

  void set_fullscreen(bool fullscreen);
  bool fullscreen();

  // Whether the buffers must be resized before the next present(), since fullscreen was entered or left.
  bool stale();

  // The last call, under the conditions of resize_buffers(), and not in fullscreen.
  void release();

 private:
  void fetch_buffers();
  void drop_buffers(std::string_view action);
  void mark_current(const gpu::Texture* current);
  void require(bool rule_holds, std::string_view violation) const;

  gpu::Device& device_;
  SwapChainDesc desc_;
  std::unique_ptr<SwapChain> chain_;
  std::deque<gpu::Texture> buffers_;
  const gpu::Texture* current_ = nullptr;
  std::deque<gpu::SyncPoint> recent_;  // The last desc_.frame_latency presents.
  bool fullscreen_ = false;
  bool stale_ = false;
};

}  // namespace offstage::present
