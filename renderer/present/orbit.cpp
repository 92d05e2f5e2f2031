#include "renderer/present/orbit.h"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "renderer/scene/framing.h"

namespace offstage::present {
namespace {

constexpr double kDegreesPerHeight = 180;  // For a drag from the picture's top to its bottom.
constexpr double kZoomPerNotch = 0.88;
constexpr double kPrecision = 0.05;  // Pixels. Finer digits would only clutter a view that is printed.
constexpr double kZoomRange = 1e5;   // Either way from the scene's radius.

glm::dmat3 axes(const Orbit& orbit) { return scene::orbit_axes(orbit.theta, orbit.phi); }

// At the target.
glm::dvec2 metres_a_pixel(const Orbit& orbit, const scene::Camera& lens) {
  return orbit.ortho_height ? glm::dvec2(*orbit.ortho_height / lens.height) : orbit.distance / lens.focal;
}

}  // namespace

Orbit orbit_of(const scene::Camera& camera, const glm::dvec3& target) {
  const glm::dvec3 right(camera.world_from_camera[0]);
  const glm::dvec3 back(camera.world_from_camera[2]);
  const double level = std::hypot(back.x, back.z);
  // Straight up or down, only the right-hand axis tells which way round the picture is.
  const double theta = level > 1e-9 ? std::atan2(back.x, back.z) : std::atan2(-right.z, right.x);
  Orbit orbit{.target = target,
              .theta = glm::degrees(theta),
              .phi = glm::degrees(std::atan2(level, back.y)),
              .distance = glm::distance(glm::dvec3(camera.world_from_camera[3]), target)};
  if (camera.orthographic) orbit.ortho_height = camera.height / camera.focal.y;
  return orbit;
}

double rounded(double value, double step) {
  const double scale = std::pow(10.0, -std::floor(std::log10(step)));
  const double result = std::round(value * scale) / scale;
  return std::isfinite(result) ? result + 0.0 : value;  // Adding 0 leaves no negative zero.
}

Orbit rounded(Orbit orbit, const scene::Camera& lens, double pixels) {
  const double metres = pixels * metres_a_pixel(orbit, lens).y;
  const double degrees = pixels * glm::degrees(1 / std::max<double>(lens.height, lens.orthographic ? 0 : lens.focal.y));
  for (int axis = 0; axis < 3; ++axis) orbit.target[axis] = rounded(orbit.target[axis], metres);
  orbit.theta = rounded(orbit.theta, degrees);
  orbit.phi = rounded(orbit.phi, degrees);
  orbit.distance = rounded(orbit.distance, metres);
  if (orbit.ortho_height) orbit.ortho_height = rounded(*orbit.ortho_height, metres);
  return orbit;
}

Orbit moved(Orbit orbit, const Gesture& gesture, const scene::Camera& lens, double radius) {
  // A camera that stands at its target can look around, but has nothing to zoom towards or pan by.
  if (orbit.distance == 0 && (gesture.zoom != 0 || gesture.pan != glm::dvec2(0))) {
    orbit.distance = radius;
    orbit.target -= axes(orbit)[2] * radius;
  }

  const glm::dvec2 degrees = gesture.turn * (kDegreesPerHeight / lens.height);
  orbit.theta = std::remainder(orbit.theta - degrees.x, 360.0);
  orbit.phi = std::clamp(orbit.phi - degrees.y, 0.0, 180.0);

  const glm::dvec2 metres = gesture.pan * metres_a_pixel(orbit, lens);
  orbit.target += axes(orbit) * glm::dvec3(-metres.x, metres.y, 0);

  if (gesture.zoom != 0) {
    double& scale = orbit.ortho_height ? *orbit.ortho_height : orbit.distance;
    scale = std::clamp(scale * std::pow(kZoomPerNotch, gesture.zoom), radius / kZoomRange, radius * kZoomRange);
  }
  return rounded(orbit, lens, kPrecision);
}

scene::Camera placed(scene::Camera lens, const Orbit& orbit) {
  const glm::dmat3 turned = axes(orbit);
  lens.world_from_camera = glm::dmat4(turned);
  lens.world_from_camera[3] = glm::dvec4(orbit.target + turned[2] * orbit.distance, 1);
  if (lens.orthographic && orbit.ortho_height) lens.focal = glm::dvec2(lens.height / *orbit.ortho_height);
  return lens;
}

}  // namespace offstage::present
