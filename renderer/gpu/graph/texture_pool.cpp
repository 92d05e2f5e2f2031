#include "renderer/gpu/graph/texture_pool.h"

#include <algorithm>
#include <functional>

namespace offstage::gpu {
namespace {

// Room for a few jobs of different sizes to take turns, but not for every size that a dragged window passes through.
constexpr uint64_t kIdleFrames = 16;
constexpr uint64_t kIdleBytes = 256 << 20;

}  // namespace

const Texture& TexturePool::acquire(const std::string& name, const TextureDesc& desc, D3D12_RESOURCE_STATES state) {
  for (Entry& entry : entries_) {
    if (entry.last_frame != frame_ && entry.texture->desc() == desc && entry.name == name) {
      entry.last_frame = frame_;
      return *entry.texture;
    }
  }
  entries_.push_back({name, std::make_unique<Texture>(device_, name, desc, state), frame_});
  return *entries_.back().texture;
}

void TexturePool::end_frame() {
  std::ranges::stable_sort(entries_, std::greater(), &Entry::last_frame);
  uint64_t idle_bytes = 0;
  const auto first_freed = std::ranges::find_if(entries_, [&](const Entry& entry) {
    if (entry.last_frame != frame_) idle_bytes += texture_bytes(entry.texture->desc());
    return frame_ - entry.last_frame > kIdleFrames || idle_bytes > kIdleBytes;
  });
  entries_.erase(first_freed, entries_.end());
  ++frame_;
}

void TexturePool::clear() { entries_.clear(); }

}  // namespace offstage::gpu
