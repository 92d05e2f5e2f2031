// Starting, confining and ending a decoder's process: the part that differs between systems.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "renderer/sandbox/wire.h"

namespace offstage::sandbox {

// A decoder's exit statuses. Those of abort() on Windows, and of the sanitizers, are others.
inline constexpr int kOutOfMemoryStatus = 40;
inline constexpr int kNotConfinedStatus = 41;

struct Ending {
  enum class Kind : uint8_t { kCrash, kMemoryCap, kKilled, kNotConfined };
  Kind kind = Kind::kCrash;
  std::string description;  // Such as "signal 11, Segmentation fault".
};

// The server's end of one confined process. It never outlives this object for long, nor the server.
class Child : public Channel {
 public:
  // Makes reads and writes end, now and from now on. Any thread may call it.
  virtual void interrupt() = 0;
  // Kills it if it still runs, and waits until it has gone.
  virtual Ending end() = 0;
};

class Launcher {
 public:
  // Of a name without ".exe", in the running program's folder.
  static std::filesystem::path path_of(std::string_view program);
  static std::unique_ptr<Launcher> create(std::string_view program, uint64_t memory_bytes);
  virtual ~Launcher() = default;

  // Any number of threads may call it. Throws kInternal if the program cannot be run.
  virtual std::unique_ptr<Child> start() = 0;
};

// All of a decoder program's main(). `serve` runs in each confined child, once.
int run_decoder(const std::function<void(Channel&)>& serve);

}  // namespace offstage::sandbox
