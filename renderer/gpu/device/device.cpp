#include "renderer/gpu/device/device.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>

#include "common/error.h"
#include "renderer/gpu/device/descriptors.h"
#include "renderer/gpu/device/upload_lists.h"
#include "renderer/gpu/graph/pass_executor.h"
#include "renderer/gpu/graph/probe.h"
#include "renderer/gpu/pipeline/pipelines.h"
#include "renderer/gpu/runtime/adapter.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/gpu/runtime/runtime.h"

namespace offstage::gpu {
namespace {

// How long a fence may stand still before the device counts as lost: vkd3d gives no other sign of it.
constexpr std::chrono::minutes kHardwarePatience{2};
constexpr std::chrono::minutes kSoftwarePatience{60};
constexpr std::chrono::milliseconds kProgressCheck{250};

std::vector<uint32_t> supported_sample_counts(ID3D12Device& device, DXGI_FORMAT color) {
  std::vector<uint32_t> counts;
  for (const uint32_t count : {1U, 2U, 4U, 8U, 16U}) {
    const auto supported = [&](DXGI_FORMAT format) {
      D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS levels{.Format = format, .SampleCount = count};
      return SUCCEEDED(device.CheckFeatureSupport(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, &levels, sizeof levels)) &&
             levels.NumQualityLevels > 0;
    };
    if (supported(color) && supported(DXGI_FORMAT_D32_FLOAT)) counts.push_back(count);
  }
  return counts;
}

bool is_tile_based(ID3D12Device& device) {
  D3D12_FEATURE_DATA_ARCHITECTURE architecture{};
  return SUCCEEDED(device.CheckFeatureSupport(D3D12_FEATURE_ARCHITECTURE, &architecture, sizeof architecture)) &&
         architecture.TileBasedRenderer != FALSE;
}

ComPtr<ID3D12CommandSignature> create_signature(ID3D12Device& device, D3D12_INDIRECT_ARGUMENT_TYPE type, UINT stride) {
  const D3D12_INDIRECT_ARGUMENT_DESC argument{.Type = type};
  const D3D12_COMMAND_SIGNATURE_DESC desc{.ByteStride = stride, .NumArgumentDescs = 1, .pArgumentDescs = &argument};
  ComPtr<ID3D12CommandSignature> signature;
  check_result(device.CreateCommandSignature(&desc, nullptr, IID_PPV_ARGS(&signature)), "CreateCommandSignature");
  return signature;
}

// Nothing if the runtime is older than the question, as the one that comes with most Windows machines is.
std::optional<bool> claims_render_passes(ID3D12Device& device) {
  // D3D12_FEATURE_D3D12_OPTIONS18, whose one member is RenderPassesValid. Debian 12's headers predate it.
  constexpr auto kOptions18 = static_cast<D3D12_FEATURE>(47);
  BOOL valid = FALSE;
  if (FAILED(device.CheckFeatureSupport(kOptions18, &valid, sizeof valid))) return std::nullopt;
  return valid != FALSE;
}

}  // namespace

Device::Device(const DeviceOptions& options) : runtime_(open_runtime(options)) {
  info_.runtime = runtime_->name();
  info_.adapters = runtime_->adapters();
  info_.adapter_index = choose_adapter(info_.adapters, options.adapter);
  info_.checked = options.checked;
  info_.patience = options.patience;
  if (options.patience.count() == 0) info_.patience = info_.adapter().software ? kSoftwarePatience : kHardwarePatience;
  device_ = runtime_->create_device(info_.adapter_index, info_.notices);
  info_.sample_counts = supported_sample_counts(*device_.Get(), DXGI_FORMAT_R16G16B16A16_FLOAT);
  info_.visibility_sample_counts = supported_sample_counts(*device_.Get(), DXGI_FORMAT_R32G32_UINT);
  info_.shading =
      options.shading == Shading::kAuto && is_tile_based(*device_.Get()) ? Shading::kForward : options.shading;
  draw_signature_ =
      create_signature(*device_.Get(), D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED, sizeof(D3D12_DRAW_INDEXED_ARGUMENTS));
  dispatch_signature_ =
      create_signature(*device_.Get(), D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH, sizeof(D3D12_DISPATCH_ARGUMENTS));

  if (options.checked) checker_ = std::make_unique<check::Checker>(options.on_violation);
  queues_ = {std::make_unique<Queue>(*this, 0, D3D12_COMMAND_LIST_TYPE_DIRECT),
             std::make_unique<Queue>(*this, 1, D3D12_COMMAND_LIST_TYPE_COMPUTE),
             std::make_unique<Queue>(*this, 2, D3D12_COMMAND_LIST_TYPE_DIRECT)};
  for (std::size_t type = 0; type < descriptors_.size(); ++type) {
    descriptors_[type] = std::make_unique<DescriptorPool>(*this, static_cast<D3D12_DESCRIPTOR_HEAP_TYPE>(type));
  }
  pipelines_ = std::make_unique<PipelineCache>(*this, options.max_pipelines, options.shader_store);
  upload_lists_ = std::make_unique<UploadLists>(*this);
  choose_pass_executor(options.render_passes);
}

Device::~Device() = default;

void Device::choose_pass_executor(RenderPasses choice) {
  if (choice != RenderPasses::kLowered) {
    const std::optional<bool> claimed = claims_render_passes(*device_.Get());
    pass_executor_ = std::make_unique<NativeExecutor>();
    info_.native_render_passes = claimed != false && render_passes_work(*this);
    if (info_.native_render_passes) return;

    const std::string why =
        fmt::format("{} {}", info_.runtime,
                    claimed != false ? "did not draw a test render pass rightly" : "denies RenderPassesValid");
    if (choice == RenderPasses::kNative) {
      throw Error(Reason::kUnsupportedByAdapter,
                  fmt::format("native render passes were asked for, but {}; use --render-passes lowered or auto", why));
    }
    if (claimed == true) info_.notices.push_back(why + ", so render passes are lowered");
  }
  pass_executor_ = std::make_unique<LoweredExecutor>();
}

bool Device::finished(SyncPoint point) const { return queue(point.queue).fence()->GetCompletedValue() >= point.value; }

void Device::wait(SyncPoint point) {
  if (point.value == 0) return;
  wait_unchecked(point);
  if (checker_) {
    checker_->host_waited(point.queue, point.value);
    for (const std::string& message : runtime_->take_debug_messages()) checker_->report("debug layer: " + message);
  }
}

void Device::wait_unchecked(SyncPoint point) {
  using Clock = std::chrono::steady_clock;
  ID3D12Fence& fence = *queue(point.queue).fence();
  uint64_t reached = fence.GetCompletedValue();
  // A wait behind much work may be long. Only a queue that stands still is hung.
  for (Clock::time_point moved = Clock::now(); reached < point.value && !lost_;) {
    runtime_->wait(fence, point.value, kProgressCheck);
    if (const uint64_t now = fence.GetCompletedValue(); now != reached) {
      reached = now;
      moved = Clock::now();
    } else if (Clock::now() - moved >= info_.patience) {
      lose(fmt::format("the GPU made no progress for {:g} s", std::chrono::duration<double>(info_.patience).count()),
           true);
    }
  }
  // Removal sets every fence to the largest value, so the wait itself succeeds.
  if (reached == std::numeric_limits<uint64_t>::max()) {
    const HRESULT reason = injected_.removed ? DXGI_ERROR_DEVICE_REMOVED : device_->GetDeviceRemovedReason();
    lose(fmt::format("the device was removed ({:#010x})", static_cast<uint32_t>(reason)),
         reason == DXGI_ERROR_DEVICE_HUNG);
  }
  throw_if_lost();
}

void Device::lose(const std::string& why, bool hung) {
  const std::lock_guard lock(loss_mutex_);
  if (lost_) return;
  why_lost_ = why;
  hung_ = hung;
  lost_ = true;
}

void Device::throw_if_lost() const {
  if (!lost_) return;
  const std::lock_guard lock(loss_mutex_);
  throw Error(Reason::kDeviceLost, why_lost_);
}

bool Device::idle() const {
  return std::ranges::all_of(queues_, [this](const auto& queue) { return finished(queue->end()); });
}

void Device::keep_until_destroyed(std::shared_ptr<void> in_use) {
  const std::lock_guard lock(loss_mutex_);
  kept_.push_back(std::move(in_use));
}

}  // namespace offstage::gpu
