// Files and imports kept in memory by key, within a byte budget. Any number of threads may use it.
#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "server/load/fair_pool.h"

namespace offstage::server {

class AssetCache {
 public:
  struct Value {
    std::shared_ptr<const void> data;  // The key decides its type.
    uint64_t bytes = 0;
  };

  // Once `abandoned` returns true nobody wants the value, and it may throw instead.
  using Make = std::function<Value(const std::function<bool()>& abandoned)>;

  // While a copy of a pin exists, its entry stays, outside the budget. Pins must not outlive the cache.
  using Pin = std::shared_ptr<const std::shared_future<Value>>;

  // Beyond `budget` bytes of entries with no pin, those used longest ago are dropped.
  // Those that were wanted only once have `once_used_budget` besides the latest, so a run over many models keeps few.
  explicit AssetCache(uint64_t budget, uint32_t threads = default_threads(), uint64_t once_used_budget = UINT64_MAX);
  static uint32_t default_threads();

  // Null if the key is neither there nor being made. One that waits for another client's turn may take this one's.
  Pin find(const std::string& key, uint64_t client = 0);

  // These two return the entry that is there already, if there is one.
  Pin put(const std::string& key, Value value);
  // `make` runs on another thread in the client's turn, unless every pin is gone before that. A failure reaches those
  // who hold a pin, and is not kept.
  Pin make(const std::string& key, uint64_t client, Make make);

  // Work that nobody waits for, such as writing to the disk cache. The cache's destructor finishes it.
  void run_later(std::function<void()> task) { workers_.submit(0, std::move(task)); }

  void drop_idle();

  uint64_t budget() const { return budget_; }
  uint32_t threads() const { return threads_; }
  uint64_t bytes() const;
  uint64_t evictions() const;
  uint32_t waiting() const { return workers_.waiting(); }

 private:
  struct Entry;
  using Entries = std::list<std::shared_ptr<Entry>>;

  // Entries with no pin, oldest first.
  struct Idle {
    Entries entries;
    uint64_t bytes = 0;
  };

  std::pair<std::shared_ptr<Entry>, bool> find_or_add(const std::string& key);
  Pin pin(const std::shared_ptr<Entry>& entry);
  void unpin(const std::shared_ptr<Entry>& entry);
  Idle& idle_of(const Entry& entry);
  void drop_oldest(Idle& idle, Entries& dropped);
  void fill(const std::shared_ptr<Entry>& entry);
  void forget(Entry& entry);

  const uint64_t budget_;
  const uint64_t once_used_budget_;
  const uint32_t threads_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<Entry>> entries_;
  Idle reused_;
  Idle once_used_;
  std::unordered_set<std::size_t> dropped_keys_;  // Hashed. One that comes back counts as reused.
  uint64_t bytes_ = 0;
  uint64_t evictions_ = 0;
  FairPool workers_;  // Last, so that its tasks end while the rest is whole.
};

}  // namespace offstage::server
