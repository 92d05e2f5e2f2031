#include "renderer/gpu/device/mirror.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace offstage::gpu {
namespace {

constexpr std::size_t kBlockBytes = 4096;  // A copy costs about as much as this many bytes do.
constexpr uint64_t kLeastBytes = 1 << 20;

bool same(const Mirror::Fixed& a, const Mirror::Fixed& b) {
  return a.offset == b.offset && a.bytes.data() == b.bytes.data() && a.bytes.size() == b.bytes.size() &&
         !a.owner.owner_before(b.owner) && !b.owner.owner_before(a.owner);
}

}  // namespace

uint64_t Mirror::update(std::span<const std::byte> front, std::span<const Fixed> fixed) {
  fit(fixed.empty() ? front.size() : fixed.back().offset + fixed.back().bytes.size());
  const std::vector<Fixed> changed = changes(front, fixed);
  if (changed.empty()) return 0;
  front_.clear();  // Should sending fail, nothing is known.
  fixed_.clear();
  send(changed);
  front_.assign(front.begin(), front.end());
  fixed_.assign(fixed.begin(), fixed.end());

  uint64_t bytes = 0;
  for (const Fixed& change : changed) bytes += change.bytes.size();
  return bytes;
}

void Mirror::fit(uint64_t size) {
  if (buffer_ && size <= buffer_->size() && buffer_->size() <= 4 * size + 16 * kLeastBytes) return;
  front_ = {};
  fixed_.clear();
  buffer_.reset();
  buffer_ = std::make_unique<Buffer>(device_, "scene", (size / kLeastBytes + 1) * kLeastBytes, D3D12_HEAP_TYPE_DEFAULT);
}

std::vector<Mirror::Fixed> Mirror::changes(std::span<const std::byte> front, std::span<const Fixed> fixed) const {
  std::vector<Fixed> changed;
  for (std::size_t at = 0; at < front.size(); at += kBlockBytes) {
    const std::size_t size = std::min(kBlockBytes, front.size() - at);
    if (at + size <= front_.size() && std::memcmp(&front[at], &front_[at], size) == 0) continue;
    if (changed.empty() || changed.back().offset + changed.back().bytes.size() != at) changed.push_back({.offset = at});
    changed.back().bytes = front.subspan(changed.back().offset, changed.back().bytes.size() + size);
  }
  for (std::size_t i = 0; i < fixed.size(); ++i) {
    if (i >= fixed_.size() || !same(fixed[i], fixed_[i])) changed.push_back(fixed[i]);
  }
  return changed;
}

void Mirror::send(const std::vector<Fixed>& changes) {
  list_.begin();
  list_.barrier(*buffer_, D3D12_RESOURCE_STATE_COMMON, D3D12_RESOURCE_STATE_COPY_DEST);
  for (const Fixed& change : changes) {
    list_.copy(list_.upload(change.bytes), BufferRange{buffer_.get(), change.offset, change.bytes.size()});
  }
  // In Direct3D it decays to COMMON anyway. vkd3d takes a barrier to that state as meant for the CPU.
  list_.barrier(*buffer_, D3D12_RESOURCE_STATE_COPY_DEST,
                D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER | D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE |
                    D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
  device_.compute_queue().wait(list_.submit());
}

}  // namespace offstage::gpu
