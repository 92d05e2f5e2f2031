#include "renderer/gpu/device/readback.h"

#include <algorithm>

namespace offstage::gpu {

void Readback::record(CommandList& list, const Texture& texture, const std::optional<Rect>& area) {
  constexpr uint64_t kKeptBytes = 64 << 20;  // One huge frame does not keep its memory for ever.
  // Room for any area, since that changes from frame to frame.
  const Footprint whole = footprint(texture.desc());
  if (!own_ || own_->size() < whole.size() || own_->size() > std::max(whole.size(), kKeptBytes)) {
    own_ = buffer_ = nullptr;
    own_ = std::make_shared<Buffer>(list.device(), "readback", whole.size(), D3D12_HEAP_TYPE_READBACK);
  }
  record(list, texture, area.value_or(Rect{.width = whole.width, .height = whole.height}), own_, 0);
}

void Readback::record(CommandList& list, const Texture& texture, const Rect& area,
                      const std::shared_ptr<const Buffer>& buffer, uint64_t offset) {
  device_ = &list.device();
  buffer_ = buffer;
  offset_ = offset;
  area_ = area;
  whole_ = footprint(texture.desc());
  rows_ = footprint({.width = area.width, .height = area.height, .format = texture.desc().format});
  list.copy(texture, area, {buffer.get(), offset, rows_.size()});
}

std::shared_ptr<const std::byte> Readback::mapped() const {
  if (check::Checker* checker = device_->checker()) checker->require_idle(*buffer_->tracked(), "read");
  std::shared_ptr<const std::byte> start = buffer_->read(offset_ + rows_.size());
  const std::byte* const own = start.get() + offset_;
  return {std::move(start), own};
}

}  // namespace offstage::gpu
