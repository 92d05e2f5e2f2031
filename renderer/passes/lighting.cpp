#include "renderer/passes/lighting.h"

#include "renderer/draw/lights.h"
#include "renderer/gpu/device/buffer_view.h"

namespace offstage::passes {
namespace {

constexpr uint32_t kMostUnrolledLights = 4;

}  // namespace

gpu::Variant lit_variant(const PassContext& context, gpu::Variant variant, const ShadingInputs& inputs,
                         gpu::CommandList& list) {
  variant.texture("ENVIRONMENT", context.environment);
  variant.texture("BRDF_TABLE", context.brdf_table);
  variant.sampler("SMOOTH_FILTER", {});

  const uint32_t lights = inputs.view.constants.light_count;
  const uint32_t directions = inputs.environment_shadows ? kEnvironmentDirections : 0;
  variant.defines += gpu::define("ENVIRONMENT_DIRECTIONS", static_cast<int>(directions));
  if (directions > 0 || lights > kMostUnrolledLights) {
    const gpu::BufferRange table = list.upload(std::as_bytes(std::span(inputs.view.lights)));
    variant.texture("LIGHT_TABLE", gpu::float4_view(list.device(), table));
    variant.flag("LIGHT_LOOP", lights > 0);
  } else {
    variant.defines += gpu::define("LIGHT_SLOTS", static_cast<int>(lights));
  }

  if (inputs.light_shadows || inputs.environment_shadows) {
    variant.sampler("COMPARISON", {.filter = D3D12_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT});
  }
  if (const auto& atlas = inputs.light_shadows) {
    variant.texture("LIGHT_SHADOWS", context.read(atlas->texture));
    variant.defines += "#define LIGHT_SHADOW_GRID " + atlas->grid() + "\n";
  }
  if (const auto& atlas = inputs.environment_shadows) {
    variant.texture("ENVIRONMENT_SHADOWS", context.read(atlas->texture));
    variant.defines += "#define ENVIRONMENT_SHADOW_GRID " + atlas->grid() + "\n";
  }
  if (const auto& occlusion = inputs.screen_occlusion) {
    variant.defines += gpu::define("OCCLUSION_STEP", static_cast<int>(occlusion->step / inputs.view.crop.step));
    variant.texture("DIFFUSE_OCCLUSION", context.read(occlusion->diffuse));
    variant.texture("SPECULAR_OCCLUSION", context.read(occlusion->specular));
    variant.texture("OCCLUSION_DEPTH", context.read(occlusion->depth));
  }
  if (const auto& backdrop = inputs.backdrop) {
    variant.texture("BACKDROP", context.read(backdrop->levels));
    variant.defines += gpu::define("BACKDROP_STEP", static_cast<int>(backdrop->step / inputs.view.crop.step));
    if (backdrop->sharp) variant.texture("SHARP_BACKDROP", context.read(*backdrop->sharp));
    if (backdrop->own) variant.texture("OWN_BACKDROP", context.read(*backdrop->own));
  }
  return variant;
}

std::vector<gpu::TextureId> textures_of(const PassContext& context, const ShadingInputs& inputs) {
  std::vector<gpu::TextureId> ids;
  if (const auto& backdrop = inputs.backdrop) {
    ids = context.graph.all_mips(backdrop->levels);
    if (backdrop->sharp) ids.push_back(*backdrop->sharp);
    if (backdrop->own) ids.push_back(*backdrop->own);
  }
  if (inputs.light_shadows) ids.push_back(inputs.light_shadows->texture);
  if (inputs.environment_shadows) ids.push_back(inputs.environment_shadows->texture);
  if (const auto& occlusion = inputs.screen_occlusion) {
    ids.insert(ids.end(), {occlusion->diffuse, occlusion->specular, occlusion->depth});
  }
  return ids;
}

double work_of(const ShadingInputs& inputs) {
  return (inputs.backdrop ? 2 : 1) + (0.3 * inputs.view.constants.light_count) + (inputs.environment_shadows ? 2 : 0);
}

}  // namespace offstage::passes
