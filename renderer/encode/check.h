// What every encoder asks of its input.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "common/error.h"
#include "renderer/encode/encode.h"

namespace offstage::encode {

template <typename Value>
void check(std::string_view format, const Pixels<Value>& pixels, std::initializer_list<uint32_t> channels,
           uint32_t max_side = kMaxSide) {
  if (pixels.width > max_side || pixels.height > max_side) {
    throw Error(Reason::kLimitExceeded, fmt::format("the picture is {}x{}; {} is limited to {} pixels a side",
                                                    pixels.width, pixels.height, format, max_side));
  }
  if (pixels.values.empty() || pixels.values.size() != std::size_t{pixels.width} * pixels.height * pixels.channels ||
      std::ranges::count(channels, pixels.channels) == 0) {
    throw Error(Reason::kInternal, fmt::format("{} cannot hold {} values as {}x{} pixels of {} channels", format,
                                               pixels.values.size(), pixels.width, pixels.height, pixels.channels));
  }
}

inline void check_quality(std::string_view format, int quality) {
  if (quality < 1 || quality > 100) {
    throw Error(Reason::kInvalidJob, fmt::format("the {} quality is {}; it must be from 1 to 100", format, quality));
  }
}

}  // namespace offstage::encode
