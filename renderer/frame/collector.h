// Waits for each part that has been submitted, and turns what it read back into results.
#pragma once

#include <exception>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "common/memory_gate.h"
#include "common/thread_pool.h"
#include "renderer/frame/result.h"
#include "renderer/frame/slot.h"

namespace offstage::frame {

// What the parts of a group add to, one after another.
struct Unfinished {
  std::vector<Result> results;
  std::vector<std::promise<Result>> promises;
  MemoryGate::Reservation room;
  QueueTimes times;
  std::exception_ptr failure;
  std::function<void()> on_hang;
  std::shared_future<void> read;  // Of its latest part. Only the caller's thread uses this.
};

// One thread waits, in order. Others copy the pixels, which takes longer than a GPU takes to draw them.
class Collector {
 public:
  Collector(gpu::Device& device, unsigned readers) : device_(device), readers_(readers) {}

  // In the order of submission. `flight` is dropped when the slot is free again.
  void add_part(const std::shared_ptr<Unfinished>& group, Slot& slot, Landing& landing, std::shared_ptr<void> flight);

  // After its last part.
  void deliver(const std::shared_ptr<Unfinished>& group, std::vector<Statistics> statistics, bool keeps_room);

 private:
  QueueTimes wait_for(Slot& slot, const std::function<void()>& on_hang);

  gpu::Device& device_;
  bool blamed_ = false;
  ThreadPool waiter_{1};
  ThreadPool readers_;
};

}  // namespace offstage::frame
