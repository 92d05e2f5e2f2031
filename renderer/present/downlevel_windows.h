// Presenting with Direct3D 12 on Windows 7, where the queue does it and DXGI swap chains fail.
#pragma once

#include <memory>

#include "renderer/present/swap_chain.h"

namespace offstage::present {

// ID3D12CommandQueueDownlevel, which neither DirectX-Headers nor MinGW declares.
struct CommandQueueDownlevel : IUnknown {
  // Closes and submits the open list, then shows the texture in the window.
  virtual HRESULT STDMETHODCALLTYPE Present(ID3D12GraphicsCommandList* open_list, ID3D12Resource* texture, HWND window,
                                            UINT flags) = 0;
};

inline constexpr GUID kCommandQueueDownlevelId{
    0x38a8c5ef, 0x7ccb, 0x4e81, {0x91, 0x4f, 0xa6, 0xe9, 0xd0, 0x72, 0xc4, 0x94}};
inline constexpr UINT kDownlevelWaitForVblank = 1;

std::unique_ptr<SwapChain> create_downlevel_chain(gpu::Device& device, const ComPtr<CommandQueueDownlevel>& queue,
                                                  Window& window, HWND handle, const SwapChainDesc& desc);

}  // namespace offstage::present
