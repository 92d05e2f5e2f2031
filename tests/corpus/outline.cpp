#include "tests/corpus/outline.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

namespace offstage::test {
namespace {

// In levels of 255: what dithering and rounding leave in a smooth part of a picture.
constexpr int kNoise = 3;
constexpr std::ptrdiff_t kBorder = 2;

// Calls `visit` with the index of each pixel that is not at the border.
template <typename Visit>
void for_each_pixel(const scene::Image& picture, Visit visit) {
  const std::ptrdiff_t width = picture.width;
  const std::ptrdiff_t height = picture.height;
  for (std::ptrdiff_t y = kBorder; y < height - kBorder; ++y) {
    for (std::ptrdiff_t x = kBorder; x < width - kBorder; ++x) visit((y * width) + x);
  }
}

template <typename Test>
bool anywhere_around(std::ptrdiff_t pixel, std::ptrdiff_t width, Test test) {
  for (std::ptrdiff_t row = pixel - width; row <= pixel + width; row += width) {
    if (test(row - 1) || test(row) || test(row + 1)) return true;
  }
  return false;
}

// By the second derivative, which a blur keeps small.
bool is_sharp(const scene::Image& picture, std::ptrdiff_t pixel) {
  const uint8_t* here = picture.rgba.data() + (4 * pixel);
  for (const std::ptrdiff_t step : {std::ptrdiff_t{4}, std::ptrdiff_t{4} * picture.width}) {
    for (std::ptrdiff_t c = 0; c < 3; ++c) {
      if (std::abs(here[c - step] + here[c + step] - (2 * here[c])) > kNoise) return true;
    }
  }
  return false;
}

}  // namespace

double share_on_edges(Silhouette silhouette, const scene::Image& picture) {
  const uint32_t* ids = silhouette.data();
  const std::ptrdiff_t width = picture.width;
  int outline = 0;
  int on_edges = 0;
  for_each_pixel(picture, [&](std::ptrdiff_t pixel) {
    if (ids[pixel] == 0 || !anywhere_around(pixel, width, [&](std::ptrdiff_t i) { return ids[i] == 0; })) return;
    ++outline;
    if (anywhere_around(pixel, width, [&](std::ptrdiff_t i) { return is_sharp(picture, i); })) ++on_edges;
  });
  return static_cast<double>(on_edges) / std::max(outline, 1);
}

int Backdrop::add(Silhouette silhouette, const scene::Image& picture) {
  rgba_.resize(picture.rgba.size());
  const uint32_t* ids = silhouette.data();
  int differing = 0;
  for_each_pixel(picture, [&](std::ptrdiff_t pixel) {
    if (anywhere_around(pixel, picture.width, [&](std::ptrdiff_t i) { return ids[i] != 0; })) return;
    const uint8_t* now = picture.rgba.data() + (4 * pixel);
    uint8_t* before = rgba_.data() + (4 * pixel);
    if (before[3] == 0) std::copy_n(now, 4, before);
    if (!std::equal(now, now + 3, before, [](int a, int b) { return std::abs(a - b) <= kNoise; })) ++differing;
  });
  return differing;
}

}  // namespace offstage::test
