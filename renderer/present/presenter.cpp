#include "renderer/present/presenter.h"

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "renderer/present/show_pass.h"

namespace offstage::present {
namespace {

uint32_t frame_limit(const PresentOptions& options) { return options.frames_in_flight.value_or(options.buffers - 1); }

}  // namespace

Presenter::Presenter(gpu::Device& device, const SwapChainFactory& create, Size size, const PresentOptions& options)
    : device_(device),
      chain_(device, create,
             {.size = size,
              .buffers = options.buffers,
              .effect = options.effect,
              .frame_latency = frame_limit(options),
              .tearing = options.tearing}),
      size_(size),
      // There are always two, so that a draw that fails has not touched the one on show.
      pictures_(std::max(frame_limit(options), 2U)) {
  while (slots_.size() < frame_limit(options)) slots_.emplace_back(device);
  if (options.tearing && !tearing()) {
    notices_.emplace_back("tearing is not supported by this adapter and display, so frames wait for vsync");
  }
}

Presenter::~Presenter() {
  try {
    close();
  } catch (const Error&) {
    // The device is lost, which whoever was presenting has been told.
    return;
  }
}

void Presenter::close() {
  if (std::exchange(closed_, true)) return;
  // This comes first, so that it happens even if the device is lost.
  chain_.set_fullscreen(false);
  drain();
  for (const Picture& picture : pictures_) device_.wait(picture.free);
  chain_.release();
}

void Presenter::finish_one() {
  if (frames_in_flight() == 0) return;
  Slot& oldest = slot(finished_);
  device_.wait(oldest.done);
  oldest.list.retire();
  ++finished_;
}

void Presenter::poll() {
  while (frames_in_flight() > 0 && device_.finished(slot(finished_).done)) finish_one();
}

void Presenter::drain() {
  while (frames_in_flight() > 0) finish_one();
  for (Slot& each : slots_) each.list.retire();  // One whose Present failed is not in flight.
}

void Presenter::wait_for_slot() {
  if (slot_ready_) return;
  // The fence is the limit, whether or not the chain ever blocks.
  if (frames_in_flight() == slots_.size()) finish_one();
  chain_.wait_for_frame();
  slot_ready_ = true;
}

void Presenter::draw(Size size, const Draw& fill) {
  wait_for_slot();
  Picture& picture = pictures_[drawn_ % pictures_.size()];
  const gpu::TextureDesc desc{
      .width = size.width, .height = size.height, .usage = gpu::Usage::kStorage, .shared = true};
  if (!picture.texture || picture.texture->desc() != desc) {
    picture = {};  // The lists that use it keep it alive.
    picture.texture = std::make_unique<gpu::Texture>(device_, "window picture", desc, D3D12_RESOURCE_STATE_COMMON);
  }
  picture.free = fill(*picture.texture, picture.free);
  shown_ = &picture;
  ++drawn_;
}

void Presenter::present(Size window, Rotation rotation) {
  if (shown_ == nullptr) throw Error(Reason::kInternal, "there is no picture to present");
  if (!try_present(window, rotation)) try_present(window, rotation);
}

bool Presenter::try_present(Size window, Rotation rotation) {
  wait_for_slot();
  if (chain_.stale() || window != size_) {
    drain();
    chain_.resize_buffers(window);
    size_ = window;
  }
  Slot& next = slot(submitted_);
  next.list.begin();
  record_show_pass(next.list, *shown_->texture, rotation, chain_.current());
  device_.present_queue().wait(shown_->free);
  shown_->free = next.list.submit();

  const FlipChain::Presented presented = chain_.present(tearing() ? 0 : 1, tearing());
  if (!presented.shown) {
    device_.wait(presented.done);
    return false;
  }
  next.done = presented.done;
  ++submitted_;
  slot_ready_ = false;
  peak_ = std::max(peak_, frames_in_flight());
  return true;
}

}  // namespace offstage::present
