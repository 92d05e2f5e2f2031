#include "renderer/passes/ground.h"

#include <algorithm>

#include "renderer/draw/reduced_view.h"
#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/materials/record.h"
#include "renderer/passes/ground.hlsl.h"
#include "renderer/passes/ground_light.hlsl.h"
#include "renderer/passes/ground_mean.hlsl.h"
#include "renderer/passes/ground_shadow.hlsl.h"
#include "renderer/rays/ray_scene.h"

namespace offstage::passes {
namespace {

constexpr uint32_t kTracedSide =
    384;  // The environment's part is smooth, and is traced at no more texels than this squared.
constexpr double kRaysATexel = scene::kOverheadCount / 16.0;

// The disc of shadow under the scene's centre.
struct Floor {
  glm::dvec3 center;
  double level;  // Above the centre.
  double radius;
};

Floor floor_of(const scene::Bounds& bounds, const scene::Lighting& lighting) {
  const glm::dvec3 center = bounds.center();
  const glm::dvec3 half = glm::max((bounds.max - bounds.min) / 2.0, std::max(bounds.radius() * 1e-3, 1e-9));
  // A little under the model, so that a flat base does not fight it for depth.
  const double level = lighting.ground_height.value_or(bounds.min.y) - center.y - bounds.radius() * 1e-4;
  const double footprint = std::hypot(half.x, half.z);
  return {center, level, 1.4 * footprint + 0.6 * std::clamp(half.y - level, 0.0, 4 * footprint)};
}

// As floor.hlsli declares them.
struct FloorConstants {
  glm::vec3 center{0};  // Of the disc, from the camera.
  float radius = 0;
  glm::vec4 traced_area{0};
  glm::vec2 traced_size{0};  // In the pixels of the view that reads it.
  float opacity = 0;
  uint32_t fitted = 0;  // All of the subject is then within the picture, so its shadow must be too.
};

// The middles of its outer texels, as shares of the picture.
glm::vec4 inner_area(const View& view) {
  const ViewConstants& c = view.constants;
  return {(c.area_start + 0.5F) / c.size, (c.area_end - 0.5F) / c.size};
}

gpu::TextureId add_traced(const PassContext& whole, const View& view, const FloorConstants& floor) {
  const gpu::TextureId traced = create_storage(whole, view, "ground light", DXGI_FORMAT_R16G16B16A16_FLOAT);
  const gpu::TextureId distances = create_storage(whole, view, "ground distances", DXGI_FORMAT_R32_FLOAT);
  const gpu::TextureId mean = create_storage(whole, view, "ground mean", DXGI_FORMAT_R16G16B16A16_FLOAT);
  add_compute_pass(whole, {.name = "ground light", .queue = plan::Queue::kCompute, .writes = {traced, distances}}, view,
                   kRaysATexel * whole.rays->work() / 2, [=, &whole](gpu::CommandList& list) {
                     std::vector<glm::vec4> directions;
                     for (const glm::vec3& direction : whole.lighting.environment->overhead) {
                       directions.emplace_back(world_direction(whole.lighting, direction), 0);
                     }
                     gpu::Variant variant{shaders::kGroundLight, materials::record_macros()};
                     variant.bindings.constants[1] = list.constants(floor);
                     variant.sampler("SMOOTH_FILTER", {});
                     variant.texture("DIRECTIONS", gpu::float4_view(list.device(),
                                                                    list.upload(std::as_bytes(std::span(directions)))));
                     whole.rays->bind(variant);
                     variant.storage("RESULT", whole.write(traced));
                     variant.storage("DISTANCES", whole.write(distances));
                     return variant;
                   });
  add_compute_pass(
      whole, {.name = "ground mean", .queue = plan::Queue::kCompute, .reads = {traced, distances}, .writes = {mean}},
      view, 0.5, [=, &whole](gpu::CommandList&) {
        gpu::Variant variant{shaders::kGroundMean};
        variant.texture("TRACED", whole.read(traced));
        variant.texture("DISTANCES", whole.read(distances));
        variant.sampler("SMOOTH_FILTER", {});
        variant.storage("RESULT", whole.write(mean));
        return variant;
      });
  return mean;
}

}  // namespace

scene::Bounds ground_bounds(const scene::PosedScene& scene, const scene::Lighting& lighting) {
  if (lighting.ground_shadow <= 0 || scene.bounds.empty()) return {};
  const auto [center, level, radius] = floor_of(scene.bounds, lighting);
  return {.min = center + glm::dvec3(-radius, level, -radius), .max = center + glm::dvec3(radius, level, radius)};
}

Ground add_ground_shadow(const PassContext& whole, const std::vector<LightConstants>& lights) {
  const auto [center, level, radius] = floor_of(whole.scene.bounds, whole.lighting);
  const View coarse = reduced_view(whole, step_for(whole.camera, kTracedSide));
  const FloorConstants floor{.center = center + glm::dvec3(0, level, 0) - eye_of(whole.camera),
                             .radius = static_cast<float>(radius),
                             .traced_area = inner_area(coarse),
                             .opacity = whole.lighting.ground_shadow,
                             .fitted = whole.camera.fitted ? 1U : 0U};
  const gpu::TextureId traced = add_traced(whole, coarse, floor);

  PassContext fine = whole;
  fine.view = reduced_view(whole, step_to_fit(whole.camera, whole.pace.tile_side));
  const Ground ground{.shadow = create_storage(whole, fine.view, "ground shadow", DXGI_FORMAT_R16G16B16A16_FLOAT),
                      .area = inner_area(fine.view),
                      .level = floor.center.y,
                      .under_all = center.y + level <= whole.scene.bounds.min.y};
  const glm::vec2 traced_size = glm::vec2(coarse.size() * coarse.crop.step) / static_cast<float>(fine.view.crop.step);
  add_compute_pass(
      whole, {.name = "ground shadow", .queue = plan::Queue::kCompute, .reads = {traced}, .writes = {ground.shadow}},
      lit_view(fine, {.lights = lights}), (work_of(whole, lights) - 0.8) / 2, [=, &whole](gpu::CommandList& list) {
        FloorConstants constants = floor;
        constants.traced_size = traced_size;
        gpu::Variant variant{shaders::kGroundShadow, materials::record_macros()};
        variant.bindings.constants[1] = list.constants(constants);
        bind_lights(whole, variant, lights, list);
        whole.rays->bind(variant);
        variant.flag("GREY", whole.lighting.skybox);
        variant.texture("TRACED", whole.read(traced));
        variant.storage("RESULT", whole.write(ground.shadow));
        return variant;
      });
  return ground;
}

void add_ground(const PassContext& context, const Canvas& canvas, const Illumination& light) {
  const gpu::TextureId shadow = light.ground.value().shadow;
  plan::Pass pass = canvas.pass("ground");
  pass.reads = {shadow};
  add_screen_pass(context, pass, 0.2,
                  [&context, canvas, shadow, view = lit_view(context, light)](gpu::CommandList& list) {
                    gpu::Variant variant = canvas.variant(shaders::kGround);
                    variant.bindings.constants[0] = view.upload(list);
                    variant.texture("GROUND_SHADOW", context.read(shadow));
                    variant.sampler("SMOOTH_FILTER", {});
                    variant.draw_screen(list, gpu::Depth::kTest, gpu::Blend::kPremultiplied);
                  });
}

}  // namespace offstage::passes
