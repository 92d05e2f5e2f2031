// Keeps scene data on the GPU from one frame to the next, within a budget. Any thread may call it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "renderer/residency/options.h"
#include "renderer/residency/uploads.h"

namespace offstage::residency {

// Says which product is meant.
struct Recipe {
  std::string text;                                  // Its kind, and all that decides it. Addresses are of the sources.
  std::vector<std::shared_ptr<const void>> sources;  // At least one.
  bool passing = false;  // It joins whatever one frame needs, so only the latest few such are kept.

  template <typename... Values>
  void add(const Values&... values) {
    const auto put = [&](std::span<const std::byte> bytes) {
      text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    (put(std::as_bytes(std::span(&values, 1))), ...);
  }
};

class Cache {
 public:
  Cache(gpu::Device& device, Options options) : device_(device), options_(std::move(options)) {}

  // Data is known by its address, for as long as it lives. An upload holds up only those who want the same data.
  std::shared_ptr<const ResidentModel> acquire(const std::shared_ptr<const scene::Model>& model, const User& user);
  std::shared_ptr<const ResidentImage> acquire(const std::shared_ptr<const scene::HalfImage>& image, const User& user);
  // It has `level`, and perhaps finer ones.
  std::shared_ptr<const ResidentTexture> acquire(const std::shared_ptr<const scene::Image>& image, const ImageUse& use,
                                                 uint32_t level, const User& user);
  bool has(const scene::Image& image, const ImageUse& use, uint32_t level) const;

  // Anything else that is worked out from scene data. It is made once for as long as its sources live.
  template <typename Product>
  std::shared_ptr<const Product> derive(const Recipe& recipe, const User& user, const std::function<Product()>& make) {
    return std::static_pointer_cast<const Product>(derive(recipe, user, [&] {
      auto product = std::make_shared<const Product>(make());
      return Upload{product, product->bytes()};
    }));
  }
  // For an upload's staging memory and, on a software adapter, for what it fills.
  MemoryGate::Reservation reserve(uint64_t bytes, std::string_view what, const User& user) const;

  // Frees what has left main memory, then the least recently used until the rest fits. What is still held stays, so a
  // scene larger than the budget is not uploaded again for each frame.
  void trim() { trim_to(options_.budget, options_.once_used_budget); }
  void trim_gently() { trim_to(options_.budget, UINT64_MAX); }  // While nothing needs the room.
  void clear() { trim_to(0, 0); }

  uint64_t uploads() const { return uploads_; }  // Of models and environments.
  uint64_t bytes() const;

 private:
  using Key = std::pair<const void*, std::string>;  // Of a recipe: its first source, and its text.

  // One that was dropped stays, empty, for as long as its source lives, so that a later use counts as a second.
  struct Entry {
    std::vector<std::weak_ptr<const void>> sources;
    bool passing = false;
    std::mutex uploading;
    std::shared_ptr<const void> resident;
    uint32_t level = 0;
    uint64_t bytes = 0;
    uint64_t last_use = 0;
    std::weak_ptr<const void> first_job;
    bool reused = false;

    bool orphaned() const;
  };

  struct Upload {
    std::shared_ptr<const void> resident;
    uint64_t bytes = 0;
  };

  std::shared_ptr<const void> derive(const Recipe& recipe, const User& user, const std::function<Upload()>& make,
                                     uint32_t level = 0);
  scene::Image pixels_of(const scene::Image& image, uint32_t level, bool srgb, const User& user) const;
  std::shared_ptr<void> wait_for_passage(uint64_t bytes);
  void trim_to(uint64_t budget, uint64_t once_used_budget);

  gpu::Device& device_;
  const Options options_;
  mutable std::mutex mutex_;
  std::mutex next_in_passage_;  // So that small images cannot keep a large one waiting.
  std::condition_variable passed_;
  uint64_t in_passage_ = 0;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  uint64_t clock_ = 0;
  std::atomic<uint64_t> uploads_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace offstage::residency
