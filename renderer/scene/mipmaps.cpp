#include "renderer/scene/mipmaps.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace offstage::scene {
namespace {

// Between 8-bit codes and 16-bit linear values.
struct Coding {
  std::array<uint16_t, 256> decode{};
  std::array<uint8_t, 65536> encode{};

  explicit Coding(bool srgb) {
    const auto linear = [srgb](double code) {
      const double value = code / 255;
      if (!srgb) return 65535 * value;
      return 65535 * (value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4));
    };
    std::size_t value = 0;
    for (int code = 0; code < 256; ++code) {
      decode[code] = static_cast<uint16_t>(std::lround(linear(code)));
      const double end = std::min(linear(code + 0.5), 65536.0);
      for (; static_cast<double>(value) < end; ++value) encode[value] = static_cast<uint8_t>(code);
    }
  }
};

// The source texels under one result texel along an axis: two of an even size, and parts of three of an odd one.
struct Taps {
  std::array<uint32_t, 3> index{};
  std::array<float, 3> weight{};
};

Taps taps(uint32_t i, uint32_t size) {
  if (size == 1) return {.weight = {1, 0, 0}};
  if (size % 2 == 0) return {{2 * i, 2 * i + 1, 0}, {0.5F, 0.5F, 0}};
  const auto share = [size](uint32_t parts) { return static_cast<float>(parts) / static_cast<float>(size); };
  return {{2 * i, 2 * i + 1, 2 * i + 2}, {share(size / 2 - i), share(size / 2), share(i + 1)}};
}

using Codings = std::array<const Coding*, 4>;

void halve_even(const Image& image, const Codings& codings, Image& result) {
  const std::size_t pitch = std::size_t{image.width} * 4;
  const Coding& color = *codings[0];
  uint8_t* out = result.rgba.data();
  for (uint32_t y = 0; y < result.height; ++y) {
    const uint8_t* top = &image.rgba[2 * pitch * y];
    const uint8_t* bottom = top + pitch;
    for (uint32_t x = 0; x < result.width; ++x, top += 8, bottom += 8, out += 4) {
      const auto mean = [&](int c) {
        return color.encode[(color.decode[top[c]] + color.decode[top[c + 4]] + color.decode[bottom[c]] +
                             color.decode[bottom[c + 4]]) /
                            4];
      };
      const std::array texel{mean(0), mean(1), mean(2),
                             static_cast<uint8_t>((top[3] + top[7] + bottom[3] + bottom[7] + 2) / 4)};
      std::ranges::copy(texel, out);
    }
  }
}

void halve_any(const Image& image, const Codings& codings, Image& result) {
  uint8_t* out = result.rgba.data();
  for (uint32_t y = 0; y < result.height; ++y) {
    const Taps rows = taps(y, image.height);
    for (uint32_t x = 0; x < result.width; ++x) {
      const Taps columns = taps(x, image.width);
      std::array<float, 4> sum{};
      for (int tap = 0; tap < 9; ++tap) {
        const float weight = rows.weight[tap / 3] * columns.weight[tap % 3];
        const uint8_t* texel =
            &image.rgba[(std::size_t{rows.index[tap / 3]} * image.width + columns.index[tap % 3]) * 4];
        for (int c = 0; c < 4; ++c) sum[c] += weight * static_cast<float>(codings[c]->decode[texel[c]]);
      }
      for (int c = 0; c < 4; ++c) *out++ = codings[c]->encode[static_cast<uint16_t>(std::min(sum[c], 65535.0F))];
    }
  }
}

}  // namespace

Image halve(const Image& image, bool srgb) {
  static const Coding kLinear(false);
  static const Coding kSrgb(true);
  const Coding* color = srgb ? &kSrgb : &kLinear;
  const Codings codings{color, color, color, &kLinear};

  Image result{.width = std::max(image.width / 2, 1U), .height = std::max(image.height / 2, 1U)};
  result.rgba.resize(std::size_t{result.width} * result.height * 4);
  (image.width % 2 == 0 && image.height % 2 == 0 ? halve_even : halve_any)(image, codings, result);
  return result;
}

bool cut_out(Image& image, uint8_t cutoff) {
  std::size_t holes = 0;
  for (auto texel = image.rgba.begin(); texel != image.rgba.end(); texel += 4) {
    if (texel[3] >= cutoff) {
      texel[3] = 255;
    } else {
      std::fill_n(texel, 4, uint8_t{0});
      ++holes;
    }
  }
  return holes > 0 && 4 * holes < image.rgba.size();
}

}  // namespace offstage::scene
