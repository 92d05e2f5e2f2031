// Between pixels and directions, through a camera's distortion. Directions are in OpenCV's axes.
#pragma once

#include <optional>
#include <vector>

#include "renderer/scene/camera.h"

namespace offstage::sensor {

// In focal lengths, for a ray so far from the axis.
double radius_at(const scene::Distortion& distortion, double angle);

class Lens {
 public:
  explicit Lens(const scene::Camera& camera);

  // Nothing behind a pinhole, or beyond where the polynomial turns back.
  std::optional<glm::dvec2> pixel_of(const glm::dvec3& point) const;
  // Of a lens that distorts. It has unit length.
  std::optional<glm::dvec3> ray_of(const glm::dvec2& pixel) const;

 private:
  glm::dvec2 tangential(const glm::dvec2& point) const;

  scene::Camera camera_;
  double widest_ = 0;
  std::vector<double> radii_;  // They rise, at even steps of the angle up to that one.
};

}  // namespace offstage::sensor
