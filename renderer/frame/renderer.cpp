// Frames in flight: callers record in turn, and one thread waits for each frame's fences and collects it.
#include "renderer/frame/renderer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <deque>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/frame/compose.h"
#include "renderer/frame/outputs.h"
#include "renderer/passes/brdf_table.h"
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

// A mutex that serves threads in the order they came, so that none starves another.
class TurnTaker {
 public:
  void lock() {
    std::unique_lock lock(mutex_);
    const uint64_t ticket = next_++;
    changed_.wait(lock, [&] { return serving_ == ticket; });
  }
  void unlock() {
    const std::lock_guard lock(mutex_);
    ++serving_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t next_ = 0;
  uint64_t serving_ = 0;
};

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
        on_plan_(options.on_plan),
        brdf_table_(device, brdf_table.get()),
        textures_(device) {
    for (uint32_t i = 0; i < std::max(options.frames_in_flight, 1U); ++i) slots_.emplace_back(device);
  }

  Submitted submit(const Request& request, const Window* window) {
    validate(request, device.info());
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
    const passes::View view = passes::make_view(request.camera, request.lighting, look);
    passes::DrawList draws(*request.scene, std::move(models), request.camera, view);

    const std::lock_guard turn(turns_);
    Slot& slot = slots_[frames % slots_.size()];
    if (slot.collected.valid()) slot.collected.get();

    Result result{.width = request.camera.width, .height = request.camera.height};
    gpu::Graph graph;
    const passes::Stage stage{graph, *request.scene, request.camera, request.lighting,   look,           view,
                              draws, atlas->view(),  sky->view(),    brdf_table_.view(), result.warnings};
    const gpu::SyncPoint end =
        record(stage, window != nullptr ? Outputs{} : request.outputs, window, slot, result.statistics);
    result.statistics.gpu_allocations = static_cast<uint32_t>(device.allocations() - allocations);
    ++frames;

    std::packaged_task task(
        [&slot, unfinished = std::move(result)]() mutable { return collect(slot, std::move(unfinished)); });
    Submitted submitted{end, task.get_future()};
    slot.collected = collector_.submit(std::move(task));
    return submitted;
  }

  gpu::Device device;
  residency::Cache residency;
  std::atomic<uint64_t> frames = 0;

 private:
  gpu::SyncPoint record(const passes::Stage& stage, const Outputs& outputs, const Window* window, Slot& slot,
                        Statistics& statistics) {
    const auto start = std::chrono::steady_clock::now();
    const uint64_t pipelines = device.pipelines().built();
    gpu::Graph& graph = stage.graph;
    const gpu::TextureId picture =
        window != nullptr ? graph.adopt("picture", window->target, window->free)
                          : graph.create("picture", stage.full_size(DXGI_FORMAT_R8G8B8A8_UNORM, gpu::Usage::kStorage));
    slot.outputs.start_frame();
    compose(stage, outputs, picture, [&](const Products& products, plan::Queue queue) {
      if (window == nullptr) slot.outputs.add_copies(graph, products, queue);
    });

    plan::Plan plan = graph.plan();
    if (on_plan_) on_plan_(plan);
    const gpu::SyncPoint end = graph.run(plan, slot.context, textures_);

    statistics.plan = graph.describe(plan);
    statistics.pieces_culled = stage.draws.culled();
    statistics.pipelines_built = static_cast<uint32_t>(device.pipelines().built() - pipelines);
    statistics.record_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    return end;
  }

  static Result collect(Slot& slot, Result result) {
    slot.context.retire();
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
  residency::ResidentImage brdf_table_;
  TurnTaker turns_;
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
  return {.frames = impl_->frames, .uploads = impl_->residency.uploads(), .resident_bytes = impl_->residency.bytes()};
}

std::future<Result> Renderer::render(const Request& request) { return impl_->submit(request, nullptr).result; }

gpu::SyncPoint Renderer::draw(const Request& request, gpu::Texture& target, gpu::SyncPoint target_free) {
  if (target.desc().width != request.camera.width || target.desc().height != request.camera.height) {
    throw Error(Reason::kInternal, "a window's target is not of its camera's size");
  }
  const Window window{target, target_free};
  return impl_->submit(request, &window).end;
}

}  // namespace offstage::frame
