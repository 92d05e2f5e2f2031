#include "renderer/passes/shading.h"

#include <algorithm>
#include <iterator>

#include "renderer/draw/lights.h"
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
    variant.defines += gpu::define("OCCLUSION_STEP", static_cast<int>(occlusion->step));
    variant.texture("DIFFUSE_OCCLUSION", context.read(occlusion->diffuse));
    variant.texture("SPECULAR_OCCLUSION", context.read(occlusion->specular));
    variant.texture("OCCLUSION_DEPTH", context.read(occlusion->depth));
  }
  if (const auto& backdrop = inputs.backdrop) {
    variant.texture("BACKDROP", context.read(backdrop->levels));
    if (backdrop->sharp) variant.texture("SHARP_BACKDROP", context.read(*backdrop->sharp));
  }
  return variant;
}

// From far to near.
std::vector<Batch> cut_outs_in_view(const PassContext& context) {
  std::vector<Batch> batches;
  std::ranges::copy_if(context.draws.opaque(), std::back_inserter(batches), [](const Batch& batch) {
    return batch.in_view > 0 && materials::cut_out_of(batch.material(), *batch.primitive);
  });
  std::ranges::stable_sort(batches, std::greater(), [&](const Batch& batch) {
    return glm::dot(batch.piece->bounds.center(), glm::dvec3(context.view.constants.forward));
  });
  return batches;
}

void draw_batches(const PassContext& context, const Canvas& canvas, std::span<const Batch> batches,
                  const ShadingInputs& inputs, gpu::CommandList& list) {
  const gpu::Variant unlit = canvas.variant(shaders::kShading);
  const gpu::Variant lit = lit_variant(context, unlit, inputs, list);

  MeshDrawer drawer(context.resident, list);
  const std::vector<Batch> cut_outs = inputs.fringes ? cut_outs_in_view(context) : std::vector<Batch>();
  for (const Batch& batch : inputs.fringes ? cut_outs : batches) {
    const scene::Material& material = batch.material();
    const bool blended = material.alpha_mode == scene::AlphaMode::kBlend || inputs.fringes;
    const bool translucent = batch.translucent() || inputs.fringes;
    const CutOut cut_out = batch.translucent() ? CutOut::kCoveredPixels : CutOut::kFilledPixels;
    const auto draw = [&](D3D12_CULL_MODE cull) {
      drawer.add(batch.unlit() ? unlit : lit, batch,
                 {.detail = materials::Detail::kShaded,
                  .cut_out = inputs.fringes ? CutOut::kFringePixels : cut_out,
                  .normals = !batch.unlit(),
                  .cull = cull,
                  .depth = blended ? gpu::Depth::kTest : gpu::Depth::kTestAndWrite,
                  .blend = translucent ? gpu::Blend::kPremultiplied : gpu::Blend::kNone});
    };
    // What can be seen through shows its far side first.
    const bool two_draws = material.double_sided && translucent && batch.triangles();
    if (two_draws) draw(D3D12_CULL_MODE_FRONT);
    draw(material.double_sided && !two_draws ? D3D12_CULL_MODE_NONE : D3D12_CULL_MODE_BACK);
  }
  drawer.draw(inputs.view);
}

}  // namespace

void add_shading(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::span<const Batch> batches,
                 const ShadingInputs& inputs) {
  if (const auto& backdrop = inputs.backdrop) {
    pass.reads = context.graph.all_mips(backdrop->levels);
    if (backdrop->sharp) pass.reads.push_back(*backdrop->sharp);
  }
  if (inputs.light_shadows) pass.reads.push_back(inputs.light_shadows->texture);
  if (inputs.environment_shadows) pass.reads.push_back(inputs.environment_shadows->texture);
  if (const auto& occlusion = inputs.screen_occlusion)
    pass.reads.insert(pass.reads.end(), {occlusion->diffuse, occlusion->specular, occlusion->depth});
  context.graph.add(std::move(pass), [&context, canvas, batches, inputs](gpu::CommandList& list) {
    draw_batches(context, canvas, batches, inputs, list);
  });
}

void add_fringes(const PassContext& context, const Canvas& canvas, ShadingInputs inputs) {
  inputs.fringes = true;
  if (!cut_outs_in_view(context).empty()) add_shading(context, canvas, canvas.pass("fringes"), {}, inputs);
}

}  // namespace offstage::passes
