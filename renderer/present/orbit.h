// A camera that a person moves around a point.
#pragma once

#include <optional>

#include "renderer/scene/camera.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::present {

// In a job's terms, so that a job can say it again.
struct Orbit {
  glm::dvec3 target{0};
  double theta = 0;  // Degrees.
  double phi = 90;
  double distance = 1;
  std::optional<double> ortho_height;
};

// The camera's place and direction, without its roll. `target` is on its axis.
Orbit orbit_of(const scene::Camera& camera, const glm::dvec3& target);

// With as few digits as move the picture through `lens` by no more than about this many pixels.
Orbit rounded(Orbit orbit, const scene::Camera& lens, double pixels);

// To a multiple of the power of ten at or below `step`, so that it prints short. A step of 0 changes nothing.
double rounded(double value, double step);

// What the mouse did, in pixels of the picture with y down, and notches of the wheel.
struct Gesture {
  glm::dvec2 turn{0};
  glm::dvec2 pan{0};
  double zoom = 0;
};

// The scene follows the mouse. `lens` gives the picture's size and focal length, and `radius` the scene's scale.
Orbit moved(Orbit orbit, const Gesture& gesture, const scene::Camera& lens, double radius);

// `lens`, put where the orbit says. Its clip planes are left as they are.
scene::Camera placed(scene::Camera lens, const Orbit& orbit);

}  // namespace offstage::present
