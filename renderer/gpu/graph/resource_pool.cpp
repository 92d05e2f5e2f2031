#include "renderer/gpu/graph/resource_pool.h"

#include <algorithm>
#include <functional>

namespace offstage::gpu {
namespace {

// Room for a few jobs of different sizes to take turns, but not for every size that a dragged window passes through.
constexpr uint64_t kIdleFrames = 16;
constexpr uint64_t kIdleBytes = 256 << 20;

}  // namespace

// A new entry is empty.
template <typename Fits>
ResourcePool::Entry& ResourcePool::take(const std::string& name, const Fits& fits) {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.last_frame != frame_ && fits(entry) && entry.name == name; });
  Entry& entry = found != entries_.end() ? *found : entries_.emplace_back(Entry{.name = name});
  entry.last_frame = frame_;
  return entry;
}

const Texture& ResourcePool::acquire(const std::string& name, const TextureDesc& desc, D3D12_RESOURCE_STATES state) {
  Entry& entry = take(name, [&](const Entry& old) { return old.texture && old.texture->desc() == desc; });
  if (!entry.texture) entry.texture = std::make_unique<Texture>(device_, name, desc, state);
  return *entry.texture;
}

const Buffer& ResourcePool::acquire(const std::string& name, uint64_t bytes) {
  Entry& entry = take(name, [&](const Entry& old) { return old.buffer && old.buffer->size() == bytes; });
  if (!entry.buffer) entry.buffer = std::make_unique<Buffer>(device_, name, bytes, D3D12_HEAP_TYPE_DEFAULT, true);
  return *entry.buffer;
}

void ResourcePool::end_frame() {
  std::ranges::stable_sort(entries_, std::greater(), &Entry::last_frame);
  uint64_t idle_bytes = 0;
  const auto first_freed = std::ranges::find_if(entries_, [&](const Entry& entry) {
    if (entry.last_frame != frame_)
      idle_bytes += entry.texture ? texture_bytes(entry.texture->desc()) : entry.buffer->size();
    return frame_ - entry.last_frame > kIdleFrames || idle_bytes > kIdleBytes;
  });
  entries_.erase(first_freed, entries_.end());
  ++frame_;
}

void ResourcePool::clear() { entries_.clear(); }

}  // namespace offstage::gpu
