// Import in a child process, so that a crash or a runaway in a decoder fails one call and harms nothing else.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "renderer/import/import.h"

namespace offstage::sandbox {

// For decoding one model or environment.
struct Caps {
  uint64_t memory_bytes = uint64_t{16} << 30;  // Its files count too.
  uint32_t seconds = 300;                      // On the clock.
};

class Launcher;

// Every call has a new process, which sees that call's files alone. Any number of threads may call at once.
class Decoder {
 public:
  // Asked every few milliseconds, on another thread. When it is true the child is killed, and the call throws
  // kCancelled.
  using Abandoned = std::function<bool()>;

  // `program` is a name without ".exe", in the running program's folder.
  explicit Decoder(const Caps& caps = {}, std::string_view program = "offstage-decoder");
  ~Decoder();

  // As their namesakes in import.h. Besides their errors they throw kLimitExceeded at a
  // cap, and kInvalidAsset if the child crashes or its answer is unsound.
  scene::Model model(std::string_view name, const import::Files& files, const import::Options& options = {},
                     const Abandoned& abandoned = {});
  scene::Image texture(const scene::Image& encoded, uint32_t level, bool srgb, const Abandoned& abandoned = {});
  scene::Panorama environment(std::string_view bytes, const import::Limits& limits = {},
                              const Abandoned& abandoned = {});
  scene::Image picture(std::string_view bytes, const import::Limits& limits = {}, const Abandoned& abandoned = {});

 private:
  Launcher& launcher_for(const import::NeedsDecoder& need);

  Caps caps_;
  std::unique_ptr<Launcher> launcher_;
  std::mutex mutex_;
  std::map<import::Format, std::unique_ptr<Launcher>> own_launchers_;  // Each starts when it is first needed.
};

}  // namespace offstage::sandbox
