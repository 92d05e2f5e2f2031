// Views that hung the GPU, so that sending one again does not hang it again. Any number of threads may use it.
#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <mutex>
#include <string>

namespace offstage::server {

// A driver's reset looks like a hang, so the blame may be wrong and is not kept for ever.
class Quarantine {
 public:
  void add(std::string key) {
    const std::lock_guard lock(mutex_);
    entries_.push_back({std::move(key), Clock::now() + kTerm});
  }

  bool contains(const std::string& key) {
    const std::lock_guard lock(mutex_);
    while (!entries_.empty() && entries_.front().until < Clock::now()) entries_.pop_front();
    return std::ranges::find(entries_, key, &Entry::key) != entries_.end();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::hours kTerm{24};

  struct Entry {
    std::string key;
    Clock::time_point until;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;  // Oldest first. Each cost a hang, so there are few.
};

}  // namespace offstage::server
