#include "renderer/scene/framing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>
#include <span>
#include <utility>
#include <vector>

#include "common/error.h"
#include "renderer/scene/extent.h"
#include "renderer/scene/shapes.h"

namespace offstage::scene {
namespace {

constexpr std::size_t kMostPoses = 256;
constexpr double kSensorHeight = 0.024;

template <typename... Values>
void require(bool holds, fmt::format_string<Values...> message, Values&&... values) {
  if (!holds) throw Error(Reason::kInvalidJob, "camera: " + fmt::format(message, std::forward<Values>(values)...));
}

void check_point(std::string_view name, const std::optional<glm::dvec3>& point) {
  if (point) require(is_finite(*point), "{} is ({}, {}, {}); it must be finite", name, point->x, point->y, point->z);
}

void check_length(std::string_view name, std::optional<double> value) {
  if (value)
    require(std::isfinite(*value) && *value >= 0, "{} is {}; it must be finite and not negative", name, *value);
}

void check_pose(const glm::dmat4& matrix) {
  require(is_finite(matrix), "world_from_camera must be finite");
  require(glm::transpose(matrix)[3] == glm::dvec4(0, 0, 0, 1),
          "the last row of world_from_camera must be 0 0 0 1; is the matrix transposed?");
  const glm::dmat3 rotation(matrix);
  const glm::dmat3 error = glm::transpose(rotation) * rotation - glm::dmat3(1);
  // The slack is for matrices printed to three decimals.
  require(std::max({glm::length(error[0]), glm::length(error[1]), glm::length(error[2])}) < 5e-3 &&
              glm::determinant(rotation) > 0,
          "world_from_camera must be a rotation and a translation, with no scale or mirroring");
}

void check(const CameraSettings& settings) {
  require(settings.width > 0 && settings.height > 0, "the size is {}x{}; each side must be at least 1", settings.width,
          settings.height);
  if (settings.world_from_camera) check_pose(*settings.world_from_camera);
  check_point("eye", settings.eye);
  check_point("target", settings.target);
  check_point("up", settings.up);
  require(glm::length(settings.up) > 0, "up must not be (0, 0, 0)");
  require(std::isfinite(settings.theta) && std::isfinite(settings.phi), "the orbit is {}, {}; it must be finite",
          settings.theta, settings.phi);
  check_length("the orbit's radius", settings.distance);
  check_length("the orthographic height", settings.ortho_height);
  check_length("near", settings.clip_near);
  check_length("far", settings.clip_far);
  require(settings.margin >= 0 && settings.margin < 0.5, "the margin is {}; it must be from 0 to below 0.5",
          settings.margin);
  if (settings.fov) {
    require(*settings.fov > 0 && *settings.fov < 180, "fov is {}; it must be between 0 and 180 degrees", *settings.fov);
  }
  if (settings.intrinsics) {
    const auto& [focal, principal] = *settings.intrinsics;
    require(focal.x > 0 && focal.y > 0 && std::isfinite(focal.x + focal.y + principal.x + principal.y),
            "the intrinsics are {}, {}, {}, {}; all must be finite, and the focal lengths above 0", focal.x, focal.y,
            principal.x, principal.y);
  }
}

// An orthographic height that is still to be fitted leaves the focal lengths at 0.
Camera lens_of(const CameraSettings& settings) {
  Camera camera{.width = settings.width, .height = settings.height};
  camera.principal = (glm::dvec2(camera.width, camera.height) - 1.0) / 2.0;
  std::optional<double> ortho_height = settings.ortho_height;
  double fov = glm::radians(settings.fov.value_or(kDefaultFov));
  if (settings.file_camera && !settings.ortho_height && !settings.fov) {
    const ModelCamera& lens = settings.file_camera->lens;
    if (lens.orthographic) ortho_height = 2 * std::abs(lens.half_extent.y);
    fov = lens.vertical_fov;
  }
  if (settings.intrinsics) {
    camera.focal = settings.intrinsics->focal;
    camera.principal = settings.intrinsics->principal;
  } else if (ortho_height) {
    camera.orthographic = true;
    camera.focal = glm::dvec2(*ortho_height > 0 ? camera.height / *ortho_height : 0);
  } else {
    camera.focal = glm::dvec2(camera.height / (2 * std::tan(fov / 2)));
  }
  return camera;
}

glm::dmat3 look_axes(const glm::dvec3& eye, const glm::dvec3& target, const glm::dvec3& up) {
  require(glm::distance(eye, target) > 0, "eye and target are both ({}, {}, {}); they must differ", eye.x, eye.y,
          eye.z);
  const glm::dvec3 back = glm::normalize(eye - target);
  glm::dvec3 right = glm::cross(glm::normalize(up), back);
  // Looking straight along `up`, +X is to the right, as it is for an orbit.
  if (glm::length(right) < 1e-9) right = std::abs(back.x) < 0.9 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 0, -1);
  const glm::dvec3 top = glm::normalize(glm::cross(back, right));
  return {glm::cross(top, back), top, back};
}

glm::dmat4 placed(const glm::dmat3& axes, const glm::dvec3& eye) {
  glm::dmat4 matrix(axes);
  matrix[3] = glm::dvec4(eye, 1);
  return matrix;
}

// Poses are made when needed and not kept, since each may hold its own copy of a skinned mesh.
template <typename Visit>
void for_each_pose(const Subject& subject, const Visit& visit) {
  const std::size_t count = std::min(subject.poses, kMostPoses);
  for (std::size_t i = 0; i < count; ++i) {
    const auto scene = subject.pose(count == 1 ? 0 : i * (subject.poses - 1) / (count - 1));
    if (!scene->pieces.empty()) visit(*scene);
  }
}

Bounds swept(const Bounds& bounds, const glm::dvec3& pivot) {
  const glm::dvec3 furthest_corner = glm::max(pivot - bounds.min, bounds.max - pivot);
  const double radius = std::hypot(furthest_corner.x, furthest_corner.z);
  return {.min = {pivot.x - radius, bounds.min.y, pivot.z - radius},
          .max = {pivot.x + radius, bounds.max.y, pivot.z + radius}};
}

// Fits a camera to the subject's vertices. It works in view space: the camera's axes, about an origin on its axis.
// Each side of the picture, less the margin, is a plane through the eye, and must clear the vertex furthest along its
// normal. The sides are in the order right, left, top, bottom.
class Fitter {
 public:
  Fitter(const Subject& subject, const Framing& framing, const glm::dmat4& world_from_view, double margin)
      : subject_(subject), framing_(framing), axes_(world_from_view), origin_(world_from_view[3]) {
    const Camera& camera = framing.camera;
    const glm::dvec2 size(camera.width, camera.height);
    const glm::dvec2 before = camera.principal + 0.5 - size * margin;
    const glm::dvec2 after = size * (1 - margin) - 0.5 - camera.principal;
    room_ = {after.x, before.x, before.y, after.y};
    if (!camera.orthographic)
      slopes_ = room_ / glm::dvec4(camera.focal.x, camera.focal.x, camera.focal.y, camera.focal.y);

    const std::array directions{normal(0, slopes_[0]), normal(1, slopes_[1]), normal(2, slopes_[2]),
                                normal(3, slopes_[3]), glm::dvec3(0, 0, 1)};
    points_ = extremes(directions);
    for (int side = 0; side < 4; ++side) reach_[side] = glm::dot(point(side), normal(side, slopes_[side]));
  }

  // The nearest eye that sees it all. With `centered` it may leave the axis, to balance the picture.
  glm::dvec3 eye(bool centered) const {
    const double front = points_.back().z;
    const double scale = scale_of(framing_.bounds);
    if (framing_.camera.orthographic) {
      const glm::dvec2 middle(reach_[0] - reach_[1], reach_[2] - reach_[3]);
      return {centered ? middle / 2.0 : glm::dvec2(0), std::max(front, 0.0) + (3 * scale)};
    }
    double distance = std::max(front, 0.0) + (0.1 * scale);
    for (int side = 0; side < 4; ++side) {
      const int opposite = side ^ 1;
      if (centered) {
        distance = std::max(distance, (reach_[side] + reach_[opposite]) / (slopes_[side] + slopes_[opposite]));
      } else if (slopes_[side] > 0) {
        distance = std::max(distance, reach_[side] / slopes_[side]);
      }
    }
    if (!centered) return {0, 0, distance};
    return {balance(0, distance), balance(1, distance), distance};
  }

  // Pixels a metre, for an orthographic camera at `eye`.
  double magnification(const glm::dvec2& eye) const {
    const glm::dvec4 metres = (reach_ - glm::dvec4(eye.x, -eye.x, eye.y, -eye.y)) / room_;
    const double most = std::max({metres[0], metres[1], metres[2], metres[3]});
    return most > 0 ? 1 / most : framing_.camera.height;
  }

 private:
  static glm::dvec3 normal(int side, double slope) {
    glm::dvec3 result(0, 0, slope);
    result[side / 2] = side % 2 == 0 ? 1 : -1;
    return result;
  }

  const glm::dvec3& point(int side) const { return points_[static_cast<std::size_t>(side)]; }

  std::vector<glm::dvec3> extremes(std::span<const glm::dvec3> directions) const {
    std::vector<glm::dvec3> best;
    const glm::dvec3* pivot = subject_.turning ? &framing_.pivot : nullptr;
    for_each_pose(subject_, [&](const PosedScene& scene) {
      for (std::size_t i = 0; i < directions.size(); ++i) {
        const glm::dvec3 found = (furthest(scene, axes_ * directions[i], pivot) - origin_) * axes_;
        if (best.size() == i) best.push_back(found);
        if (glm::dot(found - best[i], directions[i]) > 0) best[i] = found;
      }
    });
    best.resize(directions.size(), glm::dvec3(0));
    return best;
  }

  // Where the eye stands along X or Y, so that the gaps at the two sides of the picture are equal.
  double balance(int axis, double distance) const {
    const int high = 2 * axis;
    const int low = high + 1;
    const double least = reach_[high] - (slopes_[high] * distance);
    const double most = (slopes_[low] * distance) - reach_[low];
    if (most - least < 1e-6 * distance) return (least + most) / 2;

    const auto between = [&](const glm::dvec3& a, const glm::dvec3& b) {
      const double near_a = 1 / (distance - a.z);
      const double near_b = 1 / (distance - b.z);
      return ((a[axis] * near_a) + (b[axis] * near_b) - (slopes_[high] - slopes_[low])) / (near_a + near_b);
    };
    // With room to spare, the outline is made by other vertices than those nearest the sides' planes.
    const double guess = between(point(high), point(low));
    const std::array directions{normal(high, (point(high)[axis] - guess) / (distance - point(high).z)),
                                normal(low, (guess - point(low)[axis]) / (distance - point(low).z))};
    const std::vector<glm::dvec3> outline = extremes(directions);
    return std::clamp(between(outline[0], outline[1]), least, most);
  }

  const Subject& subject_;
  const Framing& framing_;
  glm::dmat3 axes_;
  glm::dvec3 origin_;
  glm::dvec4 room_{0};  // Pixels from the principal point to each side.
  glm::dvec4 slopes_{0};
  glm::dvec4 reach_{0};
  std::vector<glm::dvec3> points_;  // The vertex nearest each side, then the one nearest the camera.
};

void fit_orbit(const CameraSettings& settings, const Subject& subject, Framing& framing) {
  Camera& camera = framing.camera;
  const glm::dmat3 axes = orbit_axes(settings.theta, settings.phi);
  glm::dvec3 eye(0, 0, settings.distance.value_or(4));
  if (!settings.distance && !framing.bounds.empty()) {
    const Fitter fitter(subject, framing, placed(axes, framing.target), settings.margin);
    eye = fitter.eye(!settings.target);
    camera.fitted = camera.focal.y == 0 || !camera.orthographic;
    if (camera.focal.y == 0) camera.focal = glm::dvec2(fitter.magnification(eye));
  }
  framing.target += axes * glm::dvec3(eye.x, eye.y, 0);
  framing.distance = eye.z;
  camera.world_from_camera = placed(axes, framing.target + axes[2] * eye.z);
}

void take_pose(const glm::dmat4& world_from_camera, Framing& framing) {
  const glm::dmat4& matrix = framing.camera.world_from_camera = rigid(world_from_camera);
  const double ahead = glm::dot(glm::dvec3(matrix[3]) - framing.pivot, glm::dvec3(matrix[2]));
  framing.distance = ahead > 0 ? ahead : scale_of(framing.bounds);
  framing.target = matrix * glm::dvec4(0, 0, -framing.distance, 1);
}

// A box of that size, around the subject's feet. Nothing if there is nothing to see.
std::optional<Subject> box_for(const Subject& subject, const glm::dvec3& size, Bounds& bounds) {
  for_each_pose(subject, [&](const PosedScene& scene) { bounds.add(tight_bounds(scene)); });
  if (bounds.empty()) return std::nullopt;
  const glm::dvec3 middle(bounds.center().x, bounds.min.y + (size.y / 2), bounds.center().z);
  const std::array box{
      Object{.model = shape_model(ShapeKind::kBox), .world_from_object = compose(middle, {0, 0, 0, 1}, size)}};
  Subject in_its_place = still(pose(box).scene);
  in_its_place.turning = subject.turning;
  return in_its_place;
}

}  // namespace

Subject still(std::shared_ptr<const PosedScene> scene) {
  return {.pose = [scene = std::move(scene)](std::size_t /*index*/) { return scene; }};
}

Framing frame_camera(const CameraSettings& settings, const Subject& given) {
  check(settings);
  Framing framing{.camera = lens_of(settings)};
  Camera& camera = framing.camera;

  Bounds within_box;
  const Subject subject = settings.fit_box ? box_for(given, *settings.fit_box, within_box).value_or(given) : given;
  const bool posed = settings.world_from_camera || settings.file_camera;
  const bool middle_matters = !settings.target && (!posed || subject.turning);
  for_each_pose(subject, [&](const PosedScene& scene) {
    framing.bounds.add(middle_matters ? tight_bounds(scene) : scene.bounds);
  });
  framing.pivot = settings.target.value_or(framing.bounds.empty() ? glm::dvec3(0) : framing.bounds.center());
  framing.target = framing.pivot;

  std::optional<double> clip_near = settings.clip_near;
  std::optional<double> clip_far = settings.clip_far;
  if (settings.world_from_camera) {
    take_pose(*settings.world_from_camera, framing);
  } else if (settings.file_camera) {
    take_pose(settings.file_camera->world_from_camera, framing);
    const ModelCamera& lens = settings.file_camera->lens;
    if (!clip_near && lens.clip_near > 0) clip_near = lens.clip_near;
    if (!clip_far) clip_far = lens.clip_far;
  } else if (settings.eye) {
    camera.world_from_camera = placed(look_axes(*settings.eye, framing.target, settings.up), *settings.eye);
    framing.distance = glm::distance(*settings.eye, framing.target);
  } else {
    fit_orbit(settings, subject, framing);
  }
  if (camera.focal.y == 0) {
    const Fitter fitter(subject, framing, camera.world_from_camera, settings.margin);
    camera.focal = glm::dvec2(fitter.magnification({0, 0}));
    camera.fitted = true;
  }
  camera.focus = settings.focus.value_or(framing.distance > 0 ? framing.distance : scale_of(framing.bounds));
  if (settings.aperture) {
    require(!camera.orthographic, "aperture needs a perspective camera, and this one is orthographic");
    camera.lens_radius = kSensorHeight * camera.focal.y / camera.height / *settings.aperture / 2;
  }

  camera.distortion = settings.distortion;
  require(!camera.distortion || !camera.orthographic,
          "distortion needs a perspective camera, and this one is orthographic");

  if (!within_box.empty()) framing.bounds.add(within_box);
  const bool sweeps = subject.turning && !framing.bounds.empty();
  fit_clip_planes(camera, sweeps ? swept(framing.bounds, framing.pivot) : framing.bounds, clip_near, clip_far);
  require(is_finite(camera.world_from_camera) && std::isfinite(camera.focal.y + camera.clip_far),
          "its numbers are too large or too small to work with");
  return framing;
}

void fit_clip_planes(Camera& camera, const Bounds& bounds, std::optional<double> clip_near,
                     std::optional<double> clip_far) {
  if (clip_near) require(camera.orthographic || *clip_near > 0, "near is {}; it must be above 0", *clip_near);
  if (clip_far) {
    require(*clip_far > clip_near.value_or(0), "far is {}; it must be above near, {}", *clip_far,
            clip_near.value_or(0));
  }
  const Bounds seen = bounds.empty() ? Bounds{glm::dvec3(0), glm::dvec3(0)}
                                     : transformed(bounds, glm::inverse(camera.world_from_camera));
  // Depth is a reversed float, so slack costs no precision. The ground shadow spreads beyond the scene's box.
  const double slack = 4 * scale_of(bounds);
  camera.clip_far = clip_far.value_or(std::max(-seen.min.z, 2 * clip_near.value_or(0)) + slack);
  const double nearest = std::min(-seen.max.z, camera.clip_far / 2);
  camera.clip_near = clip_near.value_or(camera.orthographic ? std::max(nearest - slack, 0.0)
                                                            : std::max(nearest / 20, camera.clip_far * 1e-7));
  require(camera.orthographic || camera.clip_near > 0, "far is {}, which leaves no room for near", camera.clip_far);
}

glm::dmat3 orbit_axes(double theta_degrees, double phi_degrees) {
  const double theta = glm::radians(theta_degrees);
  const double phi = glm::radians(phi_degrees);
  const glm::dvec3 back(std::sin(phi) * std::sin(theta), std::cos(phi), std::sin(phi) * std::cos(theta));
  const glm::dvec3 right(std::cos(theta), 0, -std::sin(theta));
  return {right, glm::cross(back, right), back};
}

double scale_of(const Bounds& bounds) { return bounds.empty() || bounds.radius() == 0 ? 1 : bounds.radius(); }

glm::dmat4 flip_camera_axes(const glm::dmat4& world_from_camera) {
  // Subtracting from 0 leaves no negative zero to show in a printed matrix.
  return {world_from_camera[0], 0.0 - world_from_camera[1], 0.0 - world_from_camera[2], world_from_camera[3]};
}

}  // namespace offstage::scene
