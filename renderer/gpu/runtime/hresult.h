// Turns a failed HRESULT into an Error.
#pragma once

#include <string>
#include <string_view>

#include "common/error.h"
#include "renderer/d3d12.h"

namespace offstage::gpu {

// The device itself could not allocate, as opposed to anything else that gives kOutOfMemory.
struct OutOfGpuMemory : Error {
  explicit OutOfGpuMemory(const std::string& message) : Error(Reason::kOutOfMemory, message) {}
};

// Throws OutOfGpuMemory, kDeviceLost or kInternal, naming the operation and, if given, the object.
void check_result(HRESULT result, std::string_view operation, std::string_view object = {});

}  // namespace offstage::gpu
