#include "renderer/frame/frame_group.h"

#include <algorithm>
#include <bit>

#include "common/error.h"
#include "common/thread_pool.h"

namespace offstage::frame {
namespace {

constexpr double kMostTargetBytes = 160 << 20;  // So that the pool keeps them.
constexpr double kMostTableBytes = 32 << 20;

// How much of what a group may take a frame takes.
double share_of(PreparedFrame& frame, double part_seconds) {
  if (frame.plan().submissions() > 1) return HUGE_VAL;
  return std::max({frame.seconds() / part_seconds, static_cast<double>(frame.target_bytes()) / kMostTargetBytes,
                   static_cast<double>(frame.mirrored_bytes()) / kMostTableBytes, 1.0 / kMostTogether});
}

}  // namespace

FrameGroup::FrameGroup(std::span<const Request* const> requests, const Prepare& prepare, double part_seconds) {
  frames_.push_back(prepare(*requests.front()));
  const auto large = std::ranges::find_if(requests, [](const Request* request) { return !request->is_small(); });
  if (large - requests.begin() < 2) return;
  double taken = share_of(*frames_.front(), part_seconds);
  frames_.resize(std::clamp<std::size_t>(static_cast<std::size_t>(1 / taken), 1, large - requests.begin()));
  parallel_for(frames_.size() - 1, [&](std::size_t i) {
    try {
      frames_[i + 1] = prepare(*requests[i + 1]);
    } catch (const Error&) {
      frames_[i + 1] = nullptr;
    }
  });
  // The estimates are too rough to waste a prepared frame on a small excess.
  const auto stops = [&](const auto& frame) { return !frame || (taken += share_of(*frame, part_seconds)) > 1.5; };
  frames_.erase(std::find_if(frames_.begin() + 1, frames_.end(), stops), frames_.end());
}

FrameGroup::~FrameGroup() {
  if (frames_.size() > 1) parallel_for(frames_.size(), [this](std::size_t i) { frames_[i].reset(); });
}

FrameGroup::Ran FrameGroup::run(gpu::Device& device, Slot& slot, gpu::ResourcePool& pool, std::size_t part,
                                gpu::MissingPipelines& missing, std::span<Statistics> statistics) {
  Ran ran;
  if (frames_.size() == 1) {
    ran.scene_bytes = frames_.front()->move_into(slot.scene, slot.rays);
    ran.end = frames_.front()->run(slot.outputs, slot.context, pool, part, missing);
    if (!missing.empty()) return ran;
    for (const gpu::CommandList* list : slot.context.lists()) {
      statistics.front().draws += list->draws();
      statistics.front().triangles += list->triangles();
    }
    return ran;
  }

  slot.tables.clear();
  uint64_t bytes = 0;
  for (const auto& frame : frames_) {
    frame->append_tables(slot.tables);
    bytes += frame->readback_bytes();
  }
  ran.scene_bytes = slot.scene.update(slot.tables, {});
  if (!slot.readback || slot.readback->size() < bytes) {
    slot.outputs_of_views.clear();
    slot.readback = std::make_shared<gpu::Buffer>(device, "readback", std::bit_ceil(bytes), D3D12_HEAP_TYPE_READBACK);
  }
  slot.outputs_of_views.resize(frames_.size());
  std::vector<gpu::Graph::Member> members;
  members.reserve(frames_.size());
  for (uint64_t offset = 0; const auto& frame : frames_) {
    members.push_back(frame->join(slot.scene.buffer(), slot.outputs_of_views[members.size()], slot.readback, offset));
    offset += frame->readback_bytes();
  }
  ran.end = gpu::Graph::run_together(members, slot.context, pool, missing);
  for (std::size_t i = 0; i < members.size(); ++i) {
    statistics[i].draws = members[i].draws;
    statistics[i].triangles = members[i].triangles;
  }
  return ran;
}

void FrameGroup::collect(const Slot& slot, std::span<Result> results) {
  if (results.size() == 1) return slot.outputs.collect(results.front());
  parallel_for(results.size(), [&](std::size_t i) { slot.outputs_of_views[i].collect(results[i]); });
}

}  // namespace offstage::frame
