// Metres along the view axis.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/error.h"
#include "renderer/outputs/table.h"

namespace offstage::outputs {
namespace {

constexpr double kLargestLevel = 65535;

Png png(const Planes& planes, const PngOptions& options) {
  encode::Png16 file = encode::depth_png(planes.pixels(planes.depth, kDepth), options.depth_scale);
  if (file.overflowed == 0) {
    const auto behind = std::ranges::count_if(planes.depth, [](float depth) { return depth < 0; });
    if (behind == 0) return {std::move(file.bytes)};
    return {std::move(file.bytes),
            fmt::format("{} pixels have a negative depth, and are 0 in the depth PNG: use NPY or EXR", behind)};
  }

  const double deepest = std::ranges::max(planes.depth);
  const std::string problem =
      fmt::format("{} pixels are deeper than {:g} m", file.overflowed, kLargestLevel / options.depth_scale);
  const std::string remedy =
      fmt::format("the deepest is {:.6g} m, so set depth_scale (--depth-scale) to {:g}, or use NPY or EXR", deepest,
                  std::pow(10.0, std::floor(std::log10(kLargestLevel / deepest))));
  if (!options.may_clip)
    throw Error(Reason::kInvalidJob, fmt::format("{}, which the depth PNG cannot hold: {}", problem, remedy));
  return {std::move(file.bytes), fmt::format("{} and are written as 0 in the depth PNG: {}", problem, remedy)};
}

}  // namespace

const Kind kDepth{.value = "dot(p.position, view_forward)", .png = png};

}  // namespace offstage::outputs
