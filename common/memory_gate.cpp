#include "common/memory_gate.h"

#include <fmt/format.h>

#include <utility>

#include "common/cancellation.h"
#include "common/error.h"

namespace offstage {
namespace {

constexpr uint64_t kMebibyte = 1 << 20;
constexpr uint64_t kHeadroom = 96 * kMebibyte;  // For all that is too small to ask for, and for compiling shaders.
constexpr std::chrono::milliseconds kMeasurementLife{100};

uint64_t mebibytes(uint64_t bytes) { return (bytes + kMebibyte - 1) / kMebibyte; }

}  // namespace

MemoryGate::Reservation MemoryGate::reserve(uint64_t bytes, std::string_view what,
                                            const std::function<bool()>& cancelled) {
  std::unique_lock lock(mutex_);
  for (bool relieved = false; bytes >= unmeasured_ || Clock::now() - measured_ > kMeasurementLife;) {
    const MemoryState state = measure_();
    measured_ = Clock::now();
    unmeasured_ = 0;
    if (bytes + kHeadroom > state.allowed) {
      throw Error(Reason::kLimitExceeded,
                  fmt::format("{} needs {} MiB of memory, but the server may use only {} MiB in all", what,
                              mebibytes(bytes + kHeadroom), state.allowed / kMebibyte));
    }
    if (reserved_ + bytes + kHeadroom <= state.available) {
      unmeasured_ = bytes + (state.available - reserved_ - bytes - kHeadroom) / 4;
      break;
    }

    if (bytes + kHeadroom <= state.available + reserved_) {
      released_.wait_for(lock, kCancellationCheck);
      lock.unlock();
      if (cancelled && cancelled()) throw cancellation();
    } else if (!std::exchange(relieved, true)) {
      lock.unlock();
      relieve_();
    } else {
      throw Error(
          Reason::kOutOfMemory,
          fmt::format("{} needs {} MiB of memory, but only {} of the {} MiB that the server may use are free", what,
                      mebibytes(bytes + kHeadroom), state.available / kMebibyte, state.allowed / kMebibyte));
    }
    lock.lock();
  }
  unmeasured_ -= bytes;
  reserved_ += bytes;
  lock.unlock();
  return {nullptr, [this, bytes](void*) { release(bytes); }};
}

void MemoryGate::release(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  reserved_ -= bytes;
  released_.notify_all();
}

}  // namespace offstage
