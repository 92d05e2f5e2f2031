#include "renderer/passes/shading.h"

#include <algorithm>

#include "renderer/draw/lights.h"
#include "renderer/draw/split_pass.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/passes/shading.hlsl.h"

namespace offstage::passes {
namespace {

constexpr uint32_t kMostUnrolledLights = 4;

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

// Of variants.
constexpr std::size_t kLit = 0;
constexpr std::size_t kUnlit = 1;

void append_draws(std::vector<MeshDraw>& draws, const Batch& batch, CutOut cut_out) {
  const scene::Material& material = batch.material();
  const bool blended = material.alpha_mode == scene::AlphaMode::kBlend || cut_out == CutOut::kFringePixels;
  const bool translucent = batch.translucent() || blended;
  const auto draw = [&](D3D12_CULL_MODE cull) {
    draws.push_back({&batch,
                     {.detail = materials::Detail::kShaded,
                      .cut_out = cut_out,
                      .normals = !batch.unlit(),
                      .cull = cull,
                      .depth = blended ? gpu::Depth::kTest : gpu::Depth::kTestAndWrite,
                      .blend = translucent ? gpu::Blend::kPremultiplied : gpu::Blend::kNone},
                     batch.unlit() ? kUnlit : kLit});
  };
  // What can be seen through shows its far side first.
  const bool two_draws = material.double_sided && translucent && batch.triangles();
  if (two_draws) draw(D3D12_CULL_MODE_FRONT);
  draw(material.double_sided && !two_draws ? D3D12_CULL_MODE_NONE : D3D12_CULL_MODE_BACK);
}

double work_of(const ShadingInputs& inputs) {
  return (inputs.backdrop ? 2 : 1) + (0.3 * inputs.view.constants.light_count) + (inputs.environment_shadows ? 2 : 0);
}

void add_draws(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::vector<MeshDraw> draws,
               const ShadingInputs& inputs) {
  if (const auto& backdrop = inputs.backdrop) {
    pass.reads = context.graph.all_mips(backdrop->levels);
    if (backdrop->sharp) pass.reads.push_back(*backdrop->sharp);
    if (backdrop->own) pass.reads.push_back(*backdrop->own);
  }
  if (inputs.light_shadows) pass.reads.push_back(inputs.light_shadows->texture);
  if (inputs.environment_shadows) pass.reads.push_back(inputs.environment_shadows->texture);
  if (const auto& occlusion = inputs.screen_occlusion) {
    pass.reads.insert(pass.reads.end(), {occlusion->diffuse, occlusion->specular, occlusion->depth});
  }
  add_mesh_pass(context, {.pass = std::move(pass),
                          .view = inputs.view,
                          .work = work_of(inputs),
                          .draws = std::move(draws),
                          .variants = [&context, canvas, inputs](gpu::CommandList& list) {
                            const gpu::Variant unlit = canvas.variant(shaders::kShading);
                            return std::vector{lit_variant(context, unlit, inputs, list), unlit};
                          }});
}

}  // namespace

void add_shading(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::span<const Batch> batches,
                 const ShadingInputs& inputs) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : batches) {
    append_draws(draws, batch, batch.translucent() ? CutOut::kCoveredPixels : CutOut::kFilledPixels);
  }
  add_draws(context, canvas, std::move(pass), std::move(draws), inputs);
}

void add_fringes(const PassContext& context, const Canvas& canvas, const ShadingInputs& inputs) {
  std::vector<const Batch*> far_to_near;
  for (const Batch& batch : context.draws.opaque()) {
    if (batch.in_view > 0 && materials::cut_out_of(batch.material(), *batch.primitive)) far_to_near.push_back(&batch);
  }
  std::ranges::stable_sort(far_to_near, std::greater(), [&](const Batch* batch) {
    return glm::dot(batch->piece->bounds.center(), glm::dvec3(context.view.constants.forward));
  });
  std::vector<MeshDraw> draws;
  for (const Batch* batch : far_to_near) append_draws(draws, *batch, CutOut::kFringePixels);
  if (!draws.empty()) add_draws(context, canvas, canvas.pass("fringes"), std::move(draws), inputs);
}

}  // namespace offstage::passes
