// Textures and buffers that last part of a frame, kept so that a warm frame creates none.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "renderer/gpu/device/resources.h"
#include "renderer/plan/plan.h"

namespace offstage::gpu {

// What it gives is not handed out again while anybody holds it.
class ResourcePool {
 public:
  explicit ResourcePool(Device& device) : device_(device) {}

  // A texture in `state`, to which it must return.
  std::shared_ptr<const Texture> acquire(const std::string& name, const TextureDesc& desc, D3D12_RESOURCE_STATES state,
                                         plan::Queue queue);

  std::shared_ptr<const Buffer> acquire(const std::string& name, uint64_t bytes);  // Writable by a compute shader.

  // After each submission, before its resources are let go: frees those that have gone unused for a while, or at once
  // if they are large.
  void age();

  // Before a submission takes any: it looks again at those that were held.
  void rewind();

  // After a frame that failed part way, when they may be in any state.
  void clear();

 private:
  struct Kind {
    std::string name;
    TextureDesc desc;                          // Of a texture.
    plan::Queue queue = plan::Queue::kDirect;  // It is handed on while still in use, which is safe only within one.
    uint64_t bytes = 0;

    auto operator<=>(const Kind&) const = default;
  };
  struct Entry {
    std::shared_ptr<const Resource> resource;
    uint64_t last_held = 0;
  };
  struct Shelf {
    std::vector<Entry> entries;
    std::size_t searched = 0;  // Since the last submission.
  };

  const std::shared_ptr<const Resource>& take(Kind kind, const std::function<std::shared_ptr<const Resource>()>& make);

  Device& device_;
  std::map<Kind, Shelf> shelves_;
  uint64_t clock_ = 0;
};

}  // namespace offstage::gpu
