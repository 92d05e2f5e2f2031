#include "renderer/passes/lighting.h"

#include <algorithm>

#include "renderer/gpu/device/buffer_view.h"
#include "renderer/rays/ray_scene.h"

namespace offstage::passes {
namespace {

// For all of a pixel's lights. lavapipe ends a shader's loops after 65,535 rounds in all, and a ray takes about 50.
constexpr uint32_t kShadowRays = 256;
constexpr float kNarrow = 0.03F;  // As in shadow.hlsli.

uint32_t casters_among(const PassContext& context, const std::vector<LightConstants>& lights) {
  if (context.rays == nullptr) return 0;
  return static_cast<uint32_t>(std::ranges::count(lights, 1.0F, &LightConstants::shadows));
}

uint32_t most_rays(const PassContext& context, const std::vector<LightConstants>& lights) {
  return std::max(kShadowRays / std::max(casters_among(context, lights), 1U), 1U);
}

}  // namespace

View lit_view(const PassContext& context, const Illumination& light) {
  View view = context.view;
  ViewConstants& constants = view.constants;
  constants.light_count = static_cast<uint32_t>(light.lights.size());
  constants.pixel_rays = std::min(context.look.samples, 4U);
  constants.most_shadow_rays = most_rays(context, light.lights);
  if (context.rays != nullptr) constants.baked_reach = static_cast<float>(context.rays->baked_reach());
  if (light.occlusion)
    constants.occlusion_step = static_cast<float>(light.occlusion->step) / static_cast<float>(view.crop.step);
  if (light.ground) {
    constants.ground_area = light.ground->area;
    constants.ground_level = light.ground->level;
  }
  return view;
}

bool bind_lights(const PassContext& context, gpu::Variant& variant, const std::vector<LightConstants>& lights,
                 gpu::CommandList& list) {
  variant.texture("ENVIRONMENT", context.environment);
  variant.texture("BRDF_TABLE", context.brdf_table);
  variant.sampler("SMOOTH_FILTER", {});
  if (lights.empty()) return false;
  variant.texture("LIGHT_TABLE", gpu::float4_view(list.device(), list.upload(std::as_bytes(std::span(lights)))));
  const bool shadows = casters_among(context, lights) > 0;
  variant.flag("SHADOWS", shadows);
  return shadows;
}

void bind_occlusion(const PassContext& context, gpu::Variant& variant, const Occlusion& occlusion,
                    const std::string& prefix) {
  variant.texture(prefix + "DIFFUSE_OCCLUSION", context.read(occlusion.diffuse));
  variant.texture(prefix + "SPECULAR_OCCLUSION", context.read(occlusion.specular));
  variant.texture(prefix + "OCCLUSION_DEPTH", context.read(occlusion.depth));
}

gpu::Variant lit_variant(const PassContext& context, gpu::Variant variant, const Illumination& light,
                         gpu::CommandList& list) {
  if (bind_lights(context, variant, light.lights, list)) context.rays->bind(variant);
  if (light.occlusion) bind_occlusion(context, variant, *light.occlusion);
  return variant;
}

std::vector<gpu::TextureId> textures_of(const std::optional<Occlusion>& occlusion) {
  if (!occlusion) return {};
  return {occlusion->diffuse, occlusion->specular, occlusion->depth};
}

double work_of(const PassContext& context, const std::vector<LightConstants>& lights) {
  double work = 1;
  const uint32_t most = most_rays(context, lights);
  for (const LightConstants& light : lights) {
    work += 0.2;
    if (context.rays == nullptr || light.shadows == 0) continue;
    const bool wide = light.radius > (light.local > 0 ? 0 : kNarrow);
    work += context.rays->work() * std::min(wide ? 24U : 3U, most);
  }
  return work;
}

}  // namespace offstage::passes
