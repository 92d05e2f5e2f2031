#include "renderer/frame/taken_frames.h"

#include <algorithm>

#include "common/error.h"
#include "common/thread_pool.h"

namespace offstage::frame {
namespace {

constexpr double kMostTargetBytes = 160 << 20;  // So that the pool keeps them.
constexpr double kMostTableBytes = 32 << 20;
constexpr double kMostBytesInARow = 128 << 20;
constexpr uint32_t kMostInARow = 8;  // None is encoded until the last is drawn.

}  // namespace

TakenFrames::TakenFrames(std::span<const Request* const> requests, std::size_t likely, const Prepare& prepare,
                         double part_seconds, const gpu::AdapterInfo& adapter)
    : adapter_(adapter), small_(requests.front()->is_small()) {
  const auto unlike = std::ranges::find_if(requests, [&](const Request* each) { return each->is_small() != small_; });
  const auto prepare_up_to = [&](std::size_t count) {
    const std::size_t first = frames_.size();
    frames_.resize(std::max(first, std::clamp<std::size_t>(count, 1, unlike - requests.begin())));
    parallel_for(frames_.size() - first, [&](std::size_t i) {
      try {
        frames_[first + i] = prepare(*requests[first + i]);
      } catch (const Error&) {
        if (first + i == 0) throw;
      }
    });
  };
  prepare_up_to(std::min<std::size_t>(likely, small_ ? kMostTogether : kMostInARow));
  double taken = share_of(*frames_.front(), part_seconds);
  prepare_up_to(static_cast<std::size_t>(1 / taken));
  // The estimates are too rough to waste a prepared frame on a small excess.
  const auto stops = [&](const auto& frame) { return !frame || (taken += share_of(*frame, part_seconds)) > 1.5; };
  frames_.erase(std::find_if(frames_.begin() + 1, frames_.end(), stops), frames_.end());
}

TakenFrames::~TakenFrames() {
  if (frames_.size() > 1) parallel_for(frames_.size(), [this](std::size_t i) { frames_[i].reset(); });
}

uint64_t TakenFrames::bytes_of(const PreparedFrame& frame) const {
  return frame.bytes_to_draw(adapter_) + frame.bytes_of_outputs();
}

// How much of what one call may take a frame takes.
double TakenFrames::share_of(PreparedFrame& frame, double part_seconds) const {
  if (frame.plan().submissions() > 1) return HUGE_VAL;
  const double time = frame.seconds() / part_seconds;
  if (!small_) return std::max({time, static_cast<double>(bytes_of(frame)) / kMostBytesInARow, 1.0 / kMostInARow});
  return std::max({time, static_cast<double>(frame.target_bytes()) / kMostTargetBytes,
                   static_cast<double>(frame.mirrored_bytes()) / kMostTableBytes, 1.0 / kMostTogether});
}

bool TakenFrames::keep_only_first() {
  const bool more = frames_.size() > 1;
  frames_.resize(1);
  return more;
}

uint64_t TakenFrames::bytes() const {
  uint64_t sum = 0;
  for (const auto& frame : frames_) sum += bytes_of(*frame);
  return sum;
}

std::vector<FrameGroup> TakenFrames::groups() const {
  if (small_) return {FrameGroup(frames_)};
  std::vector<FrameGroup> groups;
  groups.reserve(frames_.size());
  for (const auto& frame : frames_) groups.emplace_back(std::span(&frame, 1));
  return groups;
}

}  // namespace offstage::frame
