// Command lists for work outside any frame, lent and taken back. A new one, with its staging memory, is several
// allocations, each of which takes a GPU's driver about a millisecond under a lock that all threads share.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "renderer/gpu/device/command_list.h"

namespace offstage::gpu {

class UploadLists {
 public:
  explicit UploadLists(Device& device) : device_(device) {}

  // It is for the direct queue, and has begun.
  std::unique_ptr<CommandList> begin();

  // Submits it, and waits.
  void finish(std::unique_ptr<CommandList> list);

  void clear();  // Frees those that are not lent.

 private:
  Device& device_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<CommandList>> spare_;
};

}  // namespace offstage::gpu
