// Textures and buffers that last part of a frame, kept so that a warm frame creates none.
#pragma once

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

  // After a frame that failed part way, when they may be in any state.
  void clear();

 private:
  struct Entry {
    std::string name;
    plan::Queue queue = plan::Queue::kDirect;  // It is handed on while still in use, which is safe only within one.
    std::shared_ptr<const Texture> texture;    // One of these two.
    std::shared_ptr<const Buffer> buffer;
    uint64_t last_held = 0;

    bool held() const { return texture.use_count() > 1 || buffer.use_count() > 1; }
  };

  Device& device_;
  std::vector<Entry> entries_;
  uint64_t clock_ = 0;
};

}  // namespace offstage::gpu
