#include "renderer/gpu/graph/resource_pool.h"

#include <algorithm>
#include <functional>

namespace offstage::gpu {
namespace {

// Room for a few jobs of different sizes to take turns, but not for every size that a dragged window passes through.
constexpr uint64_t kIdleSubmissions = 32;
constexpr uint64_t kIdleBytes = 256 << 20;

}  // namespace

std::shared_ptr<const Texture> ResourcePool::acquire(const std::string& name, const TextureDesc& desc,
                                                     D3D12_RESOURCE_STATES state, plan::Queue queue) {
  for (const Entry& entry : entries_) {
    if (entry.texture && !entry.held() && entry.texture->desc() == desc && entry.name == name &&
        (desc.shared || entry.queue == queue))
      return entry.texture;
  }
  return entries_
      .emplace_back(
          Entry{.name = name, .queue = queue, .texture = std::make_shared<Texture>(device_, name, desc, state)})
      .texture;
}

std::shared_ptr<const Buffer> ResourcePool::acquire(const std::string& name, uint64_t bytes) {
  for (const Entry& entry : entries_) {
    if (entry.buffer && !entry.held() && entry.buffer->size() == bytes && entry.name == name) return entry.buffer;
  }
  auto buffer = std::make_shared<Buffer>(device_, name, bytes, D3D12_HEAP_TYPE_DEFAULT, true);
  return entries_.emplace_back(Entry{.name = name, .buffer = std::move(buffer)}).buffer;
}

void ResourcePool::age() {
  ++clock_;
  for (Entry& entry : entries_) {
    if (entry.held()) entry.last_held = clock_;
  }
  std::ranges::stable_sort(entries_, std::greater(), &Entry::last_held);
  uint64_t idle_bytes = 0;
  const auto first_freed = std::ranges::find_if(entries_, [&](const Entry& entry) {
    if (entry.last_held != clock_)
      idle_bytes += entry.texture ? texture_bytes(entry.texture->desc()) : entry.buffer->size();
    return clock_ - entry.last_held > kIdleSubmissions || idle_bytes > kIdleBytes;
  });
  entries_.erase(first_freed, entries_.end());
}

void ResourcePool::clear() { entries_.clear(); }

}  // namespace offstage::gpu
