// The lights of a frame, as lights.hlsli reads them.
#pragma once

#include <vector>

#include "renderer/scene/look.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::passes {

struct LightConstants {
  glm::vec3 position{0};  // From the camera.
  float inverse_range = 0;
  glm::vec3 direction{0};
  float local = 0;  // 1 for a point or spot light, 0 for a directional one.
  glm::vec3 color{0};
  float radius = 0;  // Metres if it is local, else the tangent of its angle.
  float cone_scale = 0;
  float cone_offset = 1;
  float shadows = 1;
  float unused = 0;
};

std::vector<LightConstants> scene_lights(const scene::PosedScene& scene, const scene::Camera& camera);

// The environment's, which its atlas lacks.
std::vector<LightConstants> suns(const scene::Lighting& lighting);

}  // namespace offstage::passes
