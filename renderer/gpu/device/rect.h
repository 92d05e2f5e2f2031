// Whole pixels, from the top left.
#pragma once

#include <cstdint>

#include "renderer/d3d12.h"

namespace offstage::gpu {

struct Rect {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;

  D3D12_RECT native() const {
    return {static_cast<LONG>(x), static_cast<LONG>(y), static_cast<LONG>(x + width), static_cast<LONG>(y + height)};
  }
  bool operator==(const Rect&) const = default;
};

}  // namespace offstage::gpu
