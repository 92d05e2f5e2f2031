// Memory that the CPU writes and one command list reads. It grows a page at a time and is kept from one use to the
// next.
#pragma once

#include <memory>
#include <vector>

#include "renderer/gpu/device/resources.h"

namespace offstage::gpu {

class UploadRing {
 public:
  explicit UploadRing(Device& device) : device_(device) {}

  // Aligned for constants and for texture copies alike.
  BufferRange allocate(uint64_t size);

  // Once the GPU has finished with the list. Of the pages that its last use did not need, a few are kept.
  void reset();

  uint64_t bytes() const;

 private:
  Device& device_;
  std::vector<std::unique_ptr<Buffer>> pages_;
  std::size_t pages_used_ = 0;
  uint64_t offset_ = 0;
};

}  // namespace offstage::gpu
