// Decides whose frame goes to the GPU next. Any number of threads may use it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace offstage::frame {

// Clients take turns, one part of a frame each. A part on the GPU cannot be overtaken or recalled, so a client has
// several in flight only while its frames are known to be quick. Client 0 stands for callers that are each on their
// own.
class Scheduler {
 public:
  explicit Scheduler(uint32_t slots, std::chrono::milliseconds quick = std::chrono::milliseconds(250))
      : slots_(slots), quick_(quick) {}

  // The sole right to record, with a slot free for the frame.
  class Recording {
   public:
    // Waits. Throws kCancelled soon after `cancelled`, which may be empty, returns true.
    Recording(Scheduler& scheduler, uint64_t client, const std::function<bool()>& cancelled);
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    // Takes the slot, for as long as the result lives.
    std::shared_ptr<void> fly();

   private:
    Scheduler& scheduler_;
    uint64_t client_;
  };

  uint32_t slots() const { return slots_; }
  uint32_t waiting() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Client {
    uint64_t last_turn = 0;
    uint32_t in_flight = 0;
    bool quick = false;
  };
  struct Waiter {
    uint64_t client = 0;
    uint64_t arrived = 0;
    bool chosen = false;
    std::condition_variable changed;
  };

  void choose();
  void land(uint64_t id, Clock::time_point submitted);

  const uint32_t slots_;
  const std::chrono::milliseconds quick_;
  mutable std::mutex mutex_;
  std::map<uint64_t, Client> clients_;
  std::list<Waiter*> waiters_;  // In the order they came.
  uint64_t clock_ = 0;          // Counts arrivals and turns.
  uint32_t in_flight_ = 0;
  bool taken_ = false;
  Clock::time_point last_landing_;
};

}  // namespace offstage::frame
