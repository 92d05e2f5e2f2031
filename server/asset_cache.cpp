#include "server/asset_cache.h"

#include <optional>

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
  bool failed = false;
  std::optional<std::list<std::shared_ptr<Entry>>::iterator> idle;
};

AssetCache::Pin AssetCache::find(const std::string& key) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : pin(found->second);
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

AssetCache::Pin AssetCache::make(const std::string& key, std::function<Value()> make) {
  std::unique_lock lock(mutex_);
  const auto [entry, added] = find_or_add(key);
  Pin result = pin(entry);
  if (added) ++entry->pins;
  lock.unlock();
  if (added) workers_.submit([this, entry = entry, make = std::move(make)]() mutable { fill(entry, std::move(make)); });
  return result;
}

uint64_t AssetCache::bytes() const {
  const std::lock_guard lock(mutex_);
  return bytes_;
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
  const std::lock_guard lock(mutex_);
  if (--entry->pins > 0 || entry->failed) return;
  // One that could never fit goes first, so that it does not push out all the others on its way.
  entry->idle = idle_.insert(entry->bytes > budget_ ? idle_.begin() : idle_.end(), entry);
  idle_bytes_ += entry->bytes;
  while (idle_bytes_ > budget_) {
    const Entry& oldest = *idle_.front();
    idle_bytes_ -= oldest.bytes;
    bytes_ -= oldest.bytes;
    entries_.erase(oldest.key);
    dropped.splice(dropped.end(), idle_, idle_.begin());
  }
}

void AssetCache::fill(const std::shared_ptr<Entry>& entry, std::function<Value()> make) {
  const auto forget = [&] {
    entry->failed = true;
    entries_.erase(entry->key);
  };
  {
    const std::lock_guard lock(mutex_);
    if (entry->pins == 1) return forget();
  }
  try {
    Value value = make();
    make = nullptr;  // It holds the pins of the files that it read.
    {
      const std::lock_guard lock(mutex_);
      entry->bytes = value.bytes + kEntryBytes;
      bytes_ += entry->bytes;
    }
    unpin(entry);
    entry->promise.set_value(std::move(value));
  } catch (...) {
    make = nullptr;
    {
      const std::lock_guard lock(mutex_);
      forget();
    }
    entry->promise.set_exception(std::current_exception());
  }
}

}  // namespace offstage::server
