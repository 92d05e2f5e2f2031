// Checked mode's model of the GPU's timeline: resource states, defined contents, and ordering between queues.
//
// It stands in for the Windows debug layer. Ordering is judged by vector clocks, from the waits that were asked for and
// not from what happened to finish, so a missing Wait is caught even where all queues are really one.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "renderer/check/trace.h"

namespace offstage::check {

class Checker {
 public:
  // With no handler, the first violation is thrown.
  explicit Checker(std::function<void(const std::string&)> on_violation) : on_violation_(std::move(on_violation)) {}

  void report(const std::string& violation) const;

  // The list is about to run on `queue`, which then signals `value`. If this throws, the model is as it was.
  void submit(uint32_t queue, uint64_t value, const Trace& trace);
  void queue_waits(uint32_t queue, uint32_t other, uint64_t value);
  void host_waited(uint32_t queue, uint64_t value);

  // The CPU is about to do something, such as "read" or "resized", that the GPU must have finished with it for.
  void require_idle(const Resource& resource, std::string_view action);

  // For swap chains.
  void set_back_buffer(Resource& resource, uint32_t queue, bool current);
  void presents(Resource& resource, bool discards);
  bool host_saw(uint32_t queue, uint64_t value);

 private:
  void join(Clock& clock, uint32_t queue, uint64_t value) const;

  std::function<void(const std::string&)> on_violation_;
  std::mutex mutex_;
  Clock host_{};                                                // What the CPU has seen finish.
  std::array<Clock, kQueueCount> queues_{};                     // What each queue's next work comes after.
  std::array<std::map<uint64_t, Clock>, kQueueCount> signals_;  // What each signal that the CPU has not seen implies.
};

}  // namespace offstage::check
