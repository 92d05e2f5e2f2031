// NumPy's .npy format, version 1.0.
#include <fmt/ranges.h>

#include <array>
#include <bit>

#include "renderer/encode/check.h"
#include "renderer/encode/encode.h"

namespace offstage::encode {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename Value>
std::string write(const Pixels<Value>& pixels) {
  check("NumPy", pixels, {1, 2, 3, 4});
  const std::array<uint64_t, 3> shape{pixels.height, pixels.width, pixels.channels};
  std::string bytes = npy_header(kNpyType<Value>, std::span(shape).first(pixels.channels == 1 ? 2 : 3));
  bytes.append(reinterpret_cast<const char*>(pixels.values.data()), pixels.values.size_bytes());
  return bytes;
}

}  // namespace

std::string npy_header(std::string_view type, std::span<const uint64_t> shape) {
  // The magic string, the version, and the length of a header that starts the data at byte 128.
  constexpr std::string_view kPreamble("\x93NUMPY\1\0\x76\0", 10);
  const std::string description =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, fmt::join(shape, ", "));
  return fmt::format("{}{:<117}\n", kPreamble, description);
}

std::string npy(const Pixels<uint8_t>& pixels) { return write(pixels); }
std::string npy(const Pixels<float>& pixels) { return write(pixels); }
std::string npy(const Pixels<uint32_t>& pixels) { return write(pixels); }

}  // namespace offstage::encode
