#include "renderer/draw/lights.h"

#include <algorithm>
#include <cmath>

#include "renderer/draw/view.h"

namespace offstage::passes {

std::vector<LightConstants> scene_lights(const scene::PosedScene& scene, const scene::Camera& camera) {
  constexpr float kWidest = 1.5F;  // Radians.
  std::vector<LightConstants> lights;
  for (const scene::Light& light : scene.lights) {
    const bool local = light.kind != scene::LightKind::kDirectional;
    LightConstants result{.position = local ? light.position - eye_of(camera) : glm::dvec3(0),
                          .inverse_range = light.range ? 1 / *light.range : 0,
                          .direction = light.direction,
                          .local = local ? 1.0F : 0.0F,
                          .color = light.color * light.intensity,
                          .radius = local ? light.radius : std::tan(std::min(light.radius, kWidest)),
                          .shadows = light.shadows ? 1.0F : 0.0F};
    if (light.kind == scene::LightKind::kSpot) {
      result.cone_scale = 1 / std::max(std::cos(light.inner_cone) - std::cos(light.outer_cone), 1e-3F);
      result.cone_offset = -std::cos(light.outer_cone) * result.cone_scale;
    }
    lights.push_back(result);
  }
  return lights;
}

std::vector<LightConstants> suns(const scene::Lighting& lighting) {
  std::vector<LightConstants> lights;
  if (lighting.intensity == 0) return lights;
  for (const scene::Sun& sun : lighting.environment->suns) {
    lights.push_back({.direction = -world_direction(lighting, sun.direction),
                      .color = sun.illuminance * lighting.intensity,
                      .radius = sun.radius});
  }
  return lights;
}

}  // namespace offstage::passes
