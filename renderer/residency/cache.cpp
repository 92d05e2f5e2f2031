#include "renderer/residency/cache.h"

#include <algorithm>

namespace offstage::residency {
namespace {

// A tiny model costs the driver far more than its bytes.
constexpr std::size_t kMaxEntries = 2048;

}  // namespace

template <typename Resident, typename Source>
std::shared_ptr<const Resident> Cache::acquire_as(const std::shared_ptr<const Source>& source) {
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Entry>& slot = entries_[source.get()];
    if (!slot || slot->source.expired()) {
      if (slot) bytes_ -= slot->bytes;
      slot = std::make_shared<Entry>();
      slot->source = source;
    }
    slot->last_use = ++clock_;
    entry = slot;
  }
  const std::lock_guard uploading(entry->uploading);
  if (!entry->resident) {
    const auto resident = std::make_shared<const Resident>(device_, *source);
    entry->resident = resident;
    const std::lock_guard lock(mutex_);
    entry->bytes = resident->bytes();
    bytes_ += entry->bytes;
    ++uploads_;
  }
  // Sharing the entry's count is how trim() knows that it is held.
  return {entry, static_cast<const Resident*>(entry->resident.get())};
}

std::shared_ptr<const ResidentModel> Cache::acquire(const std::shared_ptr<const scene::Model>& model) {
  return acquire_as<ResidentModel>(model);
}

std::shared_ptr<const ResidentImage> Cache::acquire(const std::shared_ptr<const scene::HalfImage>& image) {
  return acquire_as<ResidentImage>(image);
}

void Cache::trim_to(uint64_t budget) {
  const std::lock_guard lock(mutex_);
  const auto fits = [&] { return bytes_ <= budget && entries_.size() <= kMaxEntries; };
  std::vector<std::pair<uint64_t, const void*>> by_age;
  for (const auto& [key, entry] : entries_) {
    const bool gone = entry->source.expired();
    if (entry.use_count() == 1 && (gone || !fits())) by_age.emplace_back(gone ? 0 : entry->last_use, key);
  }
  std::ranges::sort(by_age);
  for (const auto& [last_use, key] : by_age) {
    if (last_use != 0 && fits()) break;
    bytes_ -= entries_.extract(key).mapped()->bytes;
  }
}

uint64_t Cache::uploads() const {
  const std::lock_guard lock(mutex_);
  return uploads_;
}

uint64_t Cache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace offstage::residency
