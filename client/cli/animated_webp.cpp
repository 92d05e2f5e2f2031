#include "client/cli/animated_webp.h"

#include <fmt/format.h>
#include <webp/mux.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "common/error.h"

namespace offstage::cli {
namespace {

constexpr double kShortestFrameMs = 11;
constexpr double kLongestFrameMs = (1 << 24) - 1;

void require(WebPMuxError code) {
  if (code == WEBP_MUX_OK) return;
  throw Error(Reason::kInternal,
              fmt::format("cannot assemble the animated WebP (libwebp error {})", static_cast<int>(code)));
}

}  // namespace

AnimatedWebp::AnimatedWebp(double frames_per_second)
    : frame_ms_(1000 / frames_per_second), stride_(stride(frames_per_second)) {}

uint32_t AnimatedWebp::stride(double frames_per_second) {
  return static_cast<uint32_t>(
      std::clamp<double>(std::ceil(kShortestFrameMs * frames_per_second / 1000), 1, UINT32_MAX));
}

void AnimatedWebp::add(std::string_view still) {
  if (frames_++ % stride_ == 0) stills_.emplace_back(still);
}

std::string AnimatedWebp::finish() {
  const std::unique_ptr<WebPMux, void (*)(WebPMux*)> mux(WebPMuxNew(), WebPMuxDelete);
  // Frames that are too few for a stride of their own go to the one before.
  const uint32_t shown = std::max(frames_ / stride_, 1U);
  // Durations are whole milliseconds. Rounding the times, not the durations, keeps the total right.
  const auto start_of = [&](uint32_t index) {
    return std::round((index < shown ? index * stride_ : frames_) * frame_ms_);
  };
  for (uint32_t i = 0; i < shown; ++i) {
    WebPMuxFrameInfo frame{};
    frame.bitstream = {reinterpret_cast<const uint8_t*>(stills_.at(i).data()), stills_.at(i).size()};
    frame.duration = static_cast<int>(std::clamp(start_of(i + 1) - start_of(i), kShortestFrameMs, kLongestFrameMs));
    frame.id = WEBP_CHUNK_ANMF;
    frame.dispose_method = WEBP_MUX_DISPOSE_NONE;
    frame.blend_method = WEBP_MUX_NO_BLEND;  // Or the last frame would show through what is transparent.
    require(WebPMuxPushFrame(mux.get(), &frame, 0));
  }
  const WebPMuxAnimParams parameters{.bgcolor = 0, .loop_count = 0};
  require(WebPMuxSetAnimationParams(mux.get(), &parameters));
  WebPData data{};
  require(WebPMuxAssemble(mux.get(), &data));
  const std::unique_ptr<WebPData, void (*)(WebPData*)> owner(&data, WebPDataClear);
  return {reinterpret_cast<const char*>(data.bytes), data.size};
}

}  // namespace offstage::cli
