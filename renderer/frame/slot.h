// What one submission owns while it is in flight, and leaves for a later one.
#pragma once

#include <future>
#include <memory>
#include <vector>

#include "renderer/frame/output_reader.h"
#include "renderer/gpu/device/mirror.h"

namespace offstage::frame {

struct Slot {
  explicit Slot(gpu::Device& device) : scene(device), rays(device), context(device) {}

  OutputReader outputs;
  gpu::Mirror scene;
  gpu::Mirror rays;
  gpu::FrameContext context;
  std::future<void> collected;

  // For views that go together, whose scenes and rays are all in `scene`.
  std::vector<OutputReader> outputs_of_views;
  std::shared_ptr<const gpu::Buffer> readback;
  std::vector<std::byte> tables;
};

}  // namespace offstage::frame
