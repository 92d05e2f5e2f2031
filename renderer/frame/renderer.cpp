// Frames in flight: callers record in turn, and one thread waits for each frame's fences and collects it.
#include "renderer/frame/renderer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <utility>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/frame/compose.h"
#include "renderer/frame/covered_area.h"
#include "renderer/frame/outputs.h"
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
  if (std::ranges::count(device.sample_counts, request.look.samples) == 0) {
    throw Error(Reason::kUnsupportedByAdapter,
                fmt::format("msaa is {}, but {} supports only {}", request.look.samples, device.adapter().name,
                            fmt::join(device.sample_counts, ", ")));
  }
}

// Frames above this leave targets and buffers that are worth freeing.
constexpr uint64_t kLargePixels = uint64_t{4096} * 2048;

struct Slot {
  explicit Slot(gpu::Device& device) : context(device) {}

  OutputReader outputs;
  gpu::FrameContext context;
  std::future<void> collected;
};

struct Window {
  gpu::Texture& target;
  gpu::SyncPoint free;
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
        residency(device, options.residency_budget),
        scheduler(std::max(options.frames_in_flight, 1U)),
        on_plan_(options.on_plan),
        faults_(options.faults),
        brdf_table_(device, brdf_table.get()),
        textures_(device) {
    while (slots_.size() < scheduler.slots()) slots_.emplace_back(device);
  }

  Submitted submit(const Request& request, const Caller& caller, const Window* window) {
    validate(request, device.info());
    for (bool again = false;; again = true) {
      try {
        device.throw_if_lost();
        return try_submit(request, caller, window, again);
      } catch (const Error& error) {
        if (error.reason() == Reason::kDeviceLost) device.lose(error.what());
        if (error.reason() != Reason::kOutOfMemory) throw;
        free_targets(caller);
        residency.trim_to(0);
        if (!again) continue;
        exhausted = true;
        throw;
      }
    }
  }

  void rest() {
    if (large_ && device.idle()) free_targets({});
    residency.trim();
  }

  gpu::Device device;
  residency::Cache residency;
  Scheduler scheduler;
  std::atomic<uint64_t> frames = 0;
  std::atomic<bool> exhausted = false;

 private:
  Submitted try_submit(const Request& request, const Caller& caller, const Window* window, bool again) {
    const uint64_t allocations = device.allocations();

    // What needs no turn comes first, so that a slow upload holds nobody else up.
    passes::DrawList::Models models;
    for (const auto& model : request.scene->models) models.push_back(residency.acquire(model));
    const auto& environment = request.lighting.environment;
    const auto image = [&](const scene::HalfImage& part) {
      return residency.acquire(std::shared_ptr<const scene::HalfImage>(environment, &part));
    };
    const auto atlas = image(environment->atlas);
    const auto sky = request.lighting.skybox ? image(environment->sky) : atlas;
    residency.trim();
    const scene::Look look = effective_look(*request.scene, request.lighting, request.look);
    passes::View view = passes::make_view(request.camera, request.lighting, look);
    passes::DrawList draws(*request.scene, std::move(models), request.camera, view);
    if (window == nullptr)
      view.confine(covered_area(*request.scene, request.camera, request.lighting, look, view, draws));

    Scheduler::Recording recording(scheduler, caller.client, caller.cancelled);
    Slot& slot = slots_[frames % slots_.size()];
    if (slot.collected.valid()) slot.collected.get();
    if (uint64_t{request.camera.width} * request.camera.height > kLargePixels) large_ = true;
    const std::shared_ptr<void> fault = inject_fault(request.camera.width, again);

    Result result{.width = request.camera.width, .height = request.camera.height};
    gpu::Graph graph;
    const passes::PassContext context{graph, *request.scene, request.camera, request.lighting,   look,           view,
                                      draws, atlas->view(),  sky->view(),    brdf_table_.view(), result.warnings};
    const gpu::SyncPoint end =
        record(context, window != nullptr ? Outputs{} : request.outputs, window, slot, result.statistics);
    result.statistics.gpu_allocations = static_cast<uint32_t>(device.allocations() - allocations);
    ++frames;

    std::packaged_task task([this, &slot, flight = recording.fly(), unfinished = std::move(result)]() mutable {
      const std::shared_ptr<void> landing = std::move(flight);
      return collect(slot, std::move(unfinished));
    });
    Submitted submitted{end, task.get_future()};
    slot.collected = collector_.submit(std::move(task));
    return submitted;
  }

  // Waits for the frames in flight, and lets go of all that they and earlier ones kept for the next.
  void free_targets(const Caller& caller) {
    const Scheduler::Recording recording(scheduler, caller.client, caller.cancelled);
    for (Slot& slot : slots_) {
      if (slot.collected.valid()) slot.collected.get();
    }
    textures_.clear();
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

  gpu::SyncPoint record(const passes::PassContext& context, const Outputs& outputs, const Window* window, Slot& slot,
                        Statistics& statistics) {
    const auto start = std::chrono::steady_clock::now();
    const uint64_t pipelines = device.pipelines().built();
    gpu::Graph& graph = context.graph;
    const gpu::TextureId picture = window != nullptr
                                       ? graph.adopt("picture", window->target, window->free)
                                       : context.create("picture", DXGI_FORMAT_R8G8B8A8_UNORM, gpu::Usage::kStorage);
    slot.outputs.start_frame(context.look);
    compose(context, outputs, picture, [&](const Products& products, plan::Queue queue) {
      if (window == nullptr) slot.outputs.add_copies(graph, products, queue);
    });

    plan::Plan plan = graph.plan();
    if (on_plan_) on_plan_(plan);
    const gpu::SyncPoint end = graph.run(plan, slot.context, textures_);

    statistics.plan = graph.describe(plan);
    statistics.pieces_culled = context.draws.culled();
    statistics.pipelines_built = static_cast<uint32_t>(device.pipelines().built() - pipelines);
    statistics.record_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    return end;
  }

  Result collect(Slot& slot, Result result) {
    try {
      slot.context.retire();
    } catch (const Error& error) {
      // Frames are collected in order, so the first to fail is the one that the GPU was working on.
      if (!device.hung() || std::exchange(blamed_, true)) throw;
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

  std::function<void(plan::Plan&)> on_plan_;
  std::map<uint32_t, Fault> faults_;
  std::atomic<bool> large_ = false;  // Since the targets were last freed.
  bool blamed_ = false;
  residency::ResidentImage brdf_table_;
  gpu::TexturePool textures_;
  std::deque<Slot> slots_;
  ThreadPool collector_{1};  // Last, so that it finishes with the slots before they go.
};

Renderer::Renderer(const RendererOptions& options)
    : impl_(std::make_unique<Impl>(options, std::async(std::launch::async, passes::make_brdf_table))) {}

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

Condition Renderer::condition() const {
  if (impl_->device.lost()) return Condition::kLost;
  return impl_->exhausted ? Condition::kExhausted : Condition::kSound;
}

bool Renderer::idle() const { return impl_->device.idle(); }

std::future<Result> Renderer::render(const Request& request, const Caller& caller) {
  return impl_->submit(request, caller, nullptr).result;
}

gpu::SyncPoint Renderer::draw(const Request& request, gpu::Texture& target, gpu::SyncPoint target_free) {
  if (target.desc().width != request.camera.width || target.desc().height != request.camera.height) {
    throw Error(Reason::kInternal, "a window's target is not of its camera's size");
  }
  const Window window{target, target_free};
  return impl_->submit(request, {}, &window).end;
}

}  // namespace offstage::frame
