// Still WebP pictures joined into an animation, without encoding them again.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/animation.h"

namespace offstage::cli {

// It loops for ever. The compressed frames stay in memory until finish().
class AnimatedWebp final : public Animation {
 public:
  explicit AnimatedWebp(double frames_per_second);

  // Browsers show a frame of 10 ms or less for 100 ms. To keep its speed, a faster animation holds one frame in this
  // many, each for as long as they all would have taken.
  static uint32_t stride(double frames_per_second);

  void add(std::string_view still) override;
  std::string finish() override;

 private:
  double frame_ms_;
  uint32_t stride_;
  uint32_t frames_ = 0;
  std::vector<std::string> stills_;
};

}  // namespace offstage::cli
