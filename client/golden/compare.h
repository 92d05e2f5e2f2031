// Whether two pictures are the same, within a tolerance.
#pragma once

#include <cstdint>
#include <string>

#include "client/golden/samples.h"

namespace offstage::golden {

// Stored goldens rely on these defaults: they belong to version 1 of NAME.check.json.
struct Tolerance {
  // A pixel of levels or whole numbers fails when a channel differs by more than this: out of 255, or 65535.
  uint32_t channel = 2;
  double failing_share = 0.0001;  // The share of all pixels that may fail.
  // How wide or tall a group of touching failed pixels may be. A thin crack is a tiny share of a large picture, so only
  // this catches it.
  uint32_t streak = 8;
  // In place of `channel` for floating-point numbers: a share of the largest that the pixel has in either picture.
  double relative = 0.001;
};

struct Comparison {
  bool passed = false;
  bool same_size = true;          // And numbers of the same kind. If not, the figures below are 0.
  double largest_difference = 0;  // In the units of the limit.
  uint64_t failing_pixels = 0;
  double failing_share = 0;
  uint32_t longest_streak = 0;
  std::string summary;  // One line: the figures beside their limits.
};

// The colour of a pixel that is wholly transparent in both pictures is not compared. Against 16-bit levels,
// 8-bit ones are scaled up.
Comparison compare(const Samples& expected, const Samples& actual, const Tolerance& tolerance = {});
Comparison compare(const Picture& expected, const Picture& actual, const Tolerance& tolerance = {});

// Opaque: the expected picture in faint grey, failed pixels in red on yellow, and differences within the limit in
// blue. Both pictures must have one size.
Picture difference_picture(const Samples& expected, const Samples& actual, const Tolerance& tolerance = {});
Picture difference_picture(const Picture& expected, const Picture& actual, const Tolerance& tolerance = {});

}  // namespace offstage::golden
