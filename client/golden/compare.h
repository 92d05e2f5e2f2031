// Whether two pictures are the same, within a tolerance.
#pragma once

#include <cstdint>
#include <string>

#include "client/golden/picture.h"

namespace offstage::golden {

// Stored goldens rely on these defaults: they belong to version 1 of NAME.check.json.
struct Tolerance {
  uint32_t channel = 2;           // A pixel fails when R, G, B or A differs by more than this, out of 255.
  double failing_share = 0.0001;  // The share of all pixels that may fail.
  // How wide or tall a group of touching failed pixels may be. A thin crack is a tiny share of a large picture, so only
  // this catches it.
  uint32_t streak = 8;
};

struct Comparison {
  bool passed = false;
  bool same_size = true;  // If not, the figures below are 0.
  uint32_t largest_difference = 0;
  uint64_t failing_pixels = 0;
  double failing_share = 0;
  uint32_t longest_streak = 0;
  std::string summary;  // One line: the figures beside their limits.
};

// The colour of a pixel that is wholly transparent in both pictures is not compared.
Comparison compare(const Picture& expected, const Picture& actual, const Tolerance& tolerance = {});

// Opaque: the expected picture in faint grey, failed pixels in red on yellow, and differences within the limit in
// blue. Both pictures must have one size.
Picture difference_picture(const Picture& expected, const Picture& actual, const Tolerance& tolerance = {});

}  // namespace offstage::golden
