// Whether a call that failed is made again, and when.
#pragma once

#include <chrono>
#include <cstdint>

#include "client/lib/connection.h"

namespace offstage::client {

class Retry {
 public:
  explicit Retry(const Connection& connection) : connection_(connection) {}

  // Whether it says nothing against the job itself.
  bool may_pass(const Failure& failure) const;

  // How long to wait before the job is sent again. Throws the failure if it is not to be. `accepted`: the server had
  // begun to draw.
  std::chrono::milliseconds pause_after(const Failure& failure, bool accepted);

  // The same, but only within a second of the start, and quietly.
  std::chrono::milliseconds brief_pause_after(const Failure& failure);

  // A new frame has come, so the counts start again.
  void reset() { retries_ = strikes_ = 0; }

 private:
  std::chrono::milliseconds next_pause();

  const Connection& connection_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint32_t retries_ = 0;
  uint32_t strikes_ = 0;
};

}  // namespace offstage::client
