// The present queue's one pass. It is a draw, because a copy cannot stretch, rotate or convert.
#pragma once

#include "renderer/gpu/device/command_list.h"
#include "renderer/present/geometry.h"

namespace offstage::present {

// Takes the picture from COMMON and the buffer from PRESENT, and leaves them so.
void record_show_pass(gpu::CommandList& list, const gpu::Texture& picture, Rotation rotation,
                      const gpu::Texture& back_buffer);

}  // namespace offstage::present
