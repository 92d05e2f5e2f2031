#include "server/job/camera.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <glm/trigonometric.hpp>

#include "proto/merge.h"
#include "renderer/frame/request.h"
#include "renderer/sensor/lens.h"

namespace offstage::server {
namespace {

uint32_t side(uint32_t pixels, const Field& at) {
  if (pixels == 0 || pixels > frame::kMaxSize) {
    at.fail(fmt::format("is {}, but must be from 1 to {} pixels", pixels, frame::kMaxSize),
            pixels == 0 ? Reason::kInvalidJob : Reason::kLimitExceeded);
  }
  return pixels;
}

void read_placement(scene::CameraSettings& out, const v1::Camera& camera, const Field& at) {
  const std::vector<std::string_view> given = placements(camera);
  if (given.size() > 1) at.fail(fmt::format("has {}, but only one can place it", fmt::join(given, " and ")));

  (at / "from_model").text(camera.from_model());
  if (!camera.eye().empty()) out.eye = (at / "eye").vector(camera.eye());
  if (!camera.world_from_camera().empty()) {
    if (camera.axes() == v1::Camera::AXES_UNSPECIFIED) {
      (at / "axes")
          .fail("is missing, but world_from_camera needs it: OPENCV (+Y down, +Z forward) or GLTF (+Y up, -Z forward)");
    }
    const glm::dmat4 pose = (at / "world_from_camera").matrix(camera.world_from_camera());
    out.world_from_camera = camera.axes() == v1::Camera::OPENCV ? scene::flip_camera_axes(pose) : pose;
  }
  const v1::Orbit& orbit = camera.orbit();
  const Field orbit_at = at / "orbit";
  if (orbit.has_theta()) out.theta = (orbit_at / "theta").number(orbit.theta());
  if (orbit.has_phi()) out.phi = (orbit_at / "phi").number(orbit.phi());
  if (orbit.has_distance()) out.distance = (orbit_at / "distance").number(orbit.distance(), kNotNegative);
}

std::optional<scene::Distortion> read_distortion(const v1::Distortion& given, const Field& at) {
  const int count = given.coefficients_size();
  if (count == 0 && !given.fisheye()) return std::nullopt;
  if (count != 4 && (given.fisheye() || (count != 5 && count != 8))) {
    (at / "coefficients")
        .fail(fmt::format("has {} numbers, but must have {}", count,
                          given.fisheye() ? "a fisheye's k1 to k4" : "k1, k2, p1, p2, and optionally k3, or k3 to k6"));
  }
  scene::Distortion out{.fisheye = given.fisheye(), .count = static_cast<uint32_t>(count)};
  for (int i = 0; i < count; ++i) out.coefficients.at(i) = at.item("coefficients", i).number(given.coefficients(i));
  const bool bends = out.fisheye || out.coefficients != scene::Distortion().coefficients;
  return bends ? std::optional(out) : std::nullopt;
}

// Of the pinhole with that fisheye's focal length.
double pinhole_fov(const scene::Distortion& fisheye, double fov, const Field& at) {
  const double angle = glm::radians(at.number(fov, {.min = 0, .max = 356, .open_min = true})) / 2;
  const double radius = sensor::radius_at(fisheye, angle);
  if (radius <= 0) at.fail(fmt::format("is {}, but the fisheye's polynomial turns back before that", fov));
  return glm::degrees(2 * std::atan(radius));
}

void read_lens(scene::CameraSettings& out, const v1::Camera& camera, const Field& at) {
  out.distortion = read_distortion(camera.distortion(), at / "distortion");
  const bool by_default = camera.lens_case() == v1::Camera::LENS_NOT_SET && camera.from_model().empty();
  if (out.distortion && out.distortion->fisheye && (camera.has_fov() || by_default)) {
    out.fov = pinhole_fov(*out.distortion, by_default ? scene::kDefaultFov : camera.fov(), at / "fov");
  } else if (camera.has_fov()) {
    out.fov = (at / "fov").number(camera.fov(), {.min = 0, .max = 180, .open_min = true, .open_max = true});
  } else if (camera.has_ortho_height()) {
    out.ortho_height = (at / "ortho_height").number(camera.ortho_height(), kNotNegative);
  } else if (camera.has_intrinsics()) {
    const v1::Intrinsics& given = camera.intrinsics();
    const Field in = at / "intrinsics";
    out.intrinsics = {.focal = {(in / "fx").number(given.fx(), kPositive), (in / "fy").number(given.fy(), kPositive)},
                      .principal = {(in / "cx").number(given.cx()), (in / "cy").number(given.cy())}};
  }
}

void turn_inward(scene::CameraSettings& out, const v1::Camera& camera, scene::WorldAxes axes, const Field& at) {
  if (out.fit_box) out.fit_box = axes.size(*out.fit_box);
  if (is_mounted(camera)) {
    if (camera.has_orbit() || !camera.from_model().empty() || out.eye.has_value() != out.target.has_value())
      at.fail("has a parent, so it is placed by world_from_camera, by eye and target, or not at all");
    if (camera.up().empty()) out.up = axes.out(out.up);
    if (!out.eye && !out.world_from_camera)
      out.world_from_camera =
          camera.axes() == v1::Camera::GLTF ? glm::dmat4(1) : scene::flip_camera_axes(glm::dmat4(1));
    return;
  }
  if (out.world_from_camera) out.world_from_camera = axes.in(*out.world_from_camera);
  if (out.eye) out.eye = axes.in(*out.eye);
  if (out.target) out.target = axes.in(*out.target);
  if (!camera.up().empty()) out.up = axes.in(out.up);
}

}  // namespace

scene::CameraSettings read_camera(const v1::Camera& camera, scene::WorldAxes axes, const Field& at) {
  scene::CameraSettings out;
  if (camera.has_width()) out.width = side(camera.width(), at / "width");
  if (camera.has_height()) out.height = side(camera.height(), at / "height");
  (at / "axes").choice(camera.axes(), v1::Camera::Axes_MAX);
  read_placement(out, camera, at);
  read_lens(out, camera, at);
  if (!camera.target().empty()) out.target = (at / "target").vector(camera.target());
  if (!camera.up().empty()) out.up = (at / "up").direction((at / "up").vector(camera.up()));
  if (camera.has_clip_near()) out.clip_near = (at / "clip_near").number(camera.clip_near(), kNotNegative);
  if (camera.has_clip_far()) out.clip_far = (at / "clip_far").number(camera.clip_far(), kPositive);
  if (camera.has_margin()) {
    out.margin = (at / "margin").number(camera.margin(), {.min = 0, .max = 0.5, .open_max = true});
  }
  if (!camera.fit_box().empty())
    out.fit_box = (at / "fit_box").numbers(camera.fit_box(), {3}, "x, y and z", kNotNegative);
  if (camera.has_aperture()) out.aperture = (at / "aperture").number(camera.aperture(), {.min = 0.01, .max = 1000});
  if (camera.has_focus()) out.focus = (at / "focus").number(camera.focus(), kPositive);
  (at / "fit").choice(camera.fit(), v1::Camera::Fit_MAX);
  (at / "parent.node").text(camera.parent().node());
  turn_inward(out, camera, axes, at);
  return out;
}

}  // namespace offstage::server
