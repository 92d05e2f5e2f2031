#include "server/context.h"

namespace offstage::server {
namespace {

// An encoder's task starts by waiting for its frame, so those still on the GPU each take up a thread.
unsigned encoder_share(const Options& options) {
  return std::thread::hardware_concurrency() + options.renderer.frames_in_flight;
}

}  // namespace

Context::Context(const Options& options)
    : options_(options),
      admission_(options.load.max_jobs, options.load.job_bytes, options.limits.job.held_bytes),
      assets_(options.cache_bytes, options.cache_folder, options.disk_cache_bytes, options.limits,
              options.load.max_imports),
      gpu_(options.renderer, options.host),
      encoders_(encoder_share(options) + 1, encoder_share(options)) {}

}  // namespace offstage::server
