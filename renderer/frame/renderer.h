// The renderer's front door. It includes no Direct3D header.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>

#include "renderer/frame/request.h"
#include "renderer/frame/result.h"
#include "renderer/gpu/options.h"

namespace offstage::plan {
struct Plan;
}

namespace offstage::frame {

struct RendererOptions {
  gpu::DeviceOptions device;
  uint32_t frames_in_flight = 3;
  uint64_t residency_budget = uint64_t{2} << 30;  // Bytes of models and environments kept on the GPU between frames.
  std::function<void(plan::Plan&)> on_plan;       // Sees each plan before it runs, and may change it.
};

struct Counters {
  uint64_t frames = 0;
  uint64_t uploads = 0;  // Models and environments copied to the GPU.
  uint64_t resident_bytes = 0;
};

// Any number of threads may use one renderer. They take turns in the order they arrive.
class Renderer {
 public:
  explicit Renderer(const RendererOptions& options);
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  const gpu::DeviceInfo& info() const;
  Counters counters() const;

  // Returns once the frame is submitted, which waits only while every frame in flight is still on the GPU.
  // A result that nobody collects holds nothing on the GPU.
  std::future<Result> render(const Request& request);

  // Draws the request's colour for a window, with no readback. `target` is an RGBA8_UNORM texture of the camera's size,
  // shared between queues and writable by compute. It is written after `target_free`, and is ready, in the COMMON
  // state, at the point returned.
  gpu::SyncPoint draw(const Request& request, gpu::Texture& target, gpu::SyncPoint target_free);

  gpu::Device& device();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace offstage::frame
