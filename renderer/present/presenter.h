// Puts frames on a swap chain from the present queue, while the direct queue goes on to the next.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "renderer/gpu/device/command_list.h"
#include "renderer/present/flip_chain.h"

namespace offstage::present {

// One thread at a time. Each window has its own, and they share the device's present queue.
class Presenter {
 public:
  // Fills `target` as frame::Renderer::draw does.
  using Draw = std::function<gpu::SyncPoint(gpu::Texture& target, gpu::SyncPoint target_free)>;

  Presenter(gpu::Device& device, const SwapChainFactory& create, Size size, const PresentOptions& options = {});
  ~Presenter();  // Calls close(), and drops its errors.
  Presenter(const Presenter&) = delete;
  Presenter& operator=(const Presenter&) = delete;

  bool tearing() const { return chain_.allows_tearing(); }
  const std::vector<std::string>& notices() const { return notices_; }

  // Blocks until a frame may start. Reading input after this keeps it fresh; present() calls it otherwise.
  void wait_for_slot();

  // Draws a new picture. If that throws, the last one stays.
  void draw(Size size, const Draw& fill);
  bool has_picture() const { return shown_ != nullptr; }

  // Shows the last picture in a window that is now of this size, which is not empty, keeping the picture's aspect.
  void present(Size window, Rotation rotation = Rotation::k0);

  // Each takes effect on the buffers at a later present().
  void resize_target(Size size) { chain_.resize_target(size); }
  void set_fullscreen(bool fullscreen) { chain_.set_fullscreen(fullscreen); }
  bool fullscreen() { return chain_.fullscreen(); }

  // Counts frames that have finished since, without waiting; or waits for the oldest in flight.
  void poll();
  void finish_one();

  uint64_t frames_presented() const { return finished_; }
  uint32_t frames_in_flight() const { return static_cast<uint32_t>(submitted_ - finished_); }
  uint32_t peak_frames_in_flight() const { return peak_; }

  // Drains the queue, leaves fullscreen and releases the chain. Nothing may be called after it.
  void close();

 private:
  struct Picture {
    std::unique_ptr<gpu::Texture> texture;
    gpu::SyncPoint free;  // After its last use, on whichever queue.
  };
  struct Slot {
    explicit Slot(gpu::Device& device) : list(device, device.present_queue()) {}
    gpu::CommandList list;
    gpu::SyncPoint done;
  };

  Slot& slot(uint64_t frame) { return slots_[frame % slots_.size()]; }
  void drain();
  bool try_present(Size window, Rotation rotation);

  gpu::Device& device_;
  FlipChain chain_;
  Size size_;  // Of the buffers.
  std::vector<std::string> notices_;
  std::deque<Slot> slots_;  // One for each frame in flight.
  std::vector<Picture> pictures_;
  Picture* shown_ = nullptr;
  uint64_t drawn_ = 0;
  uint64_t submitted_ = 0;
  uint64_t finished_ = 0;
  uint32_t peak_ = 0;
  bool slot_ready_ = false;
  bool closed_ = false;
};

}  // namespace offstage::present
