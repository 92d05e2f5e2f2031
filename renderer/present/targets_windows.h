// Where a host program on Windows can have the presenter show its frames. Call one of these from a SwapChainFactory.
#pragma once

#include <functional>
#include <memory>

#include "renderer/gpu/runtime/dxgi_adapters_windows.h"
#include "renderer/present/swap_chain.h"

namespace offstage::present {

// What a chain is made from.
struct ChainSource {
  // The system's DXGI factory, and the device's present queue.
  static ChainSource of(gpu::Device& device);

  ComPtr<IDXGIFactory1> factory;
  ComPtr<IUnknown> queue;
};

// A DXGI chain; or, where the queue offers it, Windows 7's way of presenting. create_swap_chain() is this.
std::unique_ptr<SwapChain> create_window_chain(gpu::Device& device, const ChainSource& source, Window& window,
                                               const SwapChainDesc& desc);

// For DirectComposition or XAML. `attach` makes the new chain the content of a visual or a SwapChainPanel.
// Composition allows flip-sequential alone, so the description's effect is ignored.
std::unique_ptr<SwapChain> create_composition_chain(const ChainSource& source, const SwapChainDesc& desc,
                                                    const std::function<void(IDXGISwapChain1&)>& attach);

// For a Windows::UI::Core::CoreWindow.
std::unique_ptr<SwapChain> create_core_window_chain(const ChainSource& source, IUnknown& core_window,
                                                    const SwapChainDesc& desc);

}  // namespace offstage::present
