#include "client/lib/retry.h"

#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace offstage::client {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kFirstPause = 100ms;
constexpr std::chrono::milliseconds kLongestPause = 10s;
constexpr std::chrono::milliseconds kBrief = 1s;
// A job that keeps being there when a device or a server goes down may be the cause, and must not visit them all.
constexpr uint32_t kStrikes = 3;

}  // namespace

bool Retry::may_pass(const Failure& failure) const {
  switch (failure.error.reason()) {
    case Reason::kQueueFull:
    case Reason::kStalled:
    case Reason::kDeviceLost:
      return true;
    case Reason::kUnavailable:
      return !connection_.is_private();  // No other server will take its place.
    default:
      return false;
  }
}

std::chrono::milliseconds Retry::pause_after(const Failure& failure, bool accepted) {
  if (!connection_.has_answered()) return brief_pause_after(failure);  // The address is probably wrong.
  const Error& error = failure.error;
  if (!may_pass(failure)) throw Error(error);
  if (error.reason() == Reason::kDeviceLost || (accepted && !failure.reported)) ++strikes_;
  if (retries_ >= connection_.options().retries || strikes_ >= kStrikes) {
    if (retries_ == 0) throw Error(error);
    throw Error(error.reason(), fmt::format("{} (gave up after {} tries)", error.what(), retries_ + 1));
  }
  const std::chrono::milliseconds pause = next_pause();
  if (connection_.options().on_retry) connection_.options().on_retry(error, pause);
  return pause;
}

std::chrono::milliseconds Retry::brief_pause_after(const Failure& failure) {
  if (!may_pass(failure) || retries_ >= connection_.options().retries) throw Error(failure.error);
  const std::chrono::milliseconds pause = next_pause();
  if (std::chrono::steady_clock::now() + pause > start_ + kBrief) throw Error(failure.error);
  return pause;
}

// Chance keeps clients that failed together from coming back together.
std::chrono::milliseconds Retry::next_pause() {
  const std::chrono::milliseconds most = std::min(kFirstPause * (1 << std::min(retries_++, 16U)), kLongestPause);
  std::random_device chance;
  return std::chrono::milliseconds(std::uniform_int_distribution(most.count() / 2, most.count())(chance));
}

}  // namespace offstage::client
