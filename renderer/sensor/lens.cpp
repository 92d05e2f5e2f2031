#include "renderer/sensor/lens.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace offstage::sensor {
namespace {

constexpr double kStep = std::numbers::pi / 8192;

}  // namespace

Lens::Lens(const scene::Camera& camera) : camera_(camera) {
  if (!camera.distortion) return;
  const int steps = camera.distortion->fisheye ? 8100 : 4050;  // To 178 or 89 degrees.
  radii_.push_back(0);
  for (int i = 1; i <= steps; ++i) {
    const double radius = radius_at(*camera.distortion, i * kStep);
    if (!(radius > radii_.back()) || !std::isfinite(radius)) break;
    radii_.push_back(radius);
    widest_ = i * kStep;
  }
}

double radius_at(const scene::Distortion& distortion, double angle) {
  const auto& [fisheye, count, k] = distortion;
  const double r = fisheye ? angle : std::tan(angle);
  const double s = r * r;
  if (fisheye) return r * (1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3]))));
  return r * (1 + s * (k[0] + s * (k[1] + s * k[4]))) / (1 + s * (k[5] + s * (k[6] + s * k[7])));
}

glm::dvec2 Lens::tangential(const glm::dvec2& point) const {
  const auto& [fisheye, count, k] = camera_.distortion.value();
  if (fisheye) return glm::dvec2(0);
  const glm::dvec2 p(k[3], k[2]);
  return p * glm::dot(point, point) + 2 * glm::dot(p, point) * point;
}

std::optional<glm::dvec2> Lens::pixel_of(const glm::dvec3& point) const {
  const glm::dvec2 across(point);
  if (camera_.orthographic) return camera_.principal + camera_.focal * across;
  if (!camera_.distortion) {
    return point.z > 0 ? std::optional(camera_.principal + camera_.focal * across / point.z) : std::nullopt;
  }
  const double off_axis = glm::length(across);
  const double angle = std::atan2(off_axis, point.z);
  if (angle > widest_) return std::nullopt;
  if (off_axis == 0) return camera_.principal;
  return camera_.principal +
         camera_.focal * (across * (radius_at(*camera_.distortion, angle) / off_axis) + tangential(across / point.z));
}

std::optional<glm::dvec3> Lens::ray_of(const glm::dvec2& pixel) const {
  constexpr int kRounds = 100;
  const glm::dvec2 distorted = (pixel - camera_.principal) / camera_.focal;
  glm::dvec2 shift(0);
  for (int round = 0; round < kRounds; ++round) {
    const glm::dvec2 radial = distorted - shift;
    const double radius = glm::length(radial);
    const auto above = std::ranges::upper_bound(radii_, radius);
    if (above == radii_.end()) break;
    const double angle =
        kStep * (static_cast<double>(above - radii_.begin()) - ((*above - radius) / (*above - above[-1])));
    const glm::dvec3 ray(radial * (radius > 0 ? std::sin(angle) / radius : 0), std::cos(angle));
    const glm::dvec2 next = tangential(glm::dvec2(ray) / ray.z);
    if (glm::length((next - shift) * camera_.focal) < 1e-4) return ray;
    shift = next;
  }
  return std::nullopt;
}

}  // namespace offstage::sensor
