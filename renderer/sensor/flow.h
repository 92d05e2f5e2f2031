// Optical flow: where the surface in each pixel will be.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "renderer/outputs/table.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::sensor {

struct Moment {
  std::shared_ptr<const scene::PosedScene> scene;
  scene::Camera camera;
};

// `planes` has depth, pieces and elements. `points` is as remap() leaves it, or empty for a camera with no distortion.
// What is gone from the next scene stays where it is in the world.
std::vector<float> flow_of(const Moment& now, const Moment& next, const outputs::Planes& planes,
                           std::span<const glm::vec3> points);

}  // namespace offstage::sensor
