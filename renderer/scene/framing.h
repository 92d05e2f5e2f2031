// From what a job says about a camera to a camera with nothing left to decide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "renderer/scene/pose.h"

namespace offstage::scene {

// Job version 1 fixes these.
inline constexpr double kDefaultTheta = 30;
inline constexpr double kDefaultPhi = 70;
inline constexpr double kDefaultFov = 30;
inline constexpr double kDefaultMargin = 0.06;

// OpenCV's, in pixels.
struct Intrinsics {
  glm::dvec2 focal{1};
  glm::dvec2 principal{0};
};

// Angles are in degrees. Where two fields decide the same thing, the one listed first wins.
struct CameraSettings {
  uint32_t width = 1024;
  uint32_t height = 1024;

  // Where it stands.
  std::optional<glm::dmat4> world_from_camera;  // Rigid, in glTF's axes: see flip_camera_axes().
  std::optional<PosedCamera> file_camera;       // Also gives the lens and clip planes that are not set below.
  std::optional<glm::dvec3> eye;
  double theta = kDefaultTheta;  // eye = target + distance (sin phi sin theta, cos phi, sin phi cos theta).
  double phi = kDefaultPhi;
  std::optional<double> distance;  // By default the subject fills the picture up to the margin.
  // By default the middle of the subject's box; with no distance either, the point that centres it in the picture.
  std::optional<glm::dvec3> target;
  glm::dvec3 up{0, 1, 0};             // With `eye`.
  double margin = kDefaultMargin;     // The share of the picture left empty at each side, from 0 to below 0.5.
  std::optional<glm::dvec3> fit_box;  // Is fitted in place of the subject, which stands in the middle of its floor.

  // Its lens.
  std::optional<Intrinsics> intrinsics;
  std::optional<double> ortho_height;  // Metres; 0 fits the subject.
  std::optional<double> fov;           // Vertical.

  std::optional<double> clip_near;  // By default nothing in front of the camera is clipped.
  std::optional<double> clip_far;

  std::optional<double> aperture;  // An f-number, for a lens that gives this view on a sensor 24 mm high.
  std::optional<double> focus;     // Metres along the view axis. By default, as far as the target.
  std::optional<Distortion> distortion;
};

// What must stay in the picture: one pose, or all those of an animation.
struct Subject {
  std::size_t poses = 1;  // Of very many, an even spread is taken.
  std::function<std::shared_ptr<const PosedScene>(std::size_t)> pose;
  bool turning = false;  // The poses are given unturned, and will turn about Framing::pivot by any angle.
};

Subject still(std::shared_ptr<const PosedScene> scene);

struct Framing {
  Camera camera;         // Its clip planes suit every pose of the subject, at every turn.
  glm::dvec3 target{0};  // On the view axis: what the camera orbits.
  double distance = 0;
  glm::dvec3 pivot{0};  // For turntable(): the target if one was given, else the middle of the subject's box.
  Bounds bounds;        // Of every pose, unturned. Empty if there is nothing to see.
};

// Call it once for a whole turntable or animation. It reads vertices only when something is left to fit.
// Throws kInvalidJob, naming the setting, for one that is not finite or out of range.
Framing frame_camera(const CameraSettings& settings, const Subject& given);

// Sets the clip planes alone, for a camera that has moved or a scene that has changed.
void fit_clip_planes(Camera& camera, const Bounds& bounds, std::optional<double> clip_near = {},
                     std::optional<double> clip_far = {});

// Right, up and back, for a camera on an orbit.
glm::dmat3 orbit_axes(double theta_degrees, double phi_degrees);

// A size to go by, even for a single point.
double scale_of(const Bounds& bounds);

// Takes world_from_camera in OpenCV's camera axes (+Z forward, +Y down) to glTF's, and back.
glm::dmat4 flip_camera_axes(const glm::dmat4& world_from_camera);

}  // namespace offstage::scene
