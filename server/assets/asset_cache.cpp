#include "server/assets/asset_cache.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace offstage::server {
namespace {

// Stands for an entry's own bookkeeping, so that many tiny ones are bounded too.
constexpr uint64_t kEntryBytes = 1024;
constexpr std::size_t kRememberedKeys = 65'536;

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
  bool reused = false;
  std::optional<Entries::iterator> idle;
};

// One client may use just under half of the threads. It takes three with slow imports to make a fourth wait.
AssetCache::AssetCache(uint64_t budget, uint32_t threads, uint64_t once_used_budget)
    : budget_(budget),
      once_used_budget_(once_used_budget),
      threads_(threads),
      workers_(threads, std::max((threads - 1) / 2, 1U)) {}

// Enough for one client to use every core.
uint32_t AssetCache::default_threads() { return (2 * std::max(std::thread::hardware_concurrency(), 2U)) + 2; }

AssetCache::Pin AssetCache::find(const std::string& key, uint64_t client) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return nullptr;
  const std::shared_ptr<Entry> entry = found->second;
  Pin result = pin(entry);
  entry->reused = true;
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

void AssetCache::drop_idle() {
  Entries dropped;  // Freed once the mutex is released.
  const std::lock_guard lock(mutex_);
  for (Idle* idle : {&once_used_, &reused_}) {
    while (!idle->entries.empty()) drop_oldest(*idle, dropped);
  }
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
  entry->reused = once_used_budget_ >= budget_ || dropped_keys_.contains(std::hash<std::string>()(key));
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
    Idle& idle = idle_of(*entry);
    idle.entries.erase(*entry->idle);
    idle.bytes -= entry->bytes;
    entry->idle.reset();
  }
  return {holder, &entry->value};
}

void AssetCache::unpin(const std::shared_ptr<Entry>& entry) {
  Entries dropped;  // Freed once the mutex is released.
  Make unwanted;    // Likewise: it holds the pins of the files that it would have read.
  const std::lock_guard lock(mutex_);
  if (--entry->pins == 1 && entry->make) {
    unwanted = std::exchange(entry->make, nullptr);
    forget(*entry);
  }
  if (entry->pins > 0 || entry->forgotten) return;
  // One that could never fit goes first, so that it does not push out all the others on its way.
  Idle& idle = idle_of(*entry);
  entry->idle = idle.entries.insert(entry->bytes > budget_ ? idle.entries.begin() : idle.entries.end(), entry);
  idle.bytes += entry->bytes;
  if (entry->bytes > budget_) drop_oldest(idle, dropped);
  while (once_used_.bytes > once_used_budget_ && once_used_.entries.size() > 1) drop_oldest(once_used_, dropped);
  while (reused_.bytes + once_used_.bytes > budget_) {
    drop_oldest(once_used_.entries.size() > 1 || reused_.entries.empty() ? once_used_ : reused_, dropped);
  }
}

AssetCache::Idle& AssetCache::idle_of(const Entry& entry) { return entry.reused ? reused_ : once_used_; }

void AssetCache::drop_oldest(Idle& idle, Entries& dropped) {
  const Entry& oldest = *idle.entries.front();
  idle.bytes -= oldest.bytes;
  bytes_ -= oldest.bytes;
  if (dropped_keys_.size() == kRememberedKeys) dropped_keys_.clear();
  dropped_keys_.insert(std::hash<std::string>()(oldest.key));
  entries_.erase(oldest.key);
  ++evictions_;
  dropped.splice(dropped.end(), idle.entries, idle.entries.begin());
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
