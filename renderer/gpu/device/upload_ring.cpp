#include "renderer/gpu/device/upload_ring.h"

#include <algorithm>

namespace offstage::gpu {
namespace {

constexpr uint64_t kPageSize = 1 << 20;
constexpr uint64_t kAlignment = D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT;
constexpr uint64_t kLargestSpare = 16 * kPageSize;
constexpr std::size_t kSparePages = 8;  // So that a view which needs a little more than the last allocates nothing.

}  // namespace

BufferRange UploadRing::allocate(uint64_t size) {
  if (pages_used_ == 0 || offset_ + size > pages_[pages_used_ - 1]->size()) {
    const auto unused = pages_.begin() + static_cast<std::ptrdiff_t>(pages_used_);
    const auto fitting = std::find_if(unused, pages_.end(), [&](const auto& page) { return page->size() >= size; });
    if (fitting != pages_.end()) {
      std::iter_swap(unused, fitting);
    } else {
      const uint64_t rounded = (size / kPageSize + 1) * kPageSize;
      pages_.insert(unused, std::make_unique<Buffer>(device_, "upload", rounded, D3D12_HEAP_TYPE_UPLOAD));
    }
    ++pages_used_;
    offset_ = 0;
  }
  const BufferRange range{.buffer = pages_[pages_used_ - 1].get(), .offset = offset_, .size = size};
  offset_ += (size + kAlignment - 1) / kAlignment * kAlignment;
  return range;
}

uint64_t UploadRing::bytes() const {
  uint64_t sum = 0;
  for (const auto& page : pages_) sum += page->size();
  return sum;
}

void UploadRing::reset() {
  const auto unused = pages_.begin() + static_cast<std::ptrdiff_t>(pages_used_);
  pages_.erase(std::remove_if(unused, pages_.end(), [](const auto& page) { return page->size() > kLargestSpare; }),
               pages_.end());
  pages_.resize(std::min(pages_.size(), pages_used_ + kSparePages));
  pages_used_ = 0;
}

}  // namespace offstage::gpu
