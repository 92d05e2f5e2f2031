// What the scene takes from the environment's light at each place in the picture, and gives back. Rays find it, so
// what is out of sight counts too.
#pragma once

#include "renderer/passes/lighting.h"

namespace offstage::passes {

enum class Receivers : uint8_t { kOpaque = 1, kTranslucent = 2 };  // As the flags of traverse.hlsli.

// For the nearest surface of that kind, on the compute queue.
Occlusion add_occlusion(const PassContext& whole, Receivers receivers);

}  // namespace offstage::passes
