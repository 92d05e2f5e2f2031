// The adapters that DXGI offers.
#pragma once

#include <vector>

#include "renderer/d3d12.h"
#include "renderer/gpu/options.h"

// DXGI's headers use the formats that Direct3D's bring.
#include <dxgi1_6.h>

namespace offstage::gpu {

struct DxgiAdapter {
  ComPtr<IDXGIAdapter1> handle;
  AdapterInfo info;
  bool warp = false;
};

// The oldest kind of factory, which Windows 7 has too. Ask it for the newer interfaces.
ComPtr<IDXGIFactory1> open_dxgi();

// Hardware, fastest first; then WARP; then any other software adapter.
std::vector<DxgiAdapter> list_adapters(IDXGIFactory1& factory);

bool under_wine();

}  // namespace offstage::gpu
