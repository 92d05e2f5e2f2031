// Lists each distinct triangle in each pixel of a band, bin by bin, so that every thread that shades has work to do.
#pragma once

#include "renderer/visibility/bands.h"

namespace offstage::visibility {

// Every band of a view uses the same. band.hlsli says what they hold.
struct Buffers {
  gpu::BufferId cells = 0;
  gpu::BufferId starts = 0;
  gpu::BufferId coverage = 0;
  gpu::BufferId items = 0;
  gpu::BufferId colors = 0;
};

Buffers create_buffers(const passes::PassContext& context, const std::vector<Band>& bands);

// Fills all but the colours.
void add_sort(const passes::PassContext& context, gpu::TextureId target, const Buffers& buffers, const Band& band);

// Three numbers for a dispatch with a thread for each of a bin's items.
gpu::BufferRange groups_of(const gpu::BufferRange& starts, uint32_t bin);

}  // namespace offstage::visibility
