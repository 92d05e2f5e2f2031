// Textures and buffers that last one frame, kept so that a warm frame creates none.
#pragma once

#include <memory>
#include <vector>

#include "renderer/gpu/device/resources.h"

namespace offstage::gpu {

class ResourcePool {
 public:
  explicit ResourcePool(Device& device) : device_(device) {}

  // A texture in `state`, to which it must return. It is not handed out again in this frame.
  const Texture& acquire(const std::string& name, const TextureDesc& desc, D3D12_RESOURCE_STATES state);

  const Buffer& acquire(const std::string& name, uint64_t bytes);  // Writable by a compute shader.

  // Frees those that have gone unused for a while, or for one frame if they are large.
  void end_frame();

  // After a frame that failed part way, when they may be in any state.
  void clear();

 private:
  struct Entry {
    std::string name;
    std::unique_ptr<Texture> texture;  // One of these two.
    std::unique_ptr<Buffer> buffer;
    uint64_t last_frame = 0;
  };

  template <typename Fits>
  Entry& take(const std::string& name, const Fits& fits);

  Device& device_;
  std::vector<Entry> entries_;
  uint64_t frame_ = 0;
};

}  // namespace offstage::gpu
