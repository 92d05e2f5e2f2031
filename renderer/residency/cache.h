// Keeps scene data on the GPU from one frame to the next, within a budget. Any thread may call it.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "renderer/residency/uploads.h"

namespace offstage::residency {

class Cache {
 public:
  Cache(gpu::Device& device, uint64_t budget) : device_(device), budget_(budget) {}

  // Data is known by its address, for as long as it lives. An upload holds up only those who want the same data.
  std::shared_ptr<const ResidentModel> acquire(const std::shared_ptr<const scene::Model>& model);
  std::shared_ptr<const ResidentImage> acquire(const std::shared_ptr<const scene::HalfImage>& image);

  // Frees what has left main memory, then the least recently used until the rest fits. What is still held stays, so a
  // scene larger than the budget is not uploaded again for each frame.
  void trim() { trim_to(budget_); }
  void trim_to(uint64_t budget);

  uint64_t uploads() const;
  uint64_t bytes() const;

 private:
  struct Entry {
    std::weak_ptr<const void> source;
    std::mutex uploading;
    std::shared_ptr<const void> resident;
    uint64_t bytes = 0;
    uint64_t last_use = 0;
  };

  template <typename Resident, typename Source>
  std::shared_ptr<const Resident> acquire_as(const std::shared_ptr<const Source>& source);

  gpu::Device& device_;
  uint64_t budget_;
  mutable std::mutex mutex_;
  std::map<const void*, std::shared_ptr<Entry>> entries_;
  uint64_t clock_ = 0;
  uint64_t uploads_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace offstage::residency
