// Turns a failed HRESULT into an Error.
#pragma once

#include <string_view>

#include "renderer/d3d12.h"

namespace offstage::gpu {

// Throws kOutOfMemory, kDeviceLost or kInternal, naming the operation and, if given, the object.
void check_result(HRESULT result, std::string_view operation, std::string_view object = {});

}  // namespace offstage::gpu
