// What every call of one server shares.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>

#include "server/assets/intake.h"
#include "server/devices/renderer_host.h"
#include "server/load/admission.h"
#include "server/load/fair_pool.h"
#include "server/load/quarantine.h"

namespace offstage::server {

struct LoadOptions {
  uint32_t max_jobs = 128;
  uint32_t max_imports = AssetCache::default_threads();
  uint64_t job_bytes = uint64_t{8} << 30;
  std::chrono::seconds stall{120};  // For a client to send or read. 0 is for ever.
  std::chrono::seconds idle{3600};  // For its next view. 0 is for ever.
  std::chrono::seconds drain{25};   // For running jobs, once the server is asked to stop.
};

struct Options {
  frame::RendererOptions renderer;
  RendererHost::Options host;
  LoadOptions load;
  LimitSettings limits;
  AssetStore::Budgets cache;
  uint64_t memory_bytes = UINT64_MAX;  // For this process, besides what the system allows.
  std::filesystem::path cache_folder;  // Empty for no disk cache.
};

struct JobCounters {
  std::atomic<uint64_t> jobs = 0;
  std::atomic<uint64_t> failed = 0;
  std::atomic<uint64_t> frames = 0;
  std::atomic<uint32_t> active = 0;
};

class Context {
 public:
  // Returns at once: the device opens on another thread, while the first job uploads and imports.
  explicit Context(const Options& options);

  MemoryState memory() const;
  const Options& options() const { return options_; }
  AssetStore& assets() { return assets_; }
  Admission& admission() { return admission_; }
  RendererHost& gpu() { return gpu_; }
  Quarantine& quarantine() { return quarantine_; }
  FairPool& encoders() { return encoders_; }
  JobCounters& counters() { return counters_; }

 private:
  void relieve();

  Options options_;
  JobCounters counters_;
  MemoryGate memory_;
  Admission admission_;
  AssetStore assets_;
  Quarantine quarantine_;
  RendererHost gpu_;
  FairPool encoders_;  // Last: its tasks wait for the renderer's results.
};

}  // namespace offstage::server
