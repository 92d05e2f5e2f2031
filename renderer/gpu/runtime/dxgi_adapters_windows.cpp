#include "renderer/gpu/runtime/dxgi_adapters_windows.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::gpu {
namespace {

constexpr UINT kMicrosoft = 0x1414;
constexpr UINT kBasicRenderDriver = 0x8c;

std::string driver_version(IDXGIAdapter1& adapter) {
  // Wine makes a version up.
  if (under_wine()) return "Wine";
  LARGE_INTEGER version{};
  if (FAILED(adapter.CheckInterfaceSupport(__uuidof(IDXGIDevice), &version))) return "unknown";
  return fmt::format("{}.{}.{}.{}", HIWORD(version.HighPart), LOWORD(version.HighPart), HIWORD(version.LowPart),
                     LOWORD(version.LowPart));
}

// Wine's DXGI passes a device that it does not know off as an old graphics card; its display list has the true name.
std::string true_name(const DXGI_ADAPTER_DESC1& desc, IDXGIAdapter1& adapter) {
  ComPtr<IDXGIOutput> output;
  DXGI_OUTPUT_DESC screen{};
  if (under_wine() && SUCCEEDED(adapter.EnumOutputs(0, &output)) && SUCCEEDED(output->GetDesc(&screen))) {
    DISPLAY_DEVICEW display{.cb = sizeof display};
    for (DWORD index = 0; EnumDisplayDevicesW(nullptr, index, &display, 0) != FALSE; ++index) {
      if (std::wstring_view(display.DeviceName) == screen.DeviceName) return to_utf8(display.DeviceString);
    }
  }
  return to_utf8(desc.Description);
}

DxgiAdapter describe(const ComPtr<IDXGIAdapter1>& handle) {
  DXGI_ADAPTER_DESC1 desc{};
  check_result(handle->GetDesc1(&desc), "IDXGIAdapter1::GetDesc1");
  const std::string name = true_name(desc, *handle.Get());
  // A machine with no display driver lists WARP without the software flag, and Wine does the same with Mesa's.
  const bool warp = desc.VendorId == kMicrosoft && desc.DeviceId == kBasicRenderDriver;
  const bool software = warp || (desc.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0 || name.starts_with("llvmpipe");
  return {.handle = handle,
          .info = {.name = name, .driver = driver_version(*handle.Get()), .software = software},
          .warp = warp};
}

}  // namespace

ComPtr<IDXGIFactory1> open_dxgi() {
  ComPtr<IDXGIFactory1> factory;
  check_result(CreateDXGIFactory1(IID_PPV_ARGS(&factory)), "CreateDXGIFactory1");
  return factory;
}

std::vector<DxgiAdapter> list_adapters(IDXGIFactory1& factory) {
  ComPtr<IDXGIFactory6> ranking;
  factory.QueryInterface(IID_PPV_ARGS(&ranking));
  std::vector<DxgiAdapter> adapters;
  for (UINT index = 0;; ++index) {
    ComPtr<IDXGIAdapter1> handle;
    const HRESULT result = ranking ? ranking->EnumAdapterByGpuPreference(index, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE,
                                                                         IID_PPV_ARGS(&handle))
                                   : factory.EnumAdapters1(index, &handle);
    if (result == DXGI_ERROR_NOT_FOUND) break;
    check_result(result, "listing DXGI's adapters");
    adapters.push_back(describe(handle));
  }

  ComPtr<IDXGIFactory4> with_warp;
  ComPtr<IDXGIAdapter1> warp;
  if (SUCCEEDED(factory.QueryInterface(IID_PPV_ARGS(&with_warp))) &&
      SUCCEEDED(with_warp->EnumWarpAdapter(IID_PPV_ARGS(&warp)))) {
    std::erase_if(adapters, [](const DxgiAdapter& adapter) { return adapter.warp; });
    adapters.insert(adapters.begin(), describe(warp));
  }
  std::ranges::stable_partition(adapters, [](const DxgiAdapter& adapter) { return !adapter.info.software; });
  return adapters;
}

bool under_wine() { return GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr; }

}  // namespace offstage::gpu
