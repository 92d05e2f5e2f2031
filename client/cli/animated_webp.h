// Still WebP pictures joined into an animation, without encoding them again.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct WebPMux;

namespace offstage::cli {

// It loops for ever. The compressed frames stay in memory until finish().
class AnimatedWebp {
 public:
  explicit AnimatedWebp(double frames_per_second);

  void add(std::string_view still);
  std::string finish();

 private:
  std::unique_ptr<WebPMux, void (*)(WebPMux*)> mux_;
  double frame_ms_;
  uint32_t frames_ = 0;
};

}  // namespace offstage::cli
