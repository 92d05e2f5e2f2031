// Repairs compiled shaders for vkd3d 1.14, which is the runtime on Linux and under Wine 10.
#pragma once

#include <string>

namespace offstage::gpu {

// vkd3d's HLSL compiler writes `mov a.yzw, b.xyzw` wherever two vectors happen to lie in those components, and its
// runtime then copies x too, which silently changes some other value. This gives the DXBC with each such source as
// `b.yyzw`, which means the same. Code that has none comes back untouched.
std::string mend_bytecode(std::string dxbc);

}  // namespace offstage::gpu
