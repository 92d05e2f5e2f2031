#include "renderer/gpu/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "common/error.h"
#include "renderer/gpu/adapter.h"
#include "renderer/gpu/descriptors.h"
#include "renderer/gpu/pass_executor.h"
#include "renderer/gpu/pipelines.h"
#include "renderer/gpu/probe.h"
#include "renderer/gpu/runtime.h"

namespace offstage::gpu {
namespace {

// How long a fence may stand still before the device counts as lost: vkd3d gives no other sign of it.
constexpr std::chrono::minutes kHardwarePatience{2};
constexpr std::chrono::minutes kSoftwarePatience{60};

std::vector<uint32_t> supported_sample_counts(ID3D12Device& device) {
  std::vector<uint32_t> counts;
  for (const uint32_t count : {1U, 2U, 4U, 8U, 16U}) {
    const auto supported = [&](DXGI_FORMAT format) {
      D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS levels{.Format = format, .SampleCount = count};
      return SUCCEEDED(device.CheckFeatureSupport(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, &levels, sizeof levels)) &&
             levels.NumQualityLevels > 0;
    };
    if (supported(DXGI_FORMAT_R16G16B16A16_FLOAT) && supported(DXGI_FORMAT_D32_FLOAT)) counts.push_back(count);
  }
  return counts;
}

bool claims_render_passes(ID3D12Device& device) {
  // D3D12_FEATURE_D3D12_OPTIONS18, whose one member is RenderPassesValid. Debian 12's headers predate it.
  constexpr auto kOptions18 = static_cast<D3D12_FEATURE>(47);
  BOOL valid = FALSE;
  return SUCCEEDED(device.CheckFeatureSupport(kOptions18, &valid, sizeof valid)) && valid != FALSE;
}

}  // namespace

Device::Device(const DeviceOptions& options) : runtime_(open_runtime(options)) {
  info_.runtime = runtime_->name();
  info_.adapters = runtime_->adapters();
  info_.adapter_index = choose_adapter(info_.adapters, options.adapter);
  info_.checked = options.checked;
  device_ = runtime_->create_device(info_.adapter_index, info_.notices);
  info_.sample_counts = supported_sample_counts(*device_.Get());

  if (options.checked) checker_ = std::make_unique<check::Checker>(options.on_violation);
  queues_ = {std::make_unique<Queue>(*this, 0, D3D12_COMMAND_LIST_TYPE_DIRECT),
             std::make_unique<Queue>(*this, 1, D3D12_COMMAND_LIST_TYPE_COMPUTE),
             std::make_unique<Queue>(*this, 2, D3D12_COMMAND_LIST_TYPE_DIRECT)};
  for (std::size_t type = 0; type < descriptors_.size(); ++type) {
    descriptors_[type] = std::make_unique<DescriptorPool>(*this, static_cast<D3D12_DESCRIPTOR_HEAP_TYPE>(type));
  }
  pipelines_ = std::make_unique<PipelineCache>(*this);
  choose_pass_executor(options.render_passes);
}

Device::~Device() = default;

void Device::choose_pass_executor(RenderPasses choice) {
  if (choice != RenderPasses::kLowered) {
    const bool claimed = claims_render_passes(*device_.Get());
    pass_executor_ = std::make_unique<NativeExecutor>();
    info_.native_render_passes = claimed && render_passes_work(*this);
    if (info_.native_render_passes) return;

    const std::string why = fmt::format(
        "{} {}", info_.runtime, claimed ? "drew a test render pass wrongly" : "does not report RenderPassesValid");
    if (choice == RenderPasses::kNative) {
      throw Error(Reason::kUnsupportedByAdapter,
                  fmt::format("native render passes were asked for, but {}; use --render-passes lowered or auto", why));
    }
    if (claimed) info_.notices.push_back(why + ", so render passes are lowered");
  }
  pass_executor_ = std::make_unique<LoweredExecutor>();
}

bool Device::finished(SyncPoint point) const { return queue(point.queue).fence()->GetCompletedValue() >= point.value; }

void Device::wait(SyncPoint point) {
  if (point.value == 0) return;
  const std::chrono::minutes patience = info_.adapter().software ? kSoftwarePatience : kHardwarePatience;
  ID3D12Fence& fence = *queue(point.queue).fence();
  // Removal sets every fence to the largest value, so the wait itself succeeds.
  if (lost_ || (!finished(point) && !runtime_->wait(fence, point.value, patience)) ||
      fence.GetCompletedValue() == std::numeric_limits<uint64_t>::max()) {
    lost_ = true;
    const HRESULT reason = device_->GetDeviceRemovedReason();
    throw Error(Reason::kDeviceLost,
                FAILED(reason) ? fmt::format("the device was removed ({:#010x})", static_cast<uint32_t>(reason))
                               : fmt::format("the GPU did not finish its work in {} minutes", patience.count()));
  }
  if (checker_) {
    checker_->host_waited(point.queue, point.value);
    for (const std::string& message : runtime_->take_debug_messages()) checker_->report("debug layer: " + message);
  }
}

}  // namespace offstage::gpu
