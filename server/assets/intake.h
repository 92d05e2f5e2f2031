// How a job's files reach the server and become models and environments, each imported once.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/memory_gate.h"
#include "server/assets/asset_cache.h"
#include "server/assets/disk_cache.h"
#include "server/job/job_assets.h"
#include "server/job/limit_settings.h"
#include "server/load/admission.h"

namespace offstage::v1 {
class FileChunk;
class RenderJob;
}  // namespace offstage::v1

namespace offstage::server {

struct AssetCounters {
  std::atomic<uint64_t> uploads = 0;
  std::atomic<uint64_t> uploaded_bytes = 0;
  std::atomic<uint64_t> model_imports = 0;
  std::atomic<uint64_t> environment_imports = 0;
  std::atomic<uint64_t> environment_disk_hits = 0;
  std::atomic<uint64_t> hits = 0;  // Imports that a job found in memory.
  std::atomic<uint64_t> misses = 0;
};

// What all calls share.
struct AssetStore {
  struct Budgets {
    uint64_t memory = uint64_t{2} << 30;
    uint64_t once_used = UINT64_MAX;
    uint64_t disk = DiskCache::kDefaultBudget;
  };

  AssetStore(MemoryGate& gate, const Budgets& budgets, const std::filesystem::path& cache_folder,
             const LimitSettings& settings, uint32_t import_threads)
      : memory(gate),
        limits(settings),
        disk(cache_folder, budgets.disk),
        cache(budgets.memory, import_threads, budgets.once_used) {}

  MemoryGate& memory;
  LimitSettings limits;
  sandbox::Decoder decoder{limits.decoder};
  AssetCounters counters;
  DiskCache disk;
  AssetCache cache;  // Last: its threads use the rest.
};

// Gathers one call's assets. Each import starts, on another thread, once its files are there. Only a few are under way
// at a time, since an import counts against the job only once its size is known.
class AssetIntake {
 public:
  enum class Scope : uint8_t {
    kJob,
    kMoreViews,  // Those may name as an environment any asset that is nothing else, so it is imported too.
    kModels,     // No environment is made ahead of its use.
  };

  // `job` has passed validate(), and need not outlive the call. Uploads and imports count against the ticket, which
  // must outlive the intake, so any step may throw kQueueFull.
  AssetIntake(AssetStore& store, const Ticket& ticket, const v1::RenderJob& job, Scope scope = Scope::kJob);

  // The hashes of the files that are still to come.
  std::vector<std::string> missing() const;
  bool complete() const { return awaited_.empty(); }

  // Throws for a chunk that was not asked for or is out of order, and for a file that does not match its hash. Throws
  // kStalled if neither 64 KiB nor the end of a file has come in `patience`, unless that is 0.
  void receive(const v1::FileChunk& chunk, std::chrono::seconds patience);

  // Waits for the imports. Throws kMissingAsset if a file is still to come, an import's error, or kCancelled soon after
  // `cancelled` returns true.
  JobAssets finish(const std::function<bool()>& cancelled);

 private:
  enum class Kind : uint8_t { kModel, kEnvironment, kPicture, kBuiltIn };

  struct Import {
    Kind kind = Kind::kModel;
    std::string name;
    std::string sha256;
    std::map<std::string, std::string> files;  // The hashes of the files that it names.
    std::string key;
    std::size_t awaited = 0;  // Files still to come.
    AssetCache::Make make;    // While it is among the queued.
    AssetCache::Pin result;
  };

  void add(Kind kind, const std::string& name, const v1::RenderJob& job);
  std::string take_inline(const std::string& what, const std::string& sha256, const std::string& data);
  void count_upload(uint64_t bytes, const std::string& what);
  void keep(const std::string& sha256, std::string bytes);
  void queue(std::size_t index);
  void advance();
  std::string describe(const std::string& sha256) const;

  AssetStore& store_;
  const Ticket& ticket_;
  std::optional<Lease> uploads_;  // Until they are imported.
  bool placeholder_textures_;
  uint32_t version_;
  std::vector<Import> imports_;
  std::shared_ptr<Lease> imported_;               // After the pins, since it knows assets by their addresses.
  std::deque<std::size_t> queued_;                // Imports whose files are there.
  std::vector<std::size_t> running_;              // Until they are counted.
  std::map<std::string, AssetCache::Pin> files_;  // By hash.
  std::map<std::string, std::vector<std::size_t>> awaited_;  // By hash, the imports that wait for it.
  uint64_t uploaded_bytes_ = 0;

  std::chrono::steady_clock::time_point progressed_ = std::chrono::steady_clock::now();

  // The file whose chunks are arriving.
  std::string arriving_hash_;
  uint64_t arriving_size_ = 0;
  std::string arriving_;
};

}  // namespace offstage::server
