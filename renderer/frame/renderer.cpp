// Frames in flight: callers record in turn, and one thread waits for each frame's fences and collects it.
#include "renderer/frame/renderer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <set>
#include <utility>

#include "common/cancellation.h"
#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/frame/prepared_frame.h"
#include "renderer/frame/scheduler.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/materials/brdf_table.h"
#include "renderer/residency/cache.h"

namespace offstage::frame {
namespace {

void validate(const Request& request, const gpu::DeviceInfo& device) {
  const scene::Camera& camera = request.camera;
  if (!request.scene || !request.lighting.environment) {
    throw Error(Reason::kInvalidJob, "a frame needs a scene and an environment");
  }
  if (camera.width == 0 || camera.height == 0 || camera.width > kMaxSize || camera.height > kMaxSize) {
    throw Error(Reason::kLimitExceeded, fmt::format("the size is {}x{}; each side must be from 1 to {}", camera.width,
                                                    camera.height, kMaxSize));
  }
  if (request.scene->lights.size() > kMaxLights) {
    throw Error(Reason::kLimitExceeded,
                fmt::format("the scene has {} lights; the limit is {}", request.scene->lights.size(), kMaxLights));
  }
  if (const auto problem = sample_count_problem(request.look.samples, device))
    throw Error(Reason::kUnsupportedByAdapter, "msaa " + *problem);
}

// Frames above this leave targets and buffers that are worth freeing.
constexpr uint64_t kLargePixels = uint64_t{4096} * 2048;

struct Slot {
  explicit Slot(gpu::Device& device) : context(device) {}

  OutputReader outputs;
  gpu::FrameContext context;
  std::future<void> collected;
};

struct Submitted {
  gpu::SyncPoint end;
  std::future<Result> result;
};

}  // namespace

class Renderer::Impl {
 public:
  explicit Impl(const RendererOptions& options, std::future<scene::HalfImage> brdf_table)
      : device(options.device),
        residency(device, options.residency),
        scheduler(std::max(options.frames_in_flight, 1U)),
        memory_(options.residency.memory),
        on_plan_(options.on_plan),
        faults_(options.faults),
        brdf_table_(device, brdf_table.get()),
        targets_(device) {
    while (slots_.size() < scheduler.slots()) slots_.emplace_back(device);
  }

  Submitted submit(const Request& request, const Caller& caller, const WindowTarget* window) {
    validate(request, device.info());
    for (bool again = false;; again = true) {
      try {
        device.throw_if_lost();
        return try_submit(request, caller, window, again);
      } catch (const gpu::OutOfGpuMemory&) {
        empty_caches(caller);
        if (!again) continue;
        exhausted = true;
        throw;
      } catch (const Error& error) {
        if (error.reason() == Reason::kDeviceLost) device.lose(error.what());
        throw;
      }
    }
  }

  void rest() {
    if (large_ && device.idle()) free_targets({});
    residency.trim_gently();
  }

  void empty_caches(const Caller& caller) {
    free_targets(caller);
    residency.clear();
    device.pipelines().clear();
  }

  gpu::Device device;
  residency::Cache residency;
  Scheduler scheduler;
  std::atomic<uint64_t> frames = 0;
  std::atomic<bool> exhausted = false;

 private:
  // Uploads, waits for memory and the shader compiler all come outside the frame's turn, so they hold nobody else up.
  Submitted try_submit(const Request& request, const Caller& caller, const WindowTarget* window, bool again) {
    const uint64_t allocations = device.allocations();
    PreparedFrame frame(device, residency, {caller.job, caller.cancelled}, brdf_table_.view(), request, window);
    residency.trim();
    if (on_plan_) on_plan_(frame.plan());

    Result result;
    result.width = request.camera.width;
    result.height = request.camera.height;
    result.warnings = frame.warnings();
    result.statistics = {.plan = frame.report(), .pieces_culled = frame.culled()};
    if (memory_ != nullptr) {
      result.room = memory_->reserve(frame.bytes_to_draw(device.info().adapter()) + frame.bytes_of_outputs(),
                                     fmt::format("a {}x{} frame with these settings", result.width, result.height),
                                     caller.cancelled);
    }

    std::vector<std::shared_ptr<const gpu::Pipeline>> built;  // Held, so that the next recording finds them.
    for (gpu::MissingPipelines missing;; missing.clear()) {
      {
        Scheduler::Recording recording(scheduler, caller.client, caller.cancelled);
        Slot& slot = slots_[frames % slots_.size()];
        if (slot.collected.valid()) slot.collected.get();
        if (uint64_t{result.width} * result.height > kLargePixels) large_ = true;
        const std::shared_ptr<void> fault = inject_fault(result.width, again);
        const auto start = std::chrono::steady_clock::now();
        const gpu::SyncPoint end = frame.run(slot.outputs, slot.context, targets_, missing);
        result.statistics.record_ms +=
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
        if (missing.empty()) {
          result.statistics.pipelines_built = static_cast<uint32_t>(std::set(built.begin(), built.end()).size());
          result.statistics.gpu_allocations = static_cast<uint32_t>(device.allocations() - allocations);
          return {end, collect_later(slot, recording.fly(), caller.on_hang, std::move(result))};
        }
      }
      const std::size_t first = built.size();
      built.resize(first + missing.size());
      parallel_for(missing.size(), [&](std::size_t i) {
        if (caller.cancelled && caller.cancelled()) throw cancellation();
        built[first + i] = missing[i]();
      });
    }
  }

  std::future<Result> collect_later(Slot& slot, std::shared_ptr<void> flight, std::function<void()> on_hang,
                                    Result unfinished) {
    ++frames;
    std::packaged_task task([this, &slot, flight = std::move(flight), on_hang = std::move(on_hang),
                             unfinished = std::move(unfinished)]() mutable {
      const std::shared_ptr<void> landing = std::move(flight);
      return collect(slot, on_hang, std::move(unfinished));
    });
    std::future<Result> result = task.get_future();
    slot.collected = collector_.submit([task = std::move(task)]() mutable { std::exchange(task, {})(); });
    return result;
  }

  // Waits for the frames in flight, and lets go of all that they and earlier ones kept for the next.
  void free_targets(const Caller& caller) {
    const Scheduler::Recording recording(scheduler, caller.client, caller.cancelled);
    for (Slot& slot : slots_) {
      if (slot.collected.valid()) slot.collected.get();
    }
    targets_.clear();
    slots_.clear();
    while (slots_.size() < scheduler.slots()) slots_.emplace_back(device);
    large_ = false;
  }

  // A lack of memory lasts as long as the result.
  std::shared_ptr<void> inject_fault(uint32_t width, bool again) {
    const auto found = faults_.find(width);
    if (found == faults_.end()) return nullptr;
    const Fault fault = found->second;
    if (fault == Fault::kDeviceLost) device.injected().removed = true;
    if (fault == Fault::kHang) {
      const gpu::Queue& queue = device.direct_queue();
      gpu::check_result(queue.native()->Wait(queue.fence(), UINT64_MAX), "ID3D12CommandQueue::Wait");
    }
    device.injected().full = fault == Fault::kOutOfMemory || (fault == Fault::kMemoryPressure && !again);
    return {nullptr, [this](void*) { device.injected().full = false; }};
  }

  Result collect(Slot& slot, const std::function<void()>& on_hang, Result result) {
    try {
      slot.context.retire();
    } catch (const Error& error) {
      // Frames are collected in order, so the first to fail is the one that the GPU was working on.
      if (!device.hung() || std::exchange(blamed_, true)) throw;
      if (on_hang) on_hang();
      throw Error(Reason::kDeviceHung, error.what());
    }
    slot.outputs.collect(result);
    Statistics& statistics = result.statistics;
    for (const gpu::CommandList* list : slot.context.lists()) {
      const bool direct = list->queue().type() == D3D12_COMMAND_LIST_TYPE_DIRECT;
      (direct ? statistics.direct_ms : statistics.compute_ms) += list->gpu_milliseconds();
      statistics.draws += list->draws();
      statistics.triangles += list->triangles();
    }
    return result;
  }

  MemoryGate* memory_;
  std::function<void(plan::Plan&)> on_plan_;
  std::map<uint32_t, Fault> faults_;
  std::atomic<bool> large_ = false;  // Since the targets were last freed.
  bool blamed_ = false;
  residency::ResidentImage brdf_table_;
  gpu::ResourcePool targets_;
  std::deque<Slot> slots_;
  ThreadPool collector_{1};  // Last, so that it finishes with the slots before they go.
};

std::optional<std::string> sample_count_problem(uint32_t samples, const gpu::DeviceInfo& device) {
  if (std::ranges::count(device.sample_counts, samples) > 0) return std::nullopt;
  return fmt::format("is {}, but {} supports only {} samples", samples, device.adapter().name,
                     fmt::join(device.sample_counts, ", "));
}

Renderer::Renderer(const RendererOptions& options)
    : impl_(std::make_unique<Impl>(options, std::async(std::launch::async, materials::make_brdf_table))) {}

Renderer::~Renderer() = default;

const gpu::DeviceInfo& Renderer::info() const { return impl_->device.info(); }

gpu::Device& Renderer::device() { return impl_->device; }

Counters Renderer::counters() const {
  return {.frames = impl_->frames,
          .uploads = impl_->residency.uploads(),
          .resident_bytes = impl_->residency.bytes(),
          .waiting = impl_->scheduler.waiting(),
          .pipelines = impl_->device.pipelines().size()};
}

void Renderer::rest() { impl_->rest(); }
void Renderer::empty_caches() { impl_->empty_caches({}); }

Condition Renderer::condition() const {
  if (impl_->device.lost()) return Condition::kLost;
  return impl_->exhausted ? Condition::kExhausted : Condition::kSound;
}

bool Renderer::idle() const { return impl_->device.idle(); }

std::future<Result> Renderer::render(const Request& request, const Caller& caller) {
  return impl_->submit(request, caller, nullptr).result;
}

gpu::SyncPoint Renderer::draw(const Request& request, gpu::Texture& target, gpu::SyncPoint target_free,
                              const Caller& caller) {
  if (target.desc().width != request.camera.width || target.desc().height != request.camera.height) {
    throw Error(Reason::kInternal, "a window's target is not of its camera's size");
  }
  const WindowTarget window{target, target_free};
  return impl_->submit(request, caller, &window).end;
}

}  // namespace offstage::frame
