// Lists the marked pixels of a band of rows. lavapipe runs every branch of a shader, so a heavy one must be given only
// the pixels that need it.
#pragma once

#include "renderer/draw/pass_context.h"

namespace offstage::layers {

struct PixelList {
  gpu::BufferId counts = 0;
  gpu::BufferId pixels = 0;  // x, and y in the upper half.
  gpu::BufferId groups = 0;  // To dispatch, and then the number of pixels.
};

PixelList create_pixel_list(const passes::PassContext& context, uint32_t most_rows);

// Of those where `marks` is not 0. The groups have `threads` for each.
void add_pixel_list(const passes::PassContext& context, const PixelList& list, gpu::TextureId marks,
                    const gpu::Rect& band, uint32_t threads);

}  // namespace offstage::layers
