#include "renderer/gpu/graph/resource_pool.h"

#include <algorithm>
#include <functional>

namespace offstage::gpu {
namespace {

// Room for a few jobs of different sizes to take turns, but not for every size that a dragged window passes through.
constexpr uint64_t kIdleSubmissions = 32;
constexpr uint64_t kIdleBytes = 256 << 20;

}  // namespace

const std::shared_ptr<const Resource>& ResourcePool::take(
    Kind kind, const std::function<std::shared_ptr<const Resource>()>& make) {
  Shelf& shelf = shelves_[std::move(kind)];
  while (shelf.searched < shelf.entries.size() && shelf.entries[shelf.searched].resource.use_count() > 1)
    ++shelf.searched;
  if (shelf.searched == shelf.entries.size()) shelf.entries.push_back({make()});
  return shelf.entries[shelf.searched].resource;
}

std::shared_ptr<const Texture> ResourcePool::acquire(const std::string& name, const TextureDesc& desc,
                                                     D3D12_RESOURCE_STATES state, plan::Queue queue) {
  return std::static_pointer_cast<const Texture>(
      take({name, desc, desc.shared ? plan::Queue::kDirect : queue, texture_bytes(desc)},
           [&] { return std::make_shared<Texture>(device_, name, desc, state); }));
}

std::shared_ptr<const Buffer> ResourcePool::acquire(const std::string& name, uint64_t bytes) {
  return std::static_pointer_cast<const Buffer>(take({.name = name, .desc = {.width = 0}, .bytes = bytes}, [&] {
    return std::make_shared<Buffer>(device_, name, bytes, D3D12_HEAP_TYPE_DEFAULT, true);
  }));
}

void ResourcePool::age() {
  ++clock_;
  std::vector<std::pair<Entry*, uint64_t>> idle;
  for (auto& [kind, shelf] : shelves_) {
    for (Entry& entry : shelf.entries) {
      if (entry.resource.use_count() > 1) entry.last_held = clock_;
      if (entry.last_held != clock_) idle.emplace_back(&entry, kind.bytes);
    }
  }
  std::ranges::stable_sort(idle, std::greater(), [](const auto& each) { return each.first->last_held; });
  uint64_t idle_bytes = 0;
  for (const auto& [entry, bytes] : idle) {
    idle_bytes += bytes;
    if (clock_ - entry->last_held > kIdleSubmissions || idle_bytes > kIdleBytes) entry->resource.reset();
  }
  for (auto& [kind, shelf] : shelves_) std::erase_if(shelf.entries, [](const Entry& entry) { return !entry.resource; });
  std::erase_if(shelves_, [](const auto& each) { return each.second.entries.empty(); });
}

void ResourcePool::rewind() {
  for (auto& [kind, shelf] : shelves_) shelf.searched = 0;
}

void ResourcePool::clear() { shelves_.clear(); }

}  // namespace offstage::gpu
