#include "renderer/rays/needs.h"

#include <algorithm>

#include "renderer/draw/lights.h"

namespace offstage::rays {

bool is_straight(const scene::Material& material) {
  constexpr float kSmoothEnough = 0.07F;  // As in crossing.hlsli.
  if (!materials::has_layer(material, scene::Layer::kTransmission)) return true;
  return !materials::has_layer(material, scene::Layer::kVolume) && material.roughness < kSmoothEnough;
}

Needs needs_of(const scene::PosedScene& scene, const scene::Lighting& lighting, const scene::Look& look,
               const passes::DrawList& draws) {
  using passes::Batch;
  const auto any = [&](const auto& test) { return std::ranges::any_of(draws.all(), test); };
  const bool triangles = any([](const Batch& batch) { return batch.triangles(); });
  const bool lit = triangles && any([](const Batch& batch) { return batch.in_view > 0 && !batch.unlit(); });
  const bool casters = std::ranges::any_of(scene.lights, &scene::Light::shadows) || !passes::suns(lighting).empty();
  Needs needs{.shadows = (lit && casters) || (lighting.ground_shadow > 0 && triangles)};
  if (look.quality == scene::Quality::kHigh && triangles) {
    needs.paths = true;
    return needs;
  }
  needs.occlusion = look.ambient_occlusion && lit;
  needs.layers = any([](const Batch& batch) { return batch.layered() && batch.in_view > 0; });
  needs.bends =
      any([](const Batch& batch) { return batch.layered() && batch.in_view > 0 && !is_straight(batch.material()); });
  return needs;
}

}  // namespace offstage::rays
