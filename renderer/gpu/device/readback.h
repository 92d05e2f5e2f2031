// Brings a texture back to main memory, through a buffer that is kept for the next one.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "renderer/gpu/device/command_list.h"

namespace offstage::gpu {

class Readback {
 public:
  // The texture is in COPY_SOURCE. With an area, only that is copied.
  void record(CommandList& list, const Texture& texture, const std::optional<Rect>& area = std::nullopt);
  // The same through somebody else's buffer, which has room for the whole texture at `offset`.
  void record(CommandList& list, const Texture& texture, const Rect& area, const std::shared_ptr<const Buffer>& buffer,
              uint64_t offset);

  // The whole texture's rows without their padding, and `outside` over and over around the area. Wait for the list.
  template <typename Channel>
  std::vector<Channel> read(const std::array<Channel, 4>& outside = {}) const {
    const std::size_t width = whole_.row_bytes / sizeof(Channel);
    const std::size_t left = width / whole_.width * area_.x;
    const std::size_t copied = rows_.row_bytes / sizeof(Channel);
    const std::size_t pitch = rows_.pitch / sizeof(Channel);
    std::vector<Channel> blank(width);
    for (std::size_t i = 0; i < width; ++i) blank[i] = outside[i % outside.size()];

    std::vector<Channel> pixels;
    pixels.reserve(width * whole_.height);
    const auto append = [&](const Channel* from, std::size_t count) {
      pixels.insert(pixels.end(), from, from + count);
    };
    const std::shared_ptr<const std::byte> bytes = mapped();
    const auto* row = reinterpret_cast<const Channel*>(bytes.get());
    for (uint32_t y = 0; y < whole_.height; ++y) {
      if (y < area_.y || y >= area_.y + area_.height) {
        append(blank.data(), width);
        continue;
      }
      append(blank.data(), left);
      append(row, copied);
      append(blank.data(), width - left - copied);
      row += pitch;
    }
    return pixels;
  }

 private:
  std::shared_ptr<const std::byte> mapped() const;

  Device* device_ = nullptr;
  std::shared_ptr<const Buffer> own_;
  std::shared_ptr<const Buffer> buffer_;
  uint64_t offset_ = 0;
  Rect area_;
  Footprint whole_;
  Footprint rows_;  // Of the area.
};

}  // namespace offstage::gpu
