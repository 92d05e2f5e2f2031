// A view is sorted and shaded a band of rows at a time, which bounds the memory and the time of each step.
//
// Shaders here have no atomics, so a sort needs a counter that only one thread touches. That is a cell: one bin's
// share of one block of 4x4 pixels. A bin has cells only within its outline.
#pragma once

#include <optional>
#include <vector>

#include "renderer/draw/pass_context.h"

namespace offstage::visibility {

// As sort.hlsl reads it. Blocks count from the band's corner.
struct BinCells {
  uint32_t first = 0;
  uint32_t corner = 0;  // x, and y in the upper half.
  uint32_t across = 0;
  uint32_t down = 0;
};

// As band.hlsli declares them.
struct BandConstants {
  glm::uvec4 area{0};
  uint32_t chunk_shift = 0;  // Cells are summed in chunks of a power of 2.
  uint32_t chunks = 0;
  uint32_t bins = 0;
  uint32_t bin = 0;
};

struct Band {
  gpu::Rect area;
  std::vector<BinCells> bins;  // And one more, whose first cell is their end.

  BandConstants constants(uint32_t bin = 0) const;
  uint32_t blocks() const;
  uint64_t cell_bytes() const;  // With each chunk's sum after them.
};

// How many rows a band of this view has at most. Where the scene lies makes no difference.
uint32_t most_rows(const passes::PassContext& context);

// `work` is as in split_pass.h. Nothing if so many bins overlap that their cells would cost more than they save.
std::optional<std::vector<Band>> cut_into_bands(const passes::PassContext& context, double work);

}  // namespace offstage::visibility
