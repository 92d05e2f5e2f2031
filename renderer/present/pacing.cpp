#include "renderer/present/pacing.h"

#include <algorithm>
#include <cmath>

namespace offstage::present {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::seconds kRateWindow{1};

}  // namespace

void Playback::set_clip(uint32_t steps, double steps_per_second, Clock::time_point now) {
  if (steps == steps_ && steps_per_second == rate_) return;
  first_ = step(now) % steps;
  start_ = now;
  steps_ = steps;
  rate_ = steps_per_second;
}

void Playback::pause(uint32_t step) {
  paused_ = true;
  first_ = step % steps_;
}

void Playback::resume(Clock::time_point now) {
  if (paused_) start_ = now;
  paused_ = false;
}

double Playback::steps_since_start(Clock::time_point now) const {
  return std::floor(Seconds(now - start_).count() * rate_);
}

uint32_t Playback::step(Clock::time_point now) const {
  return paused_ ? first_ : static_cast<uint32_t>(std::fmod(first_ + steps_since_start(now), steps_));
}

Clock::time_point Playback::next_change(Clock::time_point now, Clock::time_point latest) const {
  const Seconds due((steps_since_start(now) + 1) / rate_);
  if (paused_ || steps_ == 1 || due >= latest - start_) return latest;
  return start_ + std::chrono::ceil<Clock::duration>(due);
}

void RateMeter::count(Clock::time_point now) {
  frames_.push_back(now);
  while (frames_.size() > 2 && now - frames_.front() > kRateWindow) frames_.pop_front();
}

double RateMeter::rate() const {
  if (frames_.empty() || frames_.back() == frames_.front()) return 0;
  return static_cast<double>(frames_.size() - 1) / Seconds(frames_.back() - frames_.front()).count();
}

bool RateMeter::idle(Clock::time_point now) const { return frames_.empty() || now - frames_.back() > kRateWindow; }

}  // namespace offstage::present
