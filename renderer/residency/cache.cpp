#include "renderer/residency/cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>
#include <vector>

#include "common/error.h"
#include "renderer/gpu/device/device.h"
#include "renderer/scene/mipmaps.h"

namespace offstage::residency {
namespace {

// A tiny model costs the driver far more than its bytes.
constexpr std::size_t kMaxResident = 4096;
constexpr std::size_t kMostPassing = 8;

// An image passes through memory whole, several times over. This many bytes of them do at once, or one that is larger.
uint64_t most_in_passage() { return (uint64_t{16} << 20) * std::clamp(std::thread::hardware_concurrency(), 2U, 16U); }

Recipe recipe_of(const std::shared_ptr<const void>& source, const ImageUse& use = {}) {
  Recipe recipe{.sources = {source}};
  recipe.add(use.srgb, use.cutoff);
  return recipe;
}

}  // namespace

bool Cache::Entry::orphaned() const { return std::ranges::any_of(sources, &std::weak_ptr<const void>::expired); }

std::shared_ptr<const void> Cache::derive(const Recipe& recipe, const User& user, const std::function<Upload()>& make,
                                          uint32_t level) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry>& place = entries_[{recipe.sources.front().get(), recipe.text}];
  if (!place || place->orphaned()) {
    if (place) bytes_ -= place->bytes;
    place = std::make_shared<Entry>();
    place->sources.assign(recipe.sources.begin(), recipe.sources.end());
    place->passing = recipe.passing;
    place->first_job = user.job;
  }
  const std::shared_ptr<Entry> entry = place;
  entry->last_use = ++clock_;
  entry->reused = entry->reused || entry->first_job.owner_before(user.job) || user.job.owner_before(entry->first_job);
  const auto suffices = [&] { return entry->resident && entry->level <= level; };
  if (suffices()) return entry->resident;
  lock.unlock();

  const std::lock_guard uploading(entry->uploading);
  if (!suffices()) {
    const Upload upload = make();
    lock.lock();
    bytes_ += upload.bytes - std::exchange(entry->bytes, upload.bytes);
    entry->resident = upload.resident;
    entry->level = level;
  }
  return entry->resident;
}

MemoryGate::Reservation Cache::reserve(uint64_t bytes, std::string_view what, const User& user) const {
  if (options_.memory == nullptr) return nullptr;
  return options_.memory->reserve(device_.info().adapter().software ? 2 * bytes : bytes, what, user.cancelled);
}

std::shared_ptr<const ResidentModel> Cache::acquire(const std::shared_ptr<const scene::Model>& model,
                                                    const User& user) {
  return std::static_pointer_cast<const ResidentModel>(derive(recipe_of(model), user, [&] {
    const uint64_t bytes = ResidentModel::bytes_for(*model);
    const MemoryGate::Reservation room = reserve(bytes, "copying a model to the adapter", user);
    Upload upload{std::make_shared<const ResidentModel>(device_, *model), bytes};
    ++uploads_;
    return upload;
  }));
}

std::shared_ptr<const ResidentImage> Cache::acquire(const std::shared_ptr<const scene::HalfImage>& image,
                                                    const User& user) {
  return std::static_pointer_cast<const ResidentImage>(derive(recipe_of(image), user, [&] {
    const uint64_t bytes = std::span(image->rgba).size_bytes();
    const MemoryGate::Reservation room = reserve(bytes, "copying an environment to the adapter", user);
    Upload upload{std::make_shared<const ResidentImage>(device_, *image), bytes};
    ++uploads_;
    return upload;
  }));
}

std::shared_ptr<void> Cache::wait_for_passage(uint64_t bytes) {
  const std::lock_guard in_order(next_in_passage_);
  std::unique_lock lock(mutex_);
  passed_.wait(lock, [&] { return in_passage_ == 0 || in_passage_ + bytes <= most_in_passage(); });
  in_passage_ += bytes;
  return {nullptr, [this, bytes](void*) {
            const std::lock_guard releasing(mutex_);
            in_passage_ -= bytes;
            passed_.notify_all();
          }};
}

scene::Image Cache::pixels_of(const scene::Image& image, uint32_t level, bool srgb, const User& user) const {
  if (image.encoded.empty()) {
    scene::Image pixels = level == 0 ? image : scene::halve(image, srgb);
    for (uint32_t i = 1; i < level; ++i) pixels = scene::halve(pixels, srgb);
    return pixels;
  }
  if (!options_.decode) throw Error(Reason::kInternal, "a texture is encoded, and the renderer was given no decoder");
  return options_.decode(image, level, srgb, user.cancelled);
}

std::shared_ptr<const ResidentTexture> Cache::acquire(const std::shared_ptr<const scene::Image>& image,
                                                      const ImageUse& use, uint32_t level, const User& user) {
  const auto make = [&] {
    const std::shared_ptr<void> passage = wait_for_passage(uint64_t{4} * image->width * image->height);

    // Only the finest level says which texels are solid.
    scene::Image pixels = pixels_of(*image, use.cutoff > 0 ? 0 : level, use.srgb, user);
    if (use.cutoff > 0) {
      if (!scene::cut_out(pixels, use.cutoff)) return Upload{std::make_shared<const ResidentTexture>(), 0};
      for (uint32_t i = 0; i < level; ++i) pixels = scene::halve(pixels, use.srgb);
    }
    const uint64_t bytes = ResidentTexture::bytes_for(*image, level);
    const MemoryGate::Reservation room =
        reserve(bytes, fmt::format("copying a {}x{} texture to the adapter", image->width, image->height), user);
    return Upload{std::make_shared<const ResidentTexture>(device_, pixels, level, use.srgb), bytes};
  };
  return std::static_pointer_cast<const ResidentTexture>(derive(recipe_of(image, use), user, make, level));
}

bool Cache::has(const scene::Image& image, const ImageUse& use, uint32_t level) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find({&image, recipe_of(nullptr, use).text});
  return found != entries_.end() && found->second->resident && found->second->level <= level;
}

void Cache::trim_to(uint64_t budget, uint64_t once_used_budget) {
  std::vector<std::shared_ptr<const void>> dropped;  // Freed once the mutex is released.
  const std::lock_guard lock(mutex_);
  const auto drop = [&](Entry& entry) {
    bytes_ -= std::exchange(entry.bytes, 0);
    dropped.push_back(std::move(entry.resident));
  };
  const auto once_used = [](const Entry& entry) { return !entry.reused && entry.first_job.expired(); };

  std::vector<Entry*> unheld;
  uint64_t once_used_bytes = 0;
  std::size_t passing = 0;
  std::erase_if(entries_, [&](const auto& item) {
    Entry& entry = *item.second;
    if (item.second.use_count() > 1 || entry.resident.use_count() > 1) return false;
    if (entry.orphaned() || (entry.passing && !entry.resident)) {
      drop(entry);
      return true;
    }
    if (entry.resident) unheld.push_back(&entry);
    if (once_used(entry)) once_used_bytes += entry.bytes;
    if (entry.passing) ++passing;
    return false;
  });
  if (bytes_ <= budget && once_used_bytes <= once_used_budget && unheld.size() <= kMaxResident &&
      passing <= kMostPassing)
    return;

  std::ranges::sort(unheld, {}, &Entry::last_use);
  std::size_t count = unheld.size();
  for (Entry* entry : unheld) {
    const bool once = once_used(*entry);
    if (bytes_ <= budget && count <= kMaxResident && (!once || once_used_bytes <= once_used_budget) &&
        (!entry->passing || passing <= kMostPassing))
      continue;
    if (entry->passing) --passing;
    if (once) once_used_bytes -= std::min(once_used_bytes, entry->bytes);
    --count;
    drop(*entry);
  }
}

uint64_t Cache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

}  // namespace offstage::residency
