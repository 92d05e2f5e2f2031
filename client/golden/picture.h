// Eight-bit RGBA pictures, and their files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

namespace offstage::golden {

// Straight alpha. Rows run top to bottom, with no padding.
struct Picture {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint8_t> rgba;
};

inline constexpr uint32_t kMaxSide = 16384;

// What every decoder throws. The second throws kLimitExceeded for a side above kMaxSide.
Error unreadable_picture(std::string_view name, std::string_view cause);
void require_size(std::string_view name, uint32_t width, uint32_t height);

// Reads a PNG of any colour type (16 bits are cut to 8), a JPEG or a still WebP. The name is for messages.
Picture decode_picture(std::string_view name, std::string_view bytes);

// Slow and small, for files that are kept under version control.
std::string encode_png(const Picture& picture);

}  // namespace offstage::golden
