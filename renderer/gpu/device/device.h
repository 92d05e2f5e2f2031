// An open Direct3D 12 device with its three queues. It outlives everything made from it, and any thread may call it.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "renderer/check/checker.h"
#include "renderer/d3d12.h"
#include "renderer/gpu/device/queue.h"
#include "renderer/gpu/options.h"

namespace offstage::gpu {

class DescriptorPool;
class PassExecutor;
class PipelineCache;
class Runtime;
class UploadLists;

// Failures made on purpose, to rehearse what follows them.
struct InjectedFaults {
  std::atomic<bool> removed =
      false;                       // Lists are dropped and fences jump to their end, as when Windows removes a device.
  std::atomic<bool> full = false;  // No resource can be created.
};

class Device {
 public:
  explicit Device(const DeviceOptions& options);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const DeviceInfo& info() const { return info_; }
  ID3D12Device* native() const { return device_.Get(); }
  Runtime& runtime() const { return *runtime_; }

  Queue& queue(uint32_t index) const { return *queues_[index]; }
  Queue& direct_queue() const { return queue(0); }
  Queue& compute_queue() const { return queue(1); }
  Queue& present_queue() const { return queue(2); }  // A second direct queue, for swap chains alone.

  // Blocks until the GPU is past the point. Throws kDeviceLost if the device is removed or makes no progress, and then
  // nothing that was read back may be trusted.
  void wait(SyncPoint point);
  void wait_unchecked(SyncPoint point);  // The same, but checked mode does not learn of it.
  bool finished(SyncPoint point) const;

  // A device that is lost stays so, and takes no more work. One that hung may still be running what it was given.
  bool lost() const { return lost_; }
  bool hung() const { return hung_; }
  void lose(const std::string& why, bool hung = false);
  void throw_if_lost() const;
  bool idle() const;  // Nothing runs on it, so it is safe to destroy.
  void keep_until_destroyed(std::shared_ptr<void> in_use);

  InjectedFaults& injected() { return injected_; }

  check::Checker* checker() const { return checker_.get(); }  // Null unless in checked mode.
  const PassExecutor& pass_executor() const { return *pass_executor_; }
  PipelineCache& pipelines() const { return *pipelines_; }
  UploadLists& upload_lists() const { return *upload_lists_; }
  ID3D12CommandSignature* draw_signature() const { return draw_signature_.Get(); }
  ID3D12CommandSignature* dispatch_signature() const { return dispatch_signature_.Get(); }
  DescriptorPool& descriptors(D3D12_DESCRIPTOR_HEAP_TYPE type) const { return *descriptors_[type]; }

  // Resources and descriptor heaps made so far.
  uint64_t allocations() const { return allocations_; }
  void count_allocation() { ++allocations_; }

 private:
  void choose_pass_executor(RenderPasses choice);

  std::unique_ptr<Runtime> runtime_;
  DeviceInfo info_;
  ComPtr<ID3D12Device> device_;
  ComPtr<ID3D12CommandSignature> draw_signature_;
  ComPtr<ID3D12CommandSignature> dispatch_signature_;
  std::atomic<uint64_t> allocations_ = 0;
  InjectedFaults injected_;
  std::atomic<bool> lost_ = false;
  std::atomic<bool> hung_ = false;
  mutable std::mutex loss_mutex_;
  std::string why_lost_;
  std::unique_ptr<check::Checker> checker_;
  std::array<std::unique_ptr<Queue>, check::kQueueCount> queues_;
  std::array<std::unique_ptr<DescriptorPool>, D3D12_DESCRIPTOR_HEAP_TYPE_NUM_TYPES> descriptors_;
  std::unique_ptr<PassExecutor> pass_executor_;
  std::unique_ptr<PipelineCache> pipelines_;
  std::vector<std::shared_ptr<void>> kept_;  // After the descriptors, which it holds.
  std::unique_ptr<UploadLists> upload_lists_;
};

}  // namespace offstage::gpu
