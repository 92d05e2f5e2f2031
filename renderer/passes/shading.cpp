#include "renderer/passes/shading.h"

#include <algorithm>

#include "renderer/draw/split_pass.h"
#include "renderer/passes/shading.hlsl.h"

namespace offstage::passes {
namespace {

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

void add_draws(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::vector<MeshDraw> draws,
               const ShadingInputs& inputs) {
  pass.reads = textures_of(context, inputs);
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

void add_lines(const PassContext& context, const Canvas& canvas, const ShadingInputs& inputs) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : context.draws.opaque()) {
    if (!batch.triangles()) append_draws(draws, batch, CutOut::kFilledPixels);
  }
  if (!draws.empty()) add_draws(context, canvas, canvas.pass("lines"), std::move(draws), inputs);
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
