// Where each id shows in a frame.
#pragma once

#include <cstdint>
#include <vector>

#include "renderer/encode/encode.h"

namespace offstage::encode {

struct IdRegion {
  uint32_t id = 0;
  uint64_t pixels = 0;
  uint32_t x = 0;  // The smallest box around them, as COCO gives it.
  uint32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;

  bool operator==(const IdRegion&) const = default;
};

// Every id but 0 that appears, in rising order.
std::vector<IdRegion> id_regions(const Pixels<uint32_t>& ids);

}  // namespace offstage::encode
