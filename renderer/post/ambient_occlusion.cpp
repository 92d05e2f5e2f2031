#include "renderer/post/ambient_occlusion.h"

#include "renderer/draw/split_pass.h"
#include "renderer/post/ambient_occlusion.hlsl.h"
#include "renderer/post/occlusion_blur.hlsl.h"

namespace offstage::post {
namespace {

using Named = std::vector<std::pair<std::string, gpu::TextureId>>;

// The first band of the irradiance's spherical harmonics, over the constant one.
glm::vec3 light_lean(const scene::Lighting& lighting) {
  glm::vec4 sum(0, 0, 0, 1e-20F);
  for (const scene::LightSample& sample : lighting.environment->samples)
    sum += glm::vec4(sample.direction, 1) * sample.weight;
  return passes::world_direction(lighting, 2.0F * glm::vec3(sum) / sum.w);
}

// Returns the results, named as the next step reads them.
Named add_step(const passes::PassContext& context, const passes::Occluders& occluders, const std::string& name,
               const gpu::Shader& shader, double work, Named sources, std::initializer_list<std::string> results) {
  gpu::TextureDesc desc = context.graph.desc(occluders.light);
  desc.usage = gpu::Usage::kStorage;
  sources.insert(sources.end(), {{"DEPTHS", occluders.depth}, {"NORMALS", occluders.normal}});

  plan::Pass pass{.name = name, .queue = plan::Queue::kCompute};
  for (const auto& source : sources) pass.reads.push_back(source.second);
  Named written;
  Named next;
  for (const std::string& result : results) {
    pass.writes.push_back(context.graph.create(name, desc, occluders.view.area()));
    written.emplace_back(result + "_RESULT", pass.writes.back());
    next.emplace_back(result + "_SOURCE", pass.writes.back());
  }
  add_compute_pass(context, pass, occluders.view, work, [=, &context](gpu::CommandList& list) {
    const auto reach = static_cast<float>(context.draws.bounds_in_view().radius());
    gpu::Variant variant{.shader = shader,
                         .bindings = {.constants = {gpu::BufferRange(),
                                                    list.constants(glm::vec4(light_lean(context.lighting), reach))}}};
    variant.sampler("SMOOTH_FILTER", {});
    for (const auto& [source, id] : sources) variant.texture(source, context.read(id));
    for (const auto& [result, id] : written) variant.storage(result, context.write(id));
    return variant;
  });
  return next;
}

}  // namespace

passes::ScreenOcclusion add_ambient_occlusion(const passes::PassContext& context, const passes::Occluders& occluders) {
  Named step{{"BACK_DEPTHS", occluders.back_depth},
             {"LIGHTS", occluders.light},
             {"ROUGHNESSES", occluders.roughness},
             {"ENVIRONMENT", occluders.brightness}};
  step = add_step(context, occluders, "ambient occlusion", shaders::kAmbientOcclusion, 2, step,
                  {"DIFFUSE", "SPECULAR", "SUMS"});
  step = add_step(context, occluders, "occlusion blur across", shaders::kOcclusionBlur, 0.2, step,
                  {"DIFFUSE", "SPECULAR", "SUMS"});
  step =
      add_step(context, occluders, "occlusion blur down", shaders::kOcclusionBlur, 0.2, step, {"DIFFUSE", "SPECULAR"});
  return {.step = occluders.step, .diffuse = step[0].second, .specular = step[1].second, .depth = occluders.depth};
}

}  // namespace offstage::post
