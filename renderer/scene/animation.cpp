#include "renderer/scene/animation.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace offstage::scene {
namespace {

enum class Part : uint8_t { kInTangent, kValue, kOutTangent };

std::span<const float> key(const Channel& channel, std::size_t index, Part part = Part::kValue) {
  const bool cubic = channel.interpolation == Interpolation::kCubicSpline;
  const std::size_t element = cubic ? (3 * index) + static_cast<std::size_t>(part) : index;
  return std::span(channel.values).subspan(element * channel.width, channel.width);
}

glm::dvec4 quaternion(std::span<const float> xyzw) {
  const glm::dvec4 value(xyzw[0], xyzw[1], xyzw[2], xyzw[3]);
  return glm::length(value) > 0 ? glm::normalize(value) : glm::dvec4(0, 0, 0, 1);
}

// Turns the short way round, at a steady rate.
std::vector<double> slerp(const glm::dvec4& from, glm::dvec4 to, double t) {
  if (glm::dot(from, to) < 0) to = -to;
  const double angle = std::acos(std::min(glm::dot(from, to), 1.0));
  const glm::dvec4 value = angle < 1e-6
                               ? glm::mix(from, to, t)
                               : (from * std::sin((1 - t) * angle) + to * std::sin(t * angle)) / std::sin(angle);
  return {value.x, value.y, value.z, value.w};
}

}  // namespace

std::vector<double> sample(const Channel& channel, double time) {
  // Key times are floats. Comparing as floats lets a time typed as 0.1 reach the key stored for 0.1.
  const auto after = std::ranges::upper_bound(channel.times, static_cast<float>(std::clamp(time, -1e38, 1e38)));
  const auto next = static_cast<std::size_t>(after - channel.times.begin());
  const std::size_t previous = std::max<std::size_t>(next, 1) - 1;
  const std::span from = key(channel, previous);
  std::vector<double> value(from.begin(), from.end());
  if (next == 0 || next == channel.times.size() || channel.interpolation == Interpolation::kStep ||
      channel.property == Animated::kVisibility) {
    return value;
  }

  const std::span to = key(channel, next);
  const double interval = double{channel.times[next]} - channel.times[previous];
  const double t = std::clamp((time - channel.times[previous]) / interval, 0.0, 1.0);
  if (channel.interpolation == Interpolation::kCubicSpline) {
    const std::span leaving = key(channel, previous, Part::kOutTangent);
    const std::span arriving = key(channel, next, Part::kInTangent);
    for (std::size_t i = 0; i < value.size(); ++i) {
      value[i] = std::lerp(value[i], double{to[i]}, t * t * (3 - (2 * t))) +
                 (interval * t * (1 - t) * (((1 - t) * leaving[i]) - (t * arriving[i])));
    }
    return value;
  }
  if (channel.property == Animated::kRotation) return slerp(quaternion(from), quaternion(to), t);
  for (std::size_t i = 0; i < value.size(); ++i) value[i] = std::lerp(value[i], double{to[i]}, t);
  return value;
}

}  // namespace offstage::scene
