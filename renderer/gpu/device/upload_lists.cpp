#include "renderer/gpu/device/upload_lists.h"

namespace offstage::gpu {
namespace {

constexpr std::size_t kMostSpare = 16;
constexpr uint64_t kMostStagingBytes = 96 << 20;

}  // namespace

std::unique_ptr<CommandList> UploadLists::begin() {
  std::unique_ptr<CommandList> list;
  if (const std::lock_guard lock(mutex_); !spare_.empty()) {
    list = std::move(spare_.back());
    spare_.pop_back();
  }
  if (!list) list = std::make_unique<CommandList>(device_, device_.direct_queue());
  list->begin();
  return list;
}

void UploadLists::finish(std::unique_ptr<CommandList> list) {
  list->submit();
  list->retire();
  if (device_.info().adapter().software) return;  // Its allocations are only main memory's.

  uint64_t bytes = list->upload_bytes();
  const std::lock_guard lock(mutex_);
  for (const auto& each : spare_) bytes += each->upload_bytes();
  if (spare_.size() < kMostSpare && bytes <= kMostStagingBytes) spare_.push_back(std::move(list));
}

void UploadLists::clear() {
  const std::lock_guard lock(mutex_);
  spare_.clear();
}

}  // namespace offstage::gpu
