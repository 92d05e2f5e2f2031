// Exposed RGBA with straight alpha, before bloom, tone map and background.
#include "renderer/outputs/table.h"

namespace offstage::outputs {
namespace {

void straighten(std::span<float> rgba) {
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    const float alpha = rgba[i + 3];
    for (std::size_t c = 0; c < 3; ++c) rgba[i + c] = alpha > 0 ? rgba[i + c] / alpha : 0;
  }
}

}  // namespace

const Kind kLinearColor{.channels = 4, .finish = straighten};

}  // namespace offstage::outputs
