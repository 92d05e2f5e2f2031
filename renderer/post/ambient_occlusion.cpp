#include "renderer/post/ambient_occlusion.h"

#include "renderer/post/ambient_occlusion.hlsl.h"
#include "renderer/post/occlusion_blur.hlsl.h"

namespace offstage::post {

passes::ScreenOcclusion add_ambient_occlusion(const passes::Stage& stage, const passes::GeometryTargets& geometry) {
  const gpu::TextureDesc desc = stage.full_size(DXGI_FORMAT_R16G16B16A16_FLOAT, gpu::Usage::kStorage);
  const auto add = [&](const std::string& name, const gpu::Shader& shader, std::optional<gpu::TextureId> source,
                       const glm::vec4& constants) {
    const gpu::TextureId result = stage.graph.create(name, desc);
    plan::Pass pass{
        .name = name, .queue = plan::Queue::kCompute, .reads = {geometry.depth, geometry.normal}, .writes = {result}};
    if (source) pass.reads.push_back(*source);
    stage.graph.add(std::move(pass), [=, &stage](gpu::CommandList& list) {
      gpu::Variant variant = stage.variant(shader, list);
      variant.bindings.constants[1] = list.constants(constants);
      variant.texture("DEPTHS", stage.read(geometry.depth));
      variant.texture("NORMALS", stage.read(geometry.normal));
      if (source) variant.texture("SOURCE", stage.read(*source));
      variant.storage("RESULT", stage.write(result));
      variant.dispatch(list, desc);
    });
    return result;
  };
  const auto reach = static_cast<float>(stage.draws.bounds_in_view().radius());
  const gpu::TextureId noisy = add("ambient occlusion", shaders::kAmbientOcclusion, std::nullopt, {reach, 0, 0, 0});
  const gpu::TextureId across = add("occlusion blur across", shaders::kOcclusionBlur, noisy, {1, 0, 0, 0});
  return {.blocked = add("occlusion blur down", shaders::kOcclusionBlur, across, {0, 1, 0, 0}),
          .depth = geometry.depth};
}

}  // namespace offstage::post
