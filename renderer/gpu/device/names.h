// Names for debuggers such as PIX and RenderDoc, and for the debug layer's messages.
#pragma once

#include <string>
#include <string_view>

#include "renderer/d3d12.h"

namespace offstage::gpu {

// The name is ASCII.
inline void set_name(ID3D12Object& object, std::string_view name) {
  object.SetName(std::wstring(name.begin(), name.end()).c_str());
}

}  // namespace offstage::gpu
