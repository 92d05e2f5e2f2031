#include "client/cli/animated_webp.h"

#include <fmt/format.h>
#include <webp/mux.h>

#include <algorithm>
#include <cmath>

#include "common/error.h"

namespace offstage::cli {
namespace {

constexpr double kLongestFrameMs = (1 << 24) - 1;

void require(WebPMuxError code) {
  if (code == WEBP_MUX_OK) return;
  throw Error(Reason::kInternal,
              fmt::format("cannot assemble the animated WebP (libwebp error {})", static_cast<int>(code)));
}

}  // namespace

AnimatedWebp::AnimatedWebp(double frames_per_second)
    : mux_(WebPMuxNew(), WebPMuxDelete), frame_ms_(1000 / frames_per_second) {}

void AnimatedWebp::add(std::string_view still) {
  // Durations are whole milliseconds. Rounding the times, not the durations, keeps the total right.
  const double duration = std::round((frames_ + 1) * frame_ms_) - std::round(frames_ * frame_ms_);
  WebPMuxFrameInfo frame{};
  frame.bitstream = {reinterpret_cast<const uint8_t*>(still.data()), still.size()};
  frame.duration = static_cast<int>(std::clamp(duration, 1.0, kLongestFrameMs));
  frame.id = WEBP_CHUNK_ANMF;
  frame.dispose_method = WEBP_MUX_DISPOSE_NONE;
  frame.blend_method = WEBP_MUX_NO_BLEND;  // Or the last frame would show through what is transparent.
  require(WebPMuxPushFrame(mux_.get(), &frame, 1));
  ++frames_;
}

std::string AnimatedWebp::finish() {
  const WebPMuxAnimParams parameters{.bgcolor = 0, .loop_count = 0};
  require(WebPMuxSetAnimationParams(mux_.get(), &parameters));
  WebPData data{};
  require(WebPMuxAssemble(mux_.get(), &data));
  const std::unique_ptr<WebPData, void (*)(WebPData*)> owner(&data, WebPDataClear);
  return {reinterpret_cast<const char*>(data.bytes), data.size};
}

}  // namespace offstage::cli
