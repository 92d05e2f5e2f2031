#include "renderer/gpu/runtime/hresult.h"

#include <fmt/format.h>

#include "common/error.h"

namespace offstage::gpu {

void check_result(HRESULT result, std::string_view operation, std::string_view object) {
  if (SUCCEEDED(result)) return;
  const std::string what = object.empty() ? std::string(operation) : fmt::format("{} for \"{}\"", operation, object);
  const auto code = static_cast<uint32_t>(result);
  if (result == E_OUTOFMEMORY) throw OutOfGpuMemory(what + " ran out of GPU memory");
  if (result == DXGI_ERROR_DEVICE_REMOVED || result == DXGI_ERROR_DEVICE_RESET || result == DXGI_ERROR_DEVICE_HUNG) {
    throw Error(Reason::kDeviceLost, fmt::format("{} found the device lost ({:#010x})", what, code));
  }
  throw Error(Reason::kInternal, fmt::format("{} failed with HRESULT {:#010x}", what, code));
}

}  // namespace offstage::gpu
