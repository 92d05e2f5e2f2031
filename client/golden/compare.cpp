#include "client/golden/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace offstage::golden {
namespace {

constexpr uint32_t kTiles = 48;  // Along the longer side of a difference picture.

using Type = Samples::Type;

bool has_levels(const Samples& samples) { return samples.type == Type::kLevels8 || samples.type == Type::kLevels16; }

double limit_for(const Samples& samples, const Tolerance& tolerance) {
  return samples.type == Type::kReal ? tolerance.relative : tolerance.channel;
}

double real_difference(const Samples& expected, const Samples& actual, std::size_t pixel) {
  double difference = 0;
  double size = 0;
  for (uint32_t channel = 0; channel < expected.channels; ++channel) {
    const double a = expected.at(pixel, channel);
    const double b = actual.at(pixel, channel);
    if (!std::isfinite(a) || !std::isfinite(b)) {
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      return std::numeric_limits<double>::infinity();
    }
    difference = std::max(difference, std::abs(a - b));
    size = std::max({size, std::abs(a), std::abs(b)});
  }
  return difference > 0 ? difference / size : 0;
}

double pixel_difference(const Samples& expected, const Samples& actual, std::size_t pixel) {
  if (expected.type == Type::kReal) return real_difference(expected, actual, pixel);
  if (has_levels(expected) && expected.channels == 4 && expected.at(pixel, 3) == 0 && actual.at(pixel, 3) == 0)
    return 0;
  constexpr double kLevels16PerLevel8 = 257;
  const auto scale = [](const Samples& own, const Samples& other) {
    return own.type == Type::kLevels8 && other.type == Type::kLevels16 ? kLevels16PerLevel8 : 1;
  };
  double difference = 0;
  for (uint32_t channel = 0; channel < expected.channels; ++channel) {
    difference = std::max(difference, std::abs((expected.at(pixel, channel) * scale(expected, actual)) -
                                               (actual.at(pixel, channel) * scale(actual, expected))));
  }
  return difference;
}

// Why the two cannot be compared pixel by pixel. Empty if they can.
std::string mismatch(const Samples& expected, const Samples& actual) {
  if (expected.width != actual.width || expected.height != actual.height) {
    return fmt::format("the size is {}x{}, but {}x{} was expected", actual.width, actual.height, expected.width,
                       expected.height);
  }
  const auto pixel = [](const Samples& samples) {
    const char* numbers = samples.type == Type::kReal ? "floating-point" : "whole";
    return fmt::format("{} x {} numbers", samples.channels, has_levels(samples) ? "8- or 16-bit" : numbers);
  };
  if (pixel(expected) == pixel(actual)) return "";
  return fmt::format("a pixel has {}, but {} were expected", pixel(actual), pixel(expected));
}

std::string figure(double value) {
  return value == std::floor(value) ? fmt::format("{}", value) : fmt::format("{:.3g}", value);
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
std::string summarise(const Comparison& result, const Tolerance& tolerance, const std::string& limit,
                      const std::string& place) {
  if (result.largest_difference == 0) return "identical";
  if (result.failing_pixels == 0) {
    return fmt::format("largest difference {} (limit {})", figure(result.largest_difference), limit);
  }
  return fmt::format(
      "{} {} by more than {}: {:.3g}% (limit {:.3g}%), longest streak {} (limit {}) from {}, largest difference {}",
      result.failing_pixels, result.failing_pixels == 1 ? "pixel differs" : "pixels differ", limit,
      result.failing_share * 100, tolerance.failing_share * 100, result.longest_streak, tolerance.streak, place,
      figure(result.largest_difference));
}

}  // namespace

Comparison compare(const Picture& expected, const Picture& actual, const Tolerance& tolerance) {
  return compare(samples_of(expected), samples_of(actual), tolerance);
}

Comparison compare(const Samples& expected, const Samples& actual, const Tolerance& tolerance) {
  if (std::string why = mismatch(expected, actual); !why.empty())
    return {.same_size = false, .summary = std::move(why)};
  Comparison result;
  const double limit = limit_for(expected, tolerance);
  const std::size_t pixels = expected.pixels();
  std::vector<bool> failed(pixels);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    const double difference = pixel_difference(expected, actual, pixel);
    result.largest_difference = std::max(result.largest_difference, difference);
    if (difference <= limit) continue;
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
  result.summary = summarise(result, tolerance,
                             fmt::format("{}{}", limit, expected.type == Type::kReal ? " of the value" : ""), place);
  return result;
}

Picture difference_picture(const Picture& expected, const Picture& actual, const Tolerance& tolerance) {
  return difference_picture(samples_of(expected), samples_of(actual), tolerance);
}

Picture difference_picture(const Samples& expected, const Samples& actual, const Tolerance& tolerance) {
  Picture picture = picture_of(expected, expected);
  const double limit = limit_for(expected, tolerance);
  const std::size_t pixels = expected.pixels();
  // A thin crack vanishes when a large picture is shown small, so the tiles that hold failed pixels are tinted.
  const uint32_t side = 1 + (std::max(expected.width, expected.height) / kTiles);
  const auto tile_of = [&](std::size_t pixel) {
    return (pixel / expected.width / side * kTiles) + (pixel % expected.width / side);
  };
  std::vector<bool> tinted(kTiles * kTiles);
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    if (pixel_difference(expected, actual, pixel) > limit) tinted[tile_of(pixel)] = true;
  }
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    uint8_t* out = &picture.rgba[pixel * 4];
    const double difference = pixel_difference(expected, actual, pixel);
    const auto grey = static_cast<uint8_t>(255 - (275 - (out[0] + out[1] + out[2]) / 3) * out[3] / (255 * 4));
    std::fill_n(out, 4, uint8_t{255});
    if (difference > limit) {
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
