#include "renderer/passes/occlusion.h"

#include <algorithm>

#include "renderer/draw/reduced_view.h"
#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/materials/record.h"
#include "renderer/passes/occlusion.hlsl.h"
#include "renderer/passes/occlusion_blur.hlsl.h"
#include "renderer/rays/ray_scene.h"

namespace offstage::passes {
namespace {

using Named = std::vector<std::pair<std::string, gpu::TextureId>>;

// Occlusion is smooth, so it has a texel for every fourth pixel each way, but a small picture for more of them and a
// very large one for fewer.
uint32_t step_of(const scene::Camera& camera) {
  return std::max(std::min(step_for(camera, 192), 4U), step_for(camera, 1024));
}

// As occlusion.hlsl declares them.
struct OcclusionConstants {
  glm::vec3 toward_sun{0};
  uint32_t receivers = 0;
  glm::vec3 sun{0};
  float mean_luminance = 0;
};

OcclusionConstants constants_of(const scene::Lighting& lighting, Receivers receivers) {
  const std::vector<LightConstants> all = suns(lighting);
  const LightConstants sun = all.empty() ? LightConstants() : all.front();
  return {.toward_sun = -sun.direction,
          .receivers = static_cast<uint32_t>(receivers),
          .sun = sun.color,
          .mean_luminance = lighting.environment->parts.mean_luminance * lighting.intensity};
}

gpu::View upload_parts(const scene::Lighting& lighting, gpu::CommandList& list) {
  auto parts = lighting.environment->parts.all;
  for (scene::SkyPart& part : parts) part.direction = world_direction(lighting, part.direction);
  return gpu::float4_view(list.device(), list.upload(std::as_bytes(std::span(parts))));
}

Named create(const PassContext& whole, const View& view, const std::string& pass,
             std::initializer_list<std::string> names) {
  Named textures;
  for (const std::string& name : names) {
    textures.emplace_back(name, create_storage(whole, view, pass, DXGI_FORMAT_R16G16B16A16_FLOAT));
  }
  return textures;
}

void add_step(const PassContext& whole, const View& view, const std::string& name, double work, const Named& sources,
              const Named& results, const std::function<gpu::Variant(gpu::CommandList&)>& start) {
  plan::Pass pass{.name = name, .queue = plan::Queue::kCompute};
  for (const auto& source : sources) pass.reads.push_back(source.second);
  for (const auto& result : results) pass.writes.push_back(result.second);
  add_compute_pass(whole, pass, view, work, [=, &whole](gpu::CommandList& list) {
    gpu::Variant variant = start(list);
    for (const auto& [source, id] : sources) variant.texture(source + "_SOURCE", whole.read(id));
    for (const auto& [result, id] : results) variant.storage(result + "_RESULT", whole.write(id));
    return variant;
  });
}

}  // namespace

Occlusion add_occlusion(const PassContext& whole, Receivers receivers) {
  constexpr double kRays = 6;  // With the one from the camera, and their materials.
  const uint32_t step = step_of(whole.camera);
  const View view = reduced_view(whole, step);
  const Named surfaces{{"DEPTH", create_storage(whole, view, "occlusion depth", DXGI_FORMAT_R32_FLOAT)},
                       {"NORMAL", create_storage(whole, view, "occlusion normal", DXGI_FORMAT_R16G16B16A16_FLOAT)}};
  const auto with_surfaces = [&](Named named) {
    named.insert(named.end(), surfaces.begin(), surfaces.end());
    return named;
  };
  const Named traced = create(whole, view, "occlusion", {"DIFFUSE", "SPECULAR", "SUMS", "TOTALS"});
  add_step(whole, view, "occlusion", kRays * whole.rays->work(), {}, with_surfaces(traced),
           [&whole, receivers](gpu::CommandList& list) {
             gpu::Variant variant{shaders::kOcclusion, materials::record_macros()};
             variant.bindings.constants[1] = list.constants(constants_of(whole.lighting, receivers));
             variant.texture("ENVIRONMENT", whole.environment);
             variant.texture("SKY_PARTS", upload_parts(whole.lighting, list));
             variant.sampler("SMOOTH_FILTER", {});
             whole.rays->bind(variant);
             return variant;
           });

  const Named mean = create(whole, view, "occlusion blur", {"DIFFUSE", "SPECULAR"});
  add_step(whole, view, "occlusion blur", 0.6, with_surfaces(traced), mean,
           [](gpu::CommandList&) { return gpu::Variant{shaders::kOcclusionBlur}; });
  return {.step = step, .diffuse = mean[0].second, .specular = mean[1].second, .depth = surfaces[0].second};
}

}  // namespace offstage::passes
