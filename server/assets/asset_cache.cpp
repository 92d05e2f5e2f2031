#include "server/assets/asset_cache.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace offstage::server {
namespace {

// Stands for an entry's own bookkeeping, so that many tiny ones are bounded too.
constexpr uint64_t kEntryBytes = 1024;

}  // namespace

// The mutex guards all but the promise and its future.
struct AssetCache::Entry {
  std::string key;
  std::promise<Value> promise;
  std::shared_future<Value> value = promise.get_future().share();
  uint64_t bytes = 0;
  std::size_t pins = 0;  // Until the entry is filled, whoever fills it holds one.
  Make make;             // Until its turn.
  bool forgotten = false;
  std::optional<std::list<std::shared_ptr<Entry>>::iterator> idle;
};

// One client may use just under half of the threads. It takes three with slow imports to make a fourth wait.
AssetCache::AssetCache(uint64_t budget, uint32_t threads)
    : budget_(budget), threads_(threads), workers_(threads, std::max((threads - 1) / 2, 1U)) {}

// Enough for one client to use every core.
uint32_t AssetCache::default_threads() { return (2 * std::max(std::thread::hardware_concurrency(), 2U)) + 2; }

AssetCache::Pin AssetCache::find(const std::string& key, uint64_t client) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  const std::shared_ptr<Entry> entry = found->second;
  Pin result = pin(entry);
  const bool queued = static_cast<bool>(entry->make);
  lock.unlock();
  if (queued) workers_.submit(client, [this, entry] { fill(entry); });
  return result;
}

AssetCache::Pin AssetCache::put(const std::string& key, Value value) {
  std::unique_lock lock(mutex_);
  const auto [entry, added] = find_or_add(key);
  Pin result = pin(entry);
  if (added) {
    entry->bytes = value.bytes + kEntryBytes;
    bytes_ += entry->bytes;
    entry->promise.set_value(std::move(value));
  }
  lock.unlock();
  return result;
}

AssetCache::Pin AssetCache::make(const std::string& key, uint64_t client, Make make) {
  std::unique_lock lock(mutex_);
  const auto [entry, added] = find_or_add(key);
  Pin result = pin(entry);
  if (added) {
    ++entry->pins;
    entry->make = std::move(make);
  }
  const bool queued = static_cast<bool>(entry->make);
  lock.unlock();
  if (queued) workers_.submit(client, [this, entry = entry] { fill(entry); });
  return result;
}

uint64_t AssetCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

uint64_t AssetCache::evictions() const {
  const std::lock_guard lock(mutex_);
  return evictions_;
}

std::pair<std::shared_ptr<AssetCache::Entry>, bool> AssetCache::find_or_add(const std::string& key) {
  if (const auto found = entries_.find(key); found != entries_.end()) return {found->second, false};
  auto entry = std::make_shared<Entry>();
  entry->key = key;
  entries_.emplace(key, entry);
  return {entry, true};
}

AssetCache::Pin AssetCache::pin(const std::shared_ptr<Entry>& entry) {
  struct Holder {
    AssetCache* cache;
    std::shared_ptr<Entry> entry;
    Holder(AssetCache* owner, std::shared_ptr<Entry> held) : cache(owner), entry(std::move(held)) {}
    Holder(const Holder&) = delete;
    ~Holder() { cache->unpin(entry); }
  };
  const auto holder = std::make_shared<Holder>(this, entry);
  ++entry->pins;
  if (entry->idle) {
    idle_.erase(*entry->idle);
    entry->idle.reset();
    idle_bytes_ -= entry->bytes;
  }
  return {holder, &entry->value};
}

void AssetCache::unpin(const std::shared_ptr<Entry>& entry) {
  std::list<std::shared_ptr<Entry>> dropped;  // Freed once the mutex is released.
  Make unwanted;                              // Likewise: it holds the pins of the files that it would have read.
  const std::lock_guard lock(mutex_);
  if (--entry->pins == 1 && entry->make) {
    unwanted = std::exchange(entry->make, nullptr);
    forget(*entry);
  }
  if (entry->pins > 0 || entry->forgotten) return;
  // One that could never fit goes first, so that it does not push out all the others on its way.
  entry->idle = idle_.insert(entry->bytes > budget_ ? idle_.begin() : idle_.end(), entry);
  idle_bytes_ += entry->bytes;
  while (idle_bytes_ > budget_) {
    const Entry& oldest = *idle_.front();
    idle_bytes_ -= oldest.bytes;
    bytes_ -= oldest.bytes;
    entries_.erase(oldest.key);
    ++evictions_;
    dropped.splice(dropped.end(), idle_, idle_.begin());
  }
}

// Of the turns that an entry waits for, the first fills it.
void AssetCache::fill(const std::shared_ptr<Entry>& entry) {
  Make make;
  {
    const std::lock_guard lock(mutex_);
    make = std::exchange(entry->make, nullptr);
  }
  if (!make) return;
  const auto abandoned = [&] {
    const std::lock_guard lock(mutex_);
    if (entry->pins == 1) forget(*entry);  // So that a job which comes now starts afresh.
    return entry->forgotten;
  };
  try {
    Value value = make(abandoned);
    make = nullptr;  // It holds the pins of the files that it read.
    {
      const std::lock_guard lock(mutex_);
      if (entry->forgotten) return;
      entry->bytes = value.bytes + kEntryBytes;
      bytes_ += entry->bytes;
    }
    unpin(entry);
    entry->promise.set_value(std::move(value));
  } catch (...) {
    make = nullptr;
    {
      const std::lock_guard lock(mutex_);
      forget(*entry);
    }
    entry->promise.set_exception(std::current_exception());
  }
}

void AssetCache::forget(Entry& entry) {
  if (!std::exchange(entry.forgotten, true)) entries_.erase(entry.key);
}

}  // namespace offstage::server
