#include "renderer/gpu/device/queue.h"

#include "renderer/gpu/device/device.h"
#include "renderer/gpu/device/names.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::gpu {

Queue::Queue(Device& device, uint32_t index, D3D12_COMMAND_LIST_TYPE type)
    : device_(device), index_(index), type_(type) {
  const D3D12_COMMAND_QUEUE_DESC desc{.Type = type};
  check_result(device.native()->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue_)), "CreateCommandQueue");
  check_result(device.native()->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)), "CreateFence");
  set_name(*queue_.Get(), check::kQueueNames[index]);
  set_name(*fence_.Get(), check::kQueueNames[index]);
}

void Queue::wait(SyncPoint point) {
  if (point.value == 0 || point.queue == index_) return;
  // vkd3d turns a wait for a value that has passed into one for the fence's next signal, even if another thread has yet
  // to submit that. Where both queues are one Vulkan queue, the wait could get in first and never end.
  const std::scoped_lock lock(mutex_, device_.queue(point.queue).mutex_);
  if (check::Checker* checker = device_.checker()) checker->queue_waits(index_, point.queue, point.value);
  check_result(queue_->Wait(device_.queue(point.queue).fence(), point.value), "ID3D12CommandQueue::Wait");
}

SyncPoint Queue::signal() {
  const check::Trace nothing(type_);
  return execute(nullptr, &nothing);
}

SyncPoint Queue::end() {
  const std::lock_guard lock(mutex_);
  return {.queue = index_, .value = last_signal_};
}

SyncPoint Queue::execute(ID3D12CommandList* list, const check::Trace* trace) {
  const std::lock_guard lock(mutex_);
  device_.throw_if_lost();
  if (check::Checker* checker = device_.checker()) checker->submit(index_, last_signal_ + 1, *trace);
  const bool removed = device_.injected().removed;
  if (list != nullptr && !removed) queue_->ExecuteCommandLists(1, &list);
  ++last_signal_;
  check_result(queue_->Signal(fence_.Get(), removed ? UINT64_MAX : last_signal_), "ID3D12CommandQueue::Signal");
  return {.queue = index_, .value = last_signal_};
}

}  // namespace offstage::gpu
