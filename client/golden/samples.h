// A picture's numbers at their full precision, from any file that Offstage writes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "client/golden/picture.h"

namespace offstage::golden {

// Rows run top to bottom, with no padding.
struct Samples {
  enum class Type : uint8_t { kLevels8, kLevels16, kWhole, kReal };  // The last two have 32 bits.

  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t channels = 0;
  Type type = Type::kLevels8;
  std::string bytes;

  std::size_t pixels() const { return std::size_t{width} * height; }
  double at(std::size_t pixel, uint32_t channel) const;
};

Samples samples_of(const Picture& picture);

// Reads what decode_picture() does, with all 16 bits of a PNG, and NumPy and OpenEXR files. The name is for messages.
Samples decode_samples(std::string_view name, std::string_view bytes);

// For people to look at. Numbers that are not levels are stretched over the range that `like` has.
Picture picture_of(const Samples& samples, const Samples& like);

}  // namespace offstage::golden
