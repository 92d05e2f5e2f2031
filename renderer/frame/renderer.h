// The renderer's front door. It includes no Direct3D header.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "renderer/draw/pace.h"
#include "renderer/frame/request.h"
#include "renderer/frame/result.h"
#include "renderer/gpu/options.h"
#include "renderer/residency/options.h"

namespace offstage::plan {
struct Plan;
}

namespace offstage::frame {

// A failure made on purpose, in the device itself, so that everything above it behaves as in a real one.
enum class Fault : uint8_t {
  kDeviceLost,
  kHang,            // A fence that never signals.
  kMemoryPressure,  // Allocations fail until the caches have been emptied.
  kOutOfMemory,     // They fail after that too.
};

struct RendererOptions {
  gpu::DeviceOptions device;
  uint32_t frames_in_flight = 3;
  residency::Options residency;              // Its gate is also asked before each frame.
  std::function<void(plan::Plan&)> on_plan;  // Sees each plan before it runs, and may change it.
  std::map<uint32_t, Fault> faults;          // Each strikes the frames of one width.
};

struct Counters {
  uint64_t frames = 0;
  uint64_t uploads = 0;  // Models and environments copied to the GPU.
  uint64_t resident_bytes = 0;
  uint32_t waiting = 0;  // Frames that wait for their turn.
  uint32_t pipelines = 0;
};

// Who asks for a frame.
struct Caller {
  uint64_t client = 0;  // Clients take turns, however many threads each has. 0 is nobody in particular.
  // Either may be empty. Once the first is true, a frame that has not had its last turn throws kCancelled. The second
  // is called, on another thread, if the GPU never finishes a submission, with the index of its first request.
  std::function<bool()> cancelled;
  std::function<void(std::size_t)> on_hang;
  std::function<void(double)> on_progress;  // May be empty. It gets the share of the frame that has been submitted.
  std::weak_ptr<const void> job;            // It lives as long as the job that the frame is of.
  std::optional<passes::Pace> pace;         // By default, that of the kind of adapter.
  bool keeps_room = true;                   // False for one that needs more frames before it can let go of a result.
  std::size_t likely_taken = 1;             // By render_some(), which prepares that many at once before it knows.
};

enum class Condition : uint8_t {
  kSound,
  kExhausted,  // It ran out of memory even with empty caches. It still works, but a new one may do better.
  kLost,       // Every frame fails from now on.
};

// "is 16, but ADAPTER supports only 1, 4 samples", or nothing if the device has that count.
std::optional<std::string> sample_count_problem(uint32_t samples, const gpu::DeviceInfo& device);

// Any number of threads may use one renderer.
class Renderer {
 public:
  explicit Renderer(const RendererOptions& options);
  ~Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  const gpu::DeviceInfo& info() const;
  Counters counters() const;

  // Returns once the frame is submitted. A heavy one goes in parts, each of which waits for its turn and a free slot.
  // A result that nobody collects holds nothing on the GPU. When the device is lost, the results still to come throw
  // kDeviceLost, or kDeviceHung for the frame that it never finished.
  std::future<Result> render(const Request& request, const Caller& caller = {});

  // The same for the first request, and with it for as many of those that follow as would fit in one part. It
  // gives a result for each that it took, with the pixels that the frame has alone.
  std::vector<std::future<Result>> render_some(std::span<const Request* const> requests, const Caller& caller = {});

  // Draws the request's colour for a window, with no readback. `target` is an RGBA8_UNORM texture of the camera's size,
  // shared between queues and writable by compute. It is written after `target_free`, and is ready, in the COMMON
  // state, at the point returned.
  gpu::SyncPoint draw(const Request& request, gpu::Texture& target, gpu::SyncPoint target_free,
                      const Caller& caller = {});

  // For when no frame has come for a while: frees what an unusually large one left, and what has left main memory.
  void rest();

  // For when main memory is short: waits for the frames in flight, and frees all that nobody is using.
  void empty_caches();

  Condition condition() const;
  bool idle() const;  // Nothing runs on the GPU. A lost renderer may be destroyed only then.

  gpu::Device& device();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace offstage::frame
