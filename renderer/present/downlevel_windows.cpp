#include "renderer/present/downlevel_windows.h"

#include <vector>

#include "renderer/gpu/device/device.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/present/window.h"

namespace offstage::present {
namespace {

using gpu::check_result;

class DownlevelChain : public SwapChain {
 public:
  DownlevelChain(gpu::Device& device, const ComPtr<CommandQueueDownlevel>& queue, Window& window, HWND handle,
                 const SwapChainDesc& desc)
      : device_(device), queue_(queue), window_(window), handle_(handle), slots_(desc.buffers) {
    for (Slot& slot : slots_) {
      check_result(device.native()->CreateCommandAllocator(kListType, IID_PPV_ARGS(&slot.allocator)),
                   "CreateCommandAllocator");
      check_result(
          device.native()->CreateCommandList(0, kListType, slot.allocator.Get(), nullptr, IID_PPV_ARGS(&slot.list)),
          "CreateCommandList");
      check_result(slot.list->Close(), "ID3D12GraphicsCommandList::Close");
    }
    create_buffers(desc.size);
  }

  uint32_t buffer_count() const override { return static_cast<uint32_t>(slots_.size()); }
  ComPtr<ID3D12Resource> buffer(uint32_t index) override { return slots_[index].buffer; }
  uint32_t current_index() override { return current_; }

  bool present(uint32_t sync_interval, bool /*tear*/) override {
    Slot& slot = slots_[current_];
    device_.wait(slot.shown);
    check_result(slot.allocator->Reset(), "ID3D12CommandAllocator::Reset");
    check_result(slot.list->Reset(slot.allocator.Get(), nullptr), "ID3D12GraphicsCommandList::Reset");
    check_result(
        queue_->Present(slot.list.Get(), slot.buffer.Get(), handle_, sync_interval > 0 ? kDownlevelWaitForVblank : 0),
        "ID3D12CommandQueueDownlevel::Present");
    slot.shown = device_.present_queue().signal();
    current_ = (current_ + 1) % buffer_count();
    return true;
  }

  void resize_buffers(Size size) override { create_buffers(size); }
  void resize_target(Size size) override { window_.resize(size); }

  // It presents to windows only, so a borderless one stands in for the screen.
  void set_fullscreen(bool fullscreen) override { window_.set_fullscreen(fullscreen); }
  bool fullscreen() override { return window_.fullscreen(); }

 private:
  static constexpr D3D12_COMMAND_LIST_TYPE kListType = D3D12_COMMAND_LIST_TYPE_DIRECT;

  struct Slot {
    ComPtr<ID3D12Resource> buffer;
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList> list;
    gpu::SyncPoint shown;
  };

  // Present takes only a committed, single-sample texture, in one of eight formats.
  void create_buffers(Size size) {
    const D3D12_HEAP_PROPERTIES heap{.Type = D3D12_HEAP_TYPE_DEFAULT};
    const D3D12_RESOURCE_DESC desc = back_buffer_desc(size);
    for (Slot& slot : slots_) {
      slot.buffer.Reset();
      check_result(
          device_.native()->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, D3D12_RESOURCE_STATE_PRESENT,
                                                    nullptr, IID_PPV_ARGS(&slot.buffer)),
          "CreateCommittedResource", "back buffer");
    }
    current_ = 0;
  }

  gpu::Device& device_;
  ComPtr<CommandQueueDownlevel> queue_;
  Window& window_;
  HWND handle_;
  std::vector<Slot> slots_;
  uint32_t current_ = 0;
};

}  // namespace

std::unique_ptr<SwapChain> create_downlevel_chain(gpu::Device& device, const ComPtr<CommandQueueDownlevel>& queue,
                                                  Window& window, HWND handle, const SwapChainDesc& desc) {
  return std::make_unique<DownlevelChain>(device, queue, window, handle, desc);
}

}  // namespace offstage::present
