// A command queue and the one rising fence that tells how far it has got.
#pragma once

#include <mutex>

#include "renderer/check/trace.h"
#include "renderer/d3d12.h"
#include "renderer/gpu/options.h"

namespace offstage::gpu {

// Any thread may call it. Work is submitted through CommandList::submit.
class Queue {
 public:
  Queue(Device& device, uint32_t index, D3D12_COMMAND_LIST_TYPE type);

  // Later work on this queue starts only after that point.
  void wait(SyncPoint point);

  // The point after everything so far, including what was put on the queue through native(), such as a Present.
  SyncPoint signal();

  SyncPoint end();  // The last point that was signalled.

  uint32_t index() const { return index_; }
  D3D12_COMMAND_LIST_TYPE type() const { return type_; }
  ID3D12CommandQueue* native() const { return queue_.Get(); }
  ID3D12Fence* fence() const { return fence_.Get(); }

 private:
  friend class CommandList;
  SyncPoint execute(ID3D12CommandList* list, const check::Trace* trace);

  Device& device_;
  uint32_t index_;
  D3D12_COMMAND_LIST_TYPE type_;
  ComPtr<ID3D12CommandQueue> queue_;
  ComPtr<ID3D12Fence> fence_;
  std::mutex mutex_;
  uint64_t last_signal_ = 0;
};

}  // namespace offstage::gpu
