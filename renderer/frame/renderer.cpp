// Frames in flight: callers record in turn, and hand each part to the collector.
#include "renderer/frame/renderer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <exception>
#include <iterator>
#include <set>
#include <thread>
#include <utility>

#include "common/cancellation.h"
#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/frame/collector.h"
#include "renderer/frame/job_pipelines.h"
#include "renderer/frame/scheduler.h"
#include "renderer/frame/taken_frames.h"
#include "renderer/gpu/device/upload_lists.h"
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

passes::Pace pace_of(const gpu::AdapterInfo& adapter) {
  // A weak integrated GPU, so that no part comes near the two seconds after which Windows resets one.
  if (!adapter.software)
    return {.pixel_seconds = 1e-8,
            .index_seconds = 2e-9,
            .draw_seconds = 2e-6,
            .band_samples = 1 << 23,
            .slow_clears = true};
  // Software rasterisers spread pixels over the cores, but not vertices.
  const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return {.pixel_seconds = 1e-6 / cores, .index_seconds = 1e-7, .draw_seconds = 2e-5};
}

// What the caller's thread keeps from part to part.
struct Recorded {
  gpu::SyncPoint end;
  double milliseconds = 0;
  uint64_t scene_bytes = 0;
  std::vector<Statistics> statistics;
  std::vector<std::shared_ptr<const gpu::Pipeline>> built;  // Held, so that the next recording finds them.
  JobPipelines::Set used;
};

struct Submitted {
  gpu::SyncPoint end;
  std::vector<std::future<Result>> results;
};

// On a CPU, reading takes no time beside drawing.
unsigned landings_for(uint32_t slots, const gpu::AdapterInfo& adapter) { return adapter.software ? slots : 2 * slots; }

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
        pace_(pace_of(device.info().adapter())),
        brdf_table_(device, brdf_table.get()),
        targets_(device),
        landings_(landings_for(scheduler.slots(), device.info().adapter())),
        collector_(device, static_cast<unsigned>(landings_.size())) {
    while (slots_.size() < scheduler.slots()) slots_.emplace_back(device);
  }

  Submitted submit(std::span<const Request* const> requests, const Caller& caller, const WindowTarget* window) {
    validate(*requests.front(), device.info());
    for (bool again = false;; again = true) {
      try {
        device.throw_if_lost();
        return try_submit(again ? requests.first(1) : requests, caller, window, again);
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
    device.upload_lists().clear();
  }

  void empty_caches(const Caller& caller) {
    free_targets(caller);
    residency.clear();
    device.upload_lists().clear();
    job_pipelines_.forget_ended();
    device.pipelines().clear();
  }

  gpu::Device device;
  residency::Cache residency;
  Scheduler scheduler;
  std::atomic<uint64_t> frames = 0;
  std::atomic<bool> exhausted = false;

 private:
  // Uploads, waits for memory and the shader compiler all come outside the frame's turn, so they hold nobody else up.
  Submitted try_submit(std::span<const Request* const> requests, const Caller& caller, const WindowTarget* window,
                       bool again) {
    const Request& request = *requests.front();
    const bool large = uint64_t{request.camera.width} * request.camera.height > kLargePixels;
    const auto reserve = [&](uint64_t bytes) {
      const std::string what =
          fmt::format("a {}x{} frame with these settings", request.camera.width, request.camera.height);
      return memory_ != nullptr ? memory_->reserve(bytes, what, caller.cancelled) : nullptr;
    };
    // So that one which cannot fit is refused before its textures are decoded.
    if (large && window == nullptr) reserve(bytes_of_outputs(request.outputs, request.camera, true));

    uint64_t allocations = device.allocations();
    const passes::Pace pace = caller.pace.value_or(pace_);
    const auto prepare = [&](const Request& each) {
      validate(each, device.info());
      return std::make_unique<PreparedFrame>(device, residency, residency::User{caller.job, caller.cancelled},
                                             brdf_table_.view(), pace, each, window);
    };
    // A fault strikes the frames of one width, and no others with them.
    TakenFrames taken(faults_.empty() ? requests : requests.first(1), caller.likely_taken, prepare, pace.part_seconds,
                      device.info().adapter());
    residency.trim();
    job_pipelines_.forget_ended();
    // For all at once, since the caller can free none of it until it has their results.
    MemoryGate::Reservation room;
    try {
      room = reserve(taken.bytes());
    } catch (const Error&) {
      if (!taken.keep_only_first()) throw;
      room = reserve(taken.bytes());
    }
    if (large) large_ = true;

    Submitted made;
    for (FrameGroup& group : taken.groups()) {
      try {
        Submitted next = submit_group(group, made.results.size(), room, caller, again, allocations);
        made.end = next.end;
        std::ranges::move(next.results, std::back_inserter(made.results));
      } catch (const Error&) {
        if (made.results.empty()) throw;
        break;  // It fails again as the first of the next call.
      }
      allocations = device.allocations();
    }
    return made;
  }

  // `allocations` is the device's count from before the group was prepared.
  Submitted submit_group(FrameGroup& group, std::size_t first_request, const MemoryGate::Reservation& room,
                         const Caller& caller, bool again, uint64_t allocations) {
    const auto unfinished = std::make_shared<Unfinished>();
    if (caller.on_hang) unfinished->on_hang = std::bind_front(caller.on_hang, first_request);
    unfinished->room = room;
    Recorded recorded;
    Submitted made;
    for (const std::unique_ptr<PreparedFrame>& frame : group.frames()) {
      if (on_plan_) on_plan_(frame->plan());
      Result& result = unfinished->results.emplace_back();
      result.width = frame->request().camera.width;
      result.height = frame->request().camera.height;
      made.results.push_back(unfinished->promises.emplace_back().get_future());
      recorded.statistics.push_back({.plan = frame->report(), .pieces_culled = frame->culled()});
    }

    const uint64_t submissions = group.plan().submissions();
    uint64_t submitted = 0;
    try {
      for (std::size_t part = 0; part < group.plan().parts(); ++part) {
        for (uint64_t repeat = 0; repeat < group.plan().repeats(part);) {
          const gpu::MissingPipelines missing = record(group, part, caller, again, unfinished, recorded);
          build(missing, caller, recorded.built);
          if (!missing.empty()) continue;
          ++repeat;
          if (caller.on_progress)
            caller.on_progress(static_cast<double>(++submitted) / static_cast<double>(submissions));
        }
      }
    } catch (const Error& error) {
      if (error.reason() != Reason::kDeviceLost) throw;
      // An earlier part of this frame may be what hung the device.
      device.lose(error.what());
      if (unfinished->read.valid()) unfinished->read.wait();
      if (unfinished->failure) std::rethrow_exception(unfinished->failure);
      throw;
    }
    frames += made.results.size();
    job_pipelines_.hold(caller.job, std::move(recorded.used));
    Statistics& first = recorded.statistics.front();
    first.gpu_allocations = static_cast<uint32_t>(device.allocations() - allocations);
    first.pipelines_built = static_cast<uint32_t>(std::set(recorded.built.begin(), recorded.built.end()).size());
    first.scene_bytes = recorded.scene_bytes;
    for (Statistics& statistics : recorded.statistics) {
      statistics.parts = static_cast<uint32_t>(submissions);
      statistics.together = static_cast<uint32_t>(made.results.size());
      statistics.record_ms = recorded.milliseconds / statistics.together;
    }
    collector_.deliver(unfinished, std::move(recorded.statistics), caller.keeps_room);
    made.end = recorded.end;
    return made;
  }

  // Takes a turn. The part is submitted, unless this returns the pipelines that it lacks.
  gpu::MissingPipelines record(FrameGroup& group, std::size_t part, const Caller& caller, bool again,
                               const std::shared_ptr<Unfinished>& unfinished, Recorded& recorded) {
    Scheduler::Recording recording(scheduler, caller.client, caller.cancelled);
    Slot& slot = slots_[parts_ % slots_.size()];
    Landing& landing = landings_[parts_ % landings_.size()];
    if (slot.finished.valid()) slot.finished.wait();
    if (landing.read.valid()) landing.read.wait();
    const std::shared_ptr<void> fault = part == 0 ? inject_fault(unfinished->results.front().width, again) : nullptr;
    const auto start = std::chrono::steady_clock::now();
    gpu::MissingPipelines missing;
    const FrameGroup::Ran ran = group.run(device, slot, landing, targets_, part, missing, recorded.statistics);
    recorded.scene_bytes += ran.scene_bytes;
    recorded.end = ran.end;
    recorded.milliseconds +=
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    if (!missing.empty()) return missing;

    for (const gpu::CommandList* list : slot.context.lists()) {
      recorded.used.insert(list->pipelines().begin(), list->pipelines().end());
    }
    ++parts_;
    collector_.add_part(unfinished, slot, landing, recording.fly());
    return {};
  }

  static void build(const gpu::MissingPipelines& missing, const Caller& caller,
                    std::vector<std::shared_ptr<const gpu::Pipeline>>& built) {
    const std::size_t first = built.size();
    built.resize(first + missing.size());
    parallel_for(missing.size(), [&](std::size_t i) {
      if (caller.cancelled && caller.cancelled()) throw cancellation();
      built[first + i] = missing[i]();
    });
  }

  // Waits for the frames in flight, and lets go of all that they and earlier ones kept for the next.
  void free_targets(const Caller& caller) {
    const Scheduler::Recording recording(scheduler, caller.client, caller.cancelled);
    for (Landing& landing : landings_) {
      if (landing.read.valid()) landing.read.wait();
      landing = {};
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

  MemoryGate* memory_;
  std::function<void(plan::Plan&)> on_plan_;
  std::map<uint32_t, Fault> faults_;
  const passes::Pace pace_;
  uint64_t parts_ = 0;               // Submitted so far.
  std::atomic<bool> large_ = false;  // Since the targets were last freed.
  residency::ResidentImage brdf_table_;
  gpu::ResourcePool targets_;
  JobPipelines job_pipelines_;
  std::deque<Slot> slots_;
  std::vector<Landing> landings_;
  Collector collector_;  // Last, so that it finishes with the slots before they go.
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
  return std::move(render_some(std::array{&request}, caller).front());
}

std::vector<std::future<Result>> Renderer::render_some(std::span<const Request* const> requests, const Caller& caller) {
  return impl_->submit(requests, caller, nullptr).results;
}

gpu::SyncPoint Renderer::draw(const Request& request, gpu::Texture& target, gpu::SyncPoint target_free,
                              const Caller& caller) {
  if (target.desc().width != request.camera.width || target.desc().height != request.camera.height) {
    throw Error(Reason::kInternal, "a window's target is not of its camera's size");
  }
  const WindowTarget window{target, target_free};
  return impl_->submit(std::array{&request}, caller, &window).end;
}

}  // namespace offstage::frame
