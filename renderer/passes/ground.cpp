#include "renderer/passes/ground.h"

#include <algorithm>

#include "renderer/draw/lights.h"
#include "renderer/draw/split_pass.h"
#include "renderer/passes/ground.hlsl.h"
#include "renderer/passes/ground_light.hlsl.h"
#include "renderer/passes/ground_mean.hlsl.h"
#include "renderer/passes/shadows.h"

namespace offstage::passes {
namespace {

constexpr uint32_t kSize = 256;  // As in ground.hlsli.

// The scene's box, and the disc of shadow under its centre.
struct Floor {
  glm::dvec3 center;
  glm::dvec3 half;
  double level;
  double radius;
};

Floor floor_of(const scene::Bounds& bounds, const scene::Lighting& lighting) {
  const glm::dvec3 center = bounds.center();
  const glm::dvec3 half = glm::max((bounds.max - bounds.min) / 2.0, std::max(bounds.radius() * 1e-3, 1e-9));
  // A little under the model, so that a flat base does not fight it for depth.
  const double level = lighting.ground_height.value_or(bounds.min.y) - center.y - bounds.radius() * 1e-4;
  const double footprint = std::hypot(half.x, half.z);
  return {center, half, level, 1.2 * footprint + 0.5 * std::clamp(half.y - level, 0.0, 4 * footprint)};
}

}  // namespace

scene::Bounds ground_bounds(const scene::PosedScene& scene, const scene::Lighting& lighting) {
  if (lighting.ground_shadow <= 0 || scene.bounds.empty()) return {};
  const auto [center, half, level, radius] = floor_of(scene.bounds, lighting);
  return {.min = center + glm::dvec3(-radius, level, -radius), .max = center + glm::dvec3(radius, level, radius)};
}

Ground add_ground_light(const PassContext& context) {
  const auto [center, half, level, radius] = floor_of(context.scene.bounds, context.lighting);
  const double half_width = 1.02 * std::max(half.x, half.z);
  const double half_height = 1.02 * half.y;

  const ShadowAtlas heights = create_shadow_atlas(context, "ground heights", 2, kSize);
  add_shadows(context, "ground heights", heights,
              std::array{parallel_light(context, {0, -1, 0}, center, half_width, half_height, 0),
                         parallel_light(context, {0, 1, 0}, center, half_width, half_height, 1)});

  const auto create = [&](const char* name) {
    return context.graph.create(name, {.width = kSize,
                                       .height = kSize,
                                       .format = DXGI_FORMAT_R16G16B16A16_FLOAT,
                                       .usage = gpu::Usage::kRenderTarget});
  };
  const gpu::TextureId traced = create("ground light");
  const Ground ground{.constants = {.center = center - eye_of(context.camera),
                                    .half_width = static_cast<float>(half_width),
                                    .half_height = static_cast<float>(half_height),
                                    .level = static_cast<float>(level),
                                    .radius = static_cast<float>(radius),
                                    .opacity = context.lighting.ground_shadow},
                      .light = create("ground mean"),
                      .under_all = center.y + level <= context.scene.bounds.min.y};
  add_screen_pass(context,
                  {.name = "ground light", .colors = {{traced, plan::Load::kOverwrite}}, .reads = {heights.texture}}, 4,
                  [&context, ground, heights](gpu::CommandList& list) {
                    gpu::Variant variant = context.variant(shaders::kGroundLight, list);
                    variant.bindings.constants[1] = list.constants(ground.constants);
                    variant.texture("HEIGHTS", context.read(heights.texture));
                    variant.texture("ENVIRONMENT", context.environment);
                    variant.sampler("SMOOTH_FILTER", {});
                    variant.draw_screen(list);
                  });
  add_screen_pass(context,
                  {.name = "ground mean", .colors = {{ground.light, plan::Load::kOverwrite}}, .reads = {traced}}, 0.1,
                  [&context, traced](gpu::CommandList& list) {
                    gpu::Variant variant{shaders::kGroundMean};
                    variant.texture("TRACED", context.read(traced));
                    variant.sampler("SMOOTH_FILTER", {});
                    variant.draw_screen(list);
                  });
  return ground;
}

void add_ground(const PassContext& context, const Canvas& canvas, const Ground& ground, const View& view) {
  plan::Pass pass = canvas.pass("ground");
  pass.reads = {ground.light};
  add_screen_pass(context, pass, 0.2, [&context, canvas, ground, view](gpu::CommandList& list) {
    gpu::Variant variant = canvas.variant(shaders::kGround);
    variant.bindings.constants = {view.upload(list), list.constants(ground.constants)};
    variant.texture("GROUND_LIGHT", context.read(ground.light));
    variant.sampler("SMOOTH_FILTER", {});
    variant.draw_screen(list, gpu::Depth::kTest, gpu::Blend::kPremultiplied);
  });
}

}  // namespace offstage::passes
