#include "client/golden/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace offstage::golden {
namespace {

constexpr uint32_t kTiles = 48;  // Along the longer side of a difference picture.

uint32_t pixel_difference(const Picture& expected, const Picture& actual, std::size_t pixel) {
  const uint8_t* a = &expected.rgba[pixel * 4];
  const uint8_t* b = &actual.rgba[pixel * 4];
  if (a[3] == 0 && b[3] == 0) return 0;
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2]), std::abs(a[3] - b[3])});
}

// Clears the group of failed pixels that touch `start`, corners included, and returns the longer side of its box.
uint32_t take_streak(std::vector<bool>& failed, uint32_t width, uint32_t height, std::size_t start) {
  uint32_t left = width, right = 0, top = height, bottom = 0;
  std::vector<std::size_t> open{start};
  failed[start] = false;
  while (!open.empty()) {
    const auto x = static_cast<uint32_t>(open.back() % width);
    const auto y = static_cast<uint32_t>(open.back() / width);
    open.pop_back();
    left = std::min(left, x);
    right = std::max(right, x);
    top = std::min(top, y);
    bottom = std::max(bottom, y);
    for (uint32_t row = std::max(y, 1U) - 1; row < std::min(y + 2, height); ++row) {
      for (uint32_t column = std::max(x, 1U) - 1; column < std::min(x + 2, width); ++column) {
        const std::size_t neighbour = std::size_t{row} * width + column;
        if (!failed[neighbour]) continue;
        failed[neighbour] = false;
        open.push_back(neighbour);
      }
    }
  }
  return std::max(right - left, bottom - top) + 1;
}

// `place` is where the longest streak starts.
std::string summarise(const Comparison& result, const Tolerance& tolerance, const std::string& place) {
  if (result.largest_difference == 0) return "identical";
  if (result.failing_pixels == 0) {
    return fmt::format("largest difference {} (limit {})", result.largest_difference, tolerance.channel);
  }
  return fmt::format(
      "{} {} by more than {}: {:.3g}% (limit {:.3g}%), longest streak {} (limit {}) from {}, largest difference {}",
      result.failing_pixels, result.failing_pixels == 1 ? "pixel differs" : "pixels differ", tolerance.channel,
      result.failing_share * 100, tolerance.failing_share * 100, result.longest_streak, tolerance.streak, place,
      result.largest_difference);
}

}  // namespace

Comparison compare(const Picture& expected, const Picture& actual, const Tolerance& tolerance) {
  if (expected.width != actual.width || expected.height != actual.height) {
    return {.same_size = false,
            .summary = fmt::format("the size is {}x{}, but {}x{} was expected", actual.width, actual.height,
                                   expected.width, expected.height)};
  }
  Comparison result;
  const std::size_t pixels = std::size_t{expected.width} * expected.height;
  std::vector<bool> failed(pixels);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    const uint32_t difference = pixel_difference(expected, actual, pixel);
    result.largest_difference = std::max(result.largest_difference, difference);
    if (difference <= tolerance.channel) continue;
    failed[pixel] = true;
    ++result.failing_pixels;
  }
  std::string place;
  if (result.failing_pixels > 0) {
    result.failing_share = static_cast<double>(result.failing_pixels) / static_cast<double>(pixels);
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
      if (!failed[pixel]) continue;
      const uint32_t streak = take_streak(failed, actual.width, actual.height, pixel);
      if (streak <= result.longest_streak) continue;
      result.longest_streak = streak;
      place = fmt::format("x {}, y {}", pixel % actual.width, pixel / actual.width);
    }
  }
  result.passed = result.failing_share <= tolerance.failing_share && result.longest_streak <= tolerance.streak;
  result.summary = summarise(result, tolerance, place);
  return result;
}

Picture difference_picture(const Picture& expected, const Picture& actual, const Tolerance& tolerance) {
  Picture picture{expected.width, expected.height, std::vector<uint8_t>(expected.rgba.size(), 255)};
  const std::size_t pixels = expected.rgba.size() / 4;
  // A thin crack vanishes when a large picture is shown small, so the tiles that hold failed pixels are tinted.
  const uint32_t side = 1 + (std::max(expected.width, expected.height) / kTiles);
  const auto tile_of = [&](std::size_t pixel) {
    return (pixel / expected.width / side * kTiles) + (pixel % expected.width / side);
  };
  std::vector<bool> tinted(kTiles * kTiles);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    if (pixel_difference(expected, actual, pixel) > tolerance.channel) tinted[tile_of(pixel)] = true;
  }
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    const uint8_t* in = &expected.rgba[pixel * 4];
    uint8_t* out = &picture.rgba[pixel * 4];
    const uint32_t difference = pixel_difference(expected, actual, pixel);
    const auto grey = static_cast<uint8_t>(255 - (275 - (in[0] + in[1] + in[2]) / 3) * in[3] / (255 * 4));
    if (difference > tolerance.channel) {
      out[1] = out[2] = 0;
    } else if (difference > 0) {
      out[0] = 130;
      out[1] = 180;
    } else if (tinted[tile_of(pixel)]) {
      out[1] = 220;
      out[2] = 60;
    } else {
      out[0] = out[1] = out[2] = grey;
    }
  }
  return picture;
}

}  // namespace offstage::golden
