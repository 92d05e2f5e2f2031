#include "server/context.h"

namespace offstage::server {

Context::Context(const Options& options)
    : options_(options),
      assets_(options.cache_bytes, options.cache_folder),
      renderer_(
          std::async(std::launch::async, [this] { return std::make_unique<frame::Renderer>(options_.renderer); })),
      // An encoder's task starts by waiting for its frame, so those still on the GPU each take up a thread.
      encoders_(std::thread::hardware_concurrency() + options.renderer.frames_in_flight) {}

frame::Renderer& Context::renderer() const { return *renderer_.get(); }

}  // namespace offstage::server
