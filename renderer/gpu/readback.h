// Brings a texture back to main memory, through a buffer that is kept for the next one.
#pragma once

#include <optional>
#include <vector>

#include "renderer/gpu/command_list.h"

namespace offstage::gpu {

class Readback {
 public:
  // The texture is in COPY_SOURCE.
  void record(CommandList& list, const Texture& texture);

  // The rows without their padding. Wait for the list first.
  template <typename Channel>
  std::vector<Channel> read() const {
    const Channel* row = static_cast<const Channel*>(mapped());
    const std::size_t width = rows_.row_bytes / sizeof(Channel);
    const std::size_t pitch = rows_.pitch / sizeof(Channel);
    std::vector<Channel> pixels;
    pixels.reserve(width * rows_.height);
    for (uint32_t y = 0; y < rows_.height; ++y, row += pitch) pixels.insert(pixels.end(), row, row + width);
    return pixels;
  }

 private:
  const void* mapped() const;

  Device* device_ = nullptr;
  std::unique_ptr<Buffer> buffer_;
  Footprint rows_;
};

}  // namespace offstage::gpu
