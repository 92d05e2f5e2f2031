#include "renderer/gpu/device/readback.h"

#include <algorithm>

namespace offstage::gpu {

void Readback::record(CommandList& list, const Texture& texture, const std::optional<Rect>& area) {
  constexpr uint64_t kKeptBytes = 64 << 20;  // One huge frame does not keep its memory for ever.
  device_ = &list.device();
  whole_ = footprint(texture.desc());
  area_ = area.value_or(Rect{.width = whole_.width, .height = whole_.height});
  rows_ = footprint({.width = area_.width, .height = area_.height, .format = texture.desc().format});
  // Room for any area, since that changes from frame to frame.
  if (!buffer_ || buffer_->size() < whole_.size() || buffer_->size() > std::max(whole_.size(), kKeptBytes)) {
    buffer_.reset();
    buffer_ = std::make_unique<Buffer>(*device_, "readback", whole_.size(), D3D12_HEAP_TYPE_READBACK);
  }
  list.copy(texture, area_, {.buffer = buffer_.get(), .size = rows_.size()});
}

std::shared_ptr<const std::byte> Readback::mapped() const {
  if (check::Checker* checker = device_->checker()) checker->require_idle(*buffer_->tracked(), "read");
  return buffer_->read(rows_.size());
}

}  // namespace offstage::gpu
