// A frame's arrays as the bytes of a file. Any number of threads may encode at once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace offstage::encode {

// Rows run top to bottom, with no padding.
template <typename Value>
struct Pixels {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t channels = 0;
  std::span<const Value> values;
};

// Each function throws kLimitExceeded for a picture with a longer side than its format's limit.
inline constexpr uint32_t kMaxSide = 16384;
inline constexpr uint32_t kMaxWebpSide = 16383;

// Eight-bit sRGB, with 3 or 4 channels and straight alpha. Quality runs from 1 to 100.
std::string png(const Pixels<uint8_t>& pixels);
std::string jpeg(const Pixels<uint8_t>& pixels, int quality);    // What is transparent is laid over white.
std::string webp(const Pixels<uint8_t>& pixels, int quality);    // Lossless at 100.
std::vector<uint8_t> over_white(std::span<const uint8_t> rgba);  // As RGB.

std::string grey_png(const Pixels<uint8_t>& pixels);

// NumPy arrays of shape (height, width), or (height, width, channels) with more than one.
std::string npy(const Pixels<uint8_t>& pixels);
std::string npy(const Pixels<float>& pixels);
std::string npy(const Pixels<uint32_t>& pixels);

// The start of such a file, for any shape. `type` is NumPy's, such as "<f4".
std::string npy_header(std::string_view type, std::span<const uint64_t> shape);

template <typename Value>
inline constexpr std::string_view kNpyType = sizeof(Value) == 1          ? "|u1"
                                             : std::is_integral_v<Value> ? "<u4"
                                                                         : "<f4";

// Lossless OpenEXR. One float channel is named Z, and two or three R, G and B. Four are colour with straight alpha, and
// are stored premultiplied, as the format defines. One integer channel is named id.
std::string exr(const Pixels<float>& pixels);
std::string exr(const Pixels<uint32_t>& pixels);

struct Png16 {
  std::string bytes;
  uint64_t overflowed = 0;  // Pixels above 65535, which were written as 0.
};

// Sixteen-bit grey. Depth is stored as round(metres * units_per_metre), and as 1 where a hit would round to 0.
Png16 depth_png(const Pixels<float>& depth, double units_per_metre);
Png16 id_png(const Pixels<uint32_t>& ids);

// Eight-bit RGBA, not marked as sRGB: (normal + 1) / 2, with all four 0 where nothing is hit.
std::string normal_png(const Pixels<float>& normals);

}  // namespace offstage::encode
