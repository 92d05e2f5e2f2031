// What one submission owns while it is in flight, and leaves for a later one.
#pragma once

#include <future>
#include <memory>
#include <vector>

#include "renderer/frame/output_reader.h"
#include "renderer/gpu/device/mirror.h"

namespace offstage::frame {

struct QueueTimes {
  double direct_ms = 0;
  double compute_ms = 0;
};

struct Slot {
  explicit Slot(gpu::Device& device) : scene(device), rays(device), context(device) {}

  gpu::Mirror scene;
  gpu::Mirror rays;
  std::vector<std::byte> tables;  // For views that go together, whose scenes and rays are all in `scene`.
  gpu::FrameContext context;
  std::shared_future<QueueTimes> finished;
};

// Where its outputs land. They are still being read when the slot has gone to the next.
struct Landing {
  OutputReader outputs;
  std::vector<OutputReader> outputs_of_views;  // For views that go together, through one buffer.
  std::shared_ptr<const gpu::Buffer> readback;
  std::shared_future<void> read;
};

}  // namespace offstage::frame
