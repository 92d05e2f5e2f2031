// Lists each distinct triangle in each pixel of a band, bin by bin, so that every thread that shades has work to do.
#pragma once

#include <optional>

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

// What the rasteriser wrote, as ids.hlsli has it.
struct Targets {
  gpu::TextureId ids = 0;
  std::optional<gpu::TextureId> depth;  // Only if the ids were not cleared, and are garbage where this is 0.
};

// The format for the ids of a view's bins, and the macro that says so.
DXGI_FORMAT id_format(const passes::DrawList& draws);
void flag_ids(gpu::Variant& variant, DXGI_FORMAT format);

// Fills all but the colours.
void add_sort(const passes::PassContext& context, const Targets& targets, const Buffers& buffers, const Band& band);

// Three numbers for a dispatch with a thread for each of a bin's items.
gpu::BufferRange groups_of(const gpu::BufferRange& starts, uint32_t bin);

}  // namespace offstage::visibility
