#include "renderer/present/flip_chain.h"

#include <fmt/format.h>

#include <utility>

#include "common/error.h"
#include "renderer/gpu/device/device.h"

namespace offstage::present {
namespace {

constexpr uint32_t kMinBuffers = 2;
constexpr uint32_t kMaxBuffers = 16;
constexpr uint32_t kMaxSyncInterval = 4;

}  // namespace

FlipChain::FlipChain(gpu::Device& device, const SwapChainFactory& create, const SwapChainDesc& desc)
    : device_(device), desc_(desc) {
  if (desc.buffers < kMinBuffers || desc.buffers > kMaxBuffers) {
    throw Error(Reason::kInvalidJob, fmt::format("buffers is {}, but a swap chain has from {} to {}", desc.buffers,
                                                 kMinBuffers, kMaxBuffers));
  }
  if (desc.frame_latency < 1 || desc.frame_latency > desc.buffers) {
    throw Error(Reason::kInvalidJob, fmt::format("frames_in_flight is {}, but must be from 1 to the {} buffers",
                                                 desc.frame_latency, desc.buffers));
  }
  chain_ = create(device, desc);
  fetch_buffers();
}

void FlipChain::require(bool rule_holds, std::string_view violation) const {
  if (!rule_holds && device_.checker() != nullptr) device_.checker()->report(std::string(violation));
}

void FlipChain::fetch_buffers() {
  for (uint32_t index = 0; index < chain_->buffer_count(); ++index) {
    buffers_.emplace_back(device_, fmt::format("back buffer {}", index), chain_->buffer(index));
  }
  mark_current(nullptr);
}

void FlipChain::mark_current(const gpu::Texture* current) {
  current_ = current;
  check::Checker* checker = device_.checker();
  if (checker == nullptr) return;
  for (const gpu::Texture& buffer : buffers_) {
    checker->set_back_buffer(*buffer.tracked(), device_.present_queue().index(), &buffer == current);
  }
}

const gpu::Texture& FlipChain::current() {
  mark_current(&buffers_.at(chain_->current_index()));
  return *current_;
}

FlipChain::Presented FlipChain::present(uint32_t sync_interval, bool tear) {
  require(sync_interval <= kMaxSyncInterval, "Present takes a sync interval from 0 to 4");
  require(!tear || allows_tearing(), "Present tears on a chain that does not allow it");
  require(!tear || sync_interval == 0, "Present tears with a sync interval other than 0");
  require(!stale_, "Present follows a fullscreen change with no ResizeBuffers");
  require(current_ != nullptr, "Present without asking for the current back buffer");
  const bool full = recent_.size() == desc_.frame_latency;
  if (check::Checker* checker = device_.checker()) {
    require(!full || checker->host_saw(recent_.front().queue, recent_.front().value),
            "Present with no fence wait to limit the frames in flight");
    if (current_ != nullptr) checker->presents(*current_->tracked(), desc_.effect == SwapEffect::kFlipDiscard);
  }
  mark_current(nullptr);

  const bool shown = chain_->present(sync_interval, tear);
  stale_ = !shown;
  if (full) recent_.pop_front();
  return {.done = recent_.emplace_back(device_.present_queue().signal()), .shown = shown};
}

void FlipChain::drop_buffers(std::string_view action) {
  if (check::Checker* checker = device_.checker()) {
    require(recent_.empty() || checker->host_saw(recent_.back().queue, recent_.back().value),
            fmt::format("the swap chain is {} with no wait for a signal after the last Present", action));
    for (const gpu::Texture& buffer : buffers_) {
      checker->require_idle(*buffer.tracked(), action);
      // A command list that has not retired holds the buffer, and its trace holds this.
      require(buffer.tracked().use_count() == 1,
              fmt::format("the swap chain is {} while a command list holds \"{}\"", action, buffer.tracked()->name));
    }
  }
  current_ = nullptr;
  buffers_.clear();
}

void FlipChain::resize_buffers(Size size) {
  drop_buffers("resized");
  fullscreen();
  chain_->resize_buffers(size);
  stale_ = false;
  fetch_buffers();
}

void FlipChain::set_fullscreen(bool fullscreen) {
  chain_->set_fullscreen(fullscreen);
  this->fullscreen();
}

bool FlipChain::fullscreen() {
  const bool now = chain_->fullscreen();
  if (std::exchange(fullscreen_, now) != now) stale_ = true;
  return now;
}

bool FlipChain::stale() {
  fullscreen();
  return stale_;
}

void FlipChain::release() {
  require(!fullscreen(), "the swap chain is released in fullscreen");
  drop_buffers("released");
  chain_.reset();
}

}  // namespace offstage::present
