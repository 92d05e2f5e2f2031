// What every call of one server shares.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <future>
#include <memory>

#include "common/thread_pool.h"
#include "renderer/frame/renderer.h"
#include "server/assets.h"

namespace offstage::server {

struct Options {
  frame::RendererOptions renderer;
  uint64_t cache_bytes = uint64_t{2} << 30;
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

  // Waits for the device. Throws, every time, if it could not be opened.
  frame::Renderer& renderer() const;

  const Options& options() const { return options_; }
  AssetStore& assets() { return assets_; }
  ThreadPool& encoders() { return encoders_; }
  JobCounters& counters() { return counters_; }

 private:
  Options options_;
  JobCounters counters_;
  AssetStore assets_;
  std::shared_future<std::unique_ptr<frame::Renderer>> renderer_;
  ThreadPool encoders_;  // Last: its tasks wait for the renderer's results.
};

}  // namespace offstage::server
