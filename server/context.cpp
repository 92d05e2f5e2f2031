#include "server/context.h"

#include "proto/sha256.h"
#include "server/assets/importers.h"

namespace offstage::server {
namespace {

// An encoder's task starts by waiting for its frame, so those still on the GPU each take up a thread.
unsigned encoder_share(const Options& options) {
  return std::thread::hardware_concurrency() + options.renderer.frames_in_flight;
}

std::string stored_shader(const DiskCache& disk, const std::string& description,
                          const std::function<std::string()>& compile) {
  const std::string hash = sha256(description);
  if (std::optional<std::string> kept = disk.load_shader(hash)) return *std::move(kept);
  const std::string bytecode = compile();
  disk.store_shader(hash, bytecode);
  return bytecode;
}

frame::RendererOptions connected(frame::RendererOptions options, AssetStore& assets) {
  options.residency.decode = std::bind_front(make_texture, std::ref(assets));
  options.device.shader_store = std::bind_front(stored_shader, std::cref(assets.disk));
  options.residency.memory = &assets.memory;
  return options;
}

}  // namespace

Context::Context(const Options& options)
    : options_(options),
      memory_([this] { return memory(); }, [this] { relieve(); }),
      admission_(options.load.max_jobs, options.load.job_bytes, options.limits.job.held_bytes),
      assets_(memory_, options.cache, options.cache_folder, options.limits, options.load.max_imports),
      gpu_(connected(options.renderer, assets_), options.host),
      encoders_(encoder_share(options) + 1, encoder_share(options)) {}

MemoryState Context::memory() const {
  MemoryState state = measure_memory();
  state.bound(options_.memory_bytes, resident_bytes());
  return state;
}

void Context::relieve() {
  assets_.cache.drop_idle();
  gpu_.empty_caches();
  release_free_memory();
}

}  // namespace offstage::server
