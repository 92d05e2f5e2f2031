// Time in a window: which step of an animation is due, and how fast frames come. The caller reads the clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>

namespace offstage::present {

using Clock = std::chrono::steady_clock;

// Advances by whole steps at a fixed rate. Slow frames skip steps, and fast ones do not add any.
class Playback {
 public:
  // Goes on from the step that it had reached.
  void set_clip(uint32_t steps, double steps_per_second, Clock::time_point now);

  // It holds at `step`, the one on show, and goes on from there.
  void pause(uint32_t step);
  void resume(Clock::time_point now);
  bool paused() const { return paused_; }

  uint32_t step(Clock::time_point now) const;

  // When step() next changes, or `latest` if that is sooner.
  Clock::time_point next_change(Clock::time_point now, Clock::time_point latest) const;

 private:
  double steps_since_start(Clock::time_point now) const;

  uint32_t steps_ = 1;
  double rate_ = 1;
  bool paused_ = false;
  uint32_t first_ = 0;  // The step at start_.
  Clock::time_point start_;
};

class RateMeter {
 public:
  void count(Clock::time_point now);

  // Frames a second, over the second before the last frame or, if it is longer, the gap before it. 0 until there are
  // two.
  double rate() const;

  // Whether frames have stopped coming.
  bool idle(Clock::time_point now) const;

 private:
  std::deque<Clock::time_point> frames_;
};

}  // namespace offstage::present
