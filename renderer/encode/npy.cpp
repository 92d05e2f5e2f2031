// NumPy's .npy format, version 1.0.
#include <bit>

#include "renderer/encode/check.h"
#include "renderer/encode/encode.h"

namespace offstage::encode {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename Value>
std::string write(const Pixels<Value>& pixels, std::string_view type) {
  check("NumPy", pixels, {1, 2, 3, 4});
  // The magic string, the version, and the length of a header that starts the data at byte 128.
  constexpr std::string_view kPreamble("\x93NUMPY\1\0\x76\0", 10);
  const std::string description =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {}{}), }}", type, pixels.height, pixels.width,
                  pixels.channels == 1 ? "" : fmt::format(", {}", pixels.channels));
  std::string bytes(kPreamble);
  bytes += fmt::format("{:<117}\n", description);
  bytes.append(reinterpret_cast<const char*>(pixels.values.data()), pixels.values.size_bytes());
  return bytes;
}

}  // namespace

std::string npy(const Pixels<uint8_t>& pixels) { return write(pixels, "|u1"); }
std::string npy(const Pixels<float>& pixels) { return write(pixels, "<f4"); }
std::string npy(const Pixels<uint32_t>& pixels) { return write(pixels, "<u4"); }

}  // namespace offstage::encode
