#include "server/preview/camera.h"

#include <cmath>
#include <glm/trigonometric.hpp>

namespace offstage::server {
namespace {

// Numbers lose the digits that move the picture by less than a float's own error.
constexpr double kPixels = 1e-4;
constexpr double kUnitStep = 1e-9;  // For the parts of a unit vector.
constexpr double kFovStep = 1e-7;

void describe_pose(v1::Camera& out, const scene::Camera& camera, const Settings& settings, double metres) {
  const v1::Camera::Axes axes = settings.axes;
  const glm::dmat4 pose = settings.world.out(
      axes == v1::Camera::OPENCV ? scene::flip_camera_axes(camera.world_from_camera) : camera.world_from_camera);
  out.set_axes(axes);
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      out.add_world_from_camera(present::rounded(pose[column][row], column < 3 || row == 3 ? kUnitStep : metres));
    }
  }
}

void describe_orbit(v1::Camera& out, const present::Orbit& orbit, scene::WorldAxes world) {
  out.mutable_orbit()->set_theta(orbit.theta);
  out.mutable_orbit()->set_phi(orbit.phi);
  out.mutable_orbit()->set_distance(orbit.distance);
  for (int axis = 0; axis < 3; ++axis) out.add_target(world.out(orbit.target)[axis]);
}

void describe_lens(v1::Camera& out, const scene::Camera& camera, const present::Orbit& orbit, bool intrinsics) {
  if (orbit.ortho_height) {
    out.set_ortho_height(*orbit.ortho_height);
  } else if (intrinsics) {
    v1::Intrinsics& lens = *out.mutable_intrinsics();
    lens.set_fx(camera.focal.x);
    lens.set_fy(camera.focal.y);
    lens.set_cx(camera.principal.x);
    lens.set_cy(camera.principal.y);
  } else {
    out.set_fov(present::rounded(glm::degrees(2 * std::atan(camera.height / (2 * camera.focal.y))), kFovStep));
  }
}

}  // namespace

v1::Camera job_camera(const present::Shown& shown, const Settings& settings, bool turns) {
  const scene::Camera& camera = shown.moment.request.camera;
  v1::Camera out;
  out.set_width(camera.width);
  out.set_height(camera.height);

  const present::Orbit exact = present::orbit_of(camera, shown.moment.target);
  const present::Orbit orbit = present::rounded(exact, camera, kPixels);
  const glm::dvec4 level_right = present::placed(camera, exact).world_from_camera[0];
  // An orbit has no roll, and its target would also become the turntable's pivot.
  if (turns || glm::distance(level_right, camera.world_from_camera[0]) > kUnitStep) {
    describe_pose(out, camera, settings, kPixels * exact.ortho_height.value_or(exact.distance) / camera.height);
    if (turns && settings.camera.target) {
      for (int axis = 0; axis < 3; ++axis) out.add_target(settings.world.out(*settings.camera.target)[axis]);
    }
  } else {
    describe_orbit(out, orbit, settings.world);
  }
  describe_lens(out, camera, orbit, settings.camera.intrinsics.has_value());

  if (settings.given_camera.has_parent()) out.mutable_parent();  // An empty one, since this camera is in the world.
  if (settings.camera.aperture) {
    out.set_aperture(*settings.camera.aperture);
    out.set_focus(camera.focus);
  }

  // A model's camera brings planes that would otherwise be lost with it.
  const bool models_own = !settings.model_camera.empty() && !shown.camera_moved;
  if (models_own || settings.camera.clip_near) out.set_clip_near(camera.clip_near);
  if (models_own || settings.camera.clip_far) out.set_clip_far(camera.clip_far);
  return out;
}

}  // namespace offstage::server
