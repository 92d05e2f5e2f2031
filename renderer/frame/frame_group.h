// Frames that are submitted as one: a frame of any size, or as many small ones as fit in one part.
#pragma once

#include <memory>
#include <span>

#include "renderer/frame/prepared_frame.h"
#include "renderer/frame/result.h"
#include "renderer/frame/slot.h"

namespace offstage::frame {

class FrameGroup {
 public:
  explicit FrameGroup(std::span<const std::unique_ptr<PreparedFrame>> frames) : frames_(frames) {}

  std::span<const std::unique_ptr<PreparedFrame>> frames() const { return frames_; }
  const plan::Plan& plan() const { return frames_.front()->plan(); }  // For its parts.

  struct Ran {
    gpu::SyncPoint end;
    uint64_t scene_bytes = 0;
  };
  // As Graph::run(). It adds each frame's draws to its result.
  Ran run(gpu::Device& device, Slot& slot, Landing& landing, gpu::ResourcePool& pool, std::size_t part,
          gpu::MissingPipelines& missing, std::span<Statistics> statistics);

  // Once the slot's lists have retired.
  static void collect(const Landing& landing, std::span<Result> results);

 private:
  std::span<const std::unique_ptr<PreparedFrame>> frames_;
};

}  // namespace offstage::frame
