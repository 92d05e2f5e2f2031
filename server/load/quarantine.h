// Views that hung the GPU, so that sending one again does not hang it again. Any number of threads may use it.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace offstage::server {

// A driver's reset looks like a hang, so one may be no fault of the view's: it is kept out only long enough to stop a
// client's retries. A second within a day keeps it out for a day.
class Quarantine {
 public:
  using Clock = std::chrono::steady_clock;

  void add(const std::string& key, Clock::time_point now = Clock::now()) {
    const std::lock_guard lock(mutex_);
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.hung + kLongTerm < now; });
    const bool again = entries_.contains(key);
    entries_[key] = {.hung = now, .until = now + (again ? kLongTerm : kShortTerm)};
  }

  // How much longer it is kept out, if it is.
  std::optional<std::chrono::seconds> left(const std::string& key, Clock::time_point now = Clock::now()) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end() || found->second.until <= now) return std::nullopt;
    return std::chrono::ceil<std::chrono::seconds>(found->second.until - now);
  }

 private:
  static constexpr std::chrono::seconds kShortTerm = std::chrono::minutes(1);
  static constexpr std::chrono::seconds kLongTerm = std::chrono::hours(24);

  struct Entry {
    Clock::time_point hung;
    Clock::time_point until;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;  // Each cost a hang, so there are few.
};

}  // namespace offstage::server
