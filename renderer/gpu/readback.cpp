#include "renderer/gpu/readback.h"

#include <algorithm>

#include "renderer/gpu/hresult.h"

namespace offstage::gpu {

void Readback::record(CommandList& list, const Texture& texture) {
  constexpr uint64_t kKeptBytes = 64 << 20;  // One huge frame does not keep its memory for ever.
  device_ = &list.device();
  rows_ = footprint(texture.desc());
  if (!buffer_ || buffer_->size() < rows_.size() || buffer_->size() > std::max(rows_.size(), kKeptBytes)) {
    buffer_.reset();
    buffer_ = std::make_unique<Buffer>(*device_, "readback", rows_.size(), D3D12_HEAP_TYPE_READBACK);
  }
  list.copy(texture, {.buffer = buffer_.get(), .size = rows_.size()});
}

const void* Readback::mapped() const {
  if (check::Checker* checker = device_->checker()) checker->require_idle(*buffer_->tracked(), "read");
  // The buffer is mapped for life, but mapping a range again is what refreshes the CPU's cache where that is needed.
  const D3D12_RANGE read{0, static_cast<SIZE_T>(rows_.size())};
  const D3D12_RANGE written{0, 0};
  void* data = nullptr;
  check_result(buffer_->native()->Map(0, &read, &data), "Map", "readback");
  buffer_->native()->Unmap(0, &written);
  return data;
}

}  // namespace offstage::gpu
