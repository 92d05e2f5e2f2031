// How frames are presented. It includes no Direct3D header.
#pragma once

#include <cstdint>
#include <optional>

namespace offstage::present {

enum class SwapEffect : uint8_t { kFlipDiscard, kFlipSequential };

struct PresentOptions {
  uint32_t buffers = 3;
  SwapEffect effect = SwapEffect::kFlipDiscard;
  std::optional<uint32_t> frames_in_flight;  // By default one less than the buffers.
  bool tearing = false;                      // Otherwise vsync.
};

}  // namespace offstage::present
