// Asked before anything large is allocated, so that work waits or is refused before the system has to kill for memory.
//
// It keeps no ledger of what is held. It measures what is left, which counts everything once: a software adapter's
// textures, the driver's compiled shaders, the allocator's waste and other processes. Any number of threads may use it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>

#include "common/memory.h"

namespace offstage {

class MemoryGate {
 public:
  // Memory that is about to be allocated, and so does not show yet. Nobody may wait for one while holding another.
  using Reservation = std::shared_ptr<void>;

  // `relieve` empties caches. It is called with no lock held.
  explicit MemoryGate(
      std::function<MemoryState()> measure, std::function<void()> relieve = [] {})
      : measure_(std::move(measure)), relieve_(std::move(relieve)) {}

  // Waits while other reservations are in the way. Throws kLimitExceeded for what could never fit, kOutOfMemory for
  // what does not even with empty caches, and kCancelled soon after `cancelled`, which may be empty, returns true.
  // `what` starts the message.
  [[nodiscard]] Reservation reserve(uint64_t bytes, std::string_view what, const std::function<bool()>& cancelled = {});

  // The same, for what the caller allocates at once, or only little by little.
  void require(uint64_t bytes, std::string_view what) { const Reservation passing = reserve(bytes, what); }

 private:
  using Clock = std::chrono::steady_clock;

  void release(uint64_t bytes);

  std::function<MemoryState()> measure_;
  std::function<void()> relieve_;
  std::mutex mutex_;
  std::condition_variable released_;
  uint64_t reserved_ = 0;
  uint64_t unmeasured_ = 0;  // What may still be granted on the strength of the last measurement.
  Clock::time_point measured_;
};

}  // namespace offstage
