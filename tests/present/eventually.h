// Waiting for another thread or program, with a limit that only a hang reaches.
#pragma once

#include <chrono>
#include <thread>

namespace offstage::test {

inline constexpr std::chrono::seconds kPatience{60};

template <typename Condition>
bool eventually(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

}  // namespace offstage::test
