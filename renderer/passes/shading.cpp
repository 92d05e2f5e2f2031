#include "renderer/passes/shading.h"

#include <algorithm>

#include "renderer/draw/split_pass.h"
#include "renderer/passes/depth.hlsl.h"
#include "renderer/passes/shading.hlsl.h"

namespace offstage::passes {
namespace {

// Of variants.
constexpr std::size_t kLit = 0;
constexpr std::size_t kUnlit = 1;

void append_draws(std::vector<MeshDraw>& draws, const Batch& batch, CutOut cut_out) {
  const scene::Material& material = batch.material();
  const bool blended = batch.translucent() || cut_out == CutOut::kFringePixels;
  const auto draw = [&](D3D12_CULL_MODE cull) {
    draws.push_back({&batch,
                     {.detail = materials::Detail::kShaded,
                      .cut_out = cut_out,
                      .normals = !batch.unlit(),
                      .cull = cull,
                      .depth = blended ? gpu::Depth::kTest : gpu::Depth::kTestAndWrite,
                      .blend = blended ? gpu::Blend::kPremultiplied : gpu::Blend::kNone},
                     batch.unlit() ? kUnlit : kLit});
  };
  // What can be seen through shows its far side first.
  const bool two_draws = material.double_sided && blended && batch.triangles();
  if (two_draws) draw(D3D12_CULL_MODE_FRONT);
  draw(material.double_sided && !two_draws ? D3D12_CULL_MODE_NONE : D3D12_CULL_MODE_BACK);
}

void add_draws(const PassContext& context, const Canvas& canvas, plan::Pass pass, std::vector<MeshDraw> draws,
               const Illumination& light) {
  pass.reads = textures_of(light.occlusion);
  add_mesh_pass(context, {.pass = std::move(pass),
                          .view = lit_view(context, light),
                          .work = work_of(context, light.lights),
                          .draws = std::move(draws),
                          .variants = [&context, canvas, light](gpu::CommandList& list) {
                            const gpu::Variant unlit = canvas.variant(shaders::kShading);
                            return std::vector{lit_variant(context, unlit, light, list), unlit};
                          }});
}

void add_lines_of(std::span<const Batch> batches, const char* name, const PassContext& context, const Canvas& canvas,
                  const Illumination& light) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : batches) {
    if (!batch.triangles() && !batch.splats()) append_draws(draws, batch, CutOut::kFilledPixels);
  }
  if (!draws.empty()) add_draws(context, canvas, canvas.pass(name), std::move(draws), light);
}

plan::Pass first_pass(const Canvas& canvas, const char* name, plan::Load load) {
  plan::Pass pass = canvas.pass(name);
  for (plan::Attachment& color : pass.colors) color.load = load;
  pass.depth = {canvas.depth, plan::Load::kClear};
  return pass;
}

}  // namespace

void add_opaque(const PassContext& context, const Canvas& canvas, const Illumination& light) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : context.draws.opaque()) append_draws(draws, batch, CutOut::kFilledPixels);
  const plan::Load load = context.lighting.skybox ? plan::Load::kOverwrite : plan::Load::kClear;
  add_draws(context, canvas, first_pass(canvas, "opaque", load), std::move(draws), light);
}

void add_depth(const PassContext& context, const Canvas& canvas) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : context.draws.opaque()) {
    if (batch.triangles()) draws.push_back({&batch, DrawStyle::coverage(batch)});
  }
  add_mesh_pass(context,
                {.pass = first_pass(canvas, "depth", plan::Load::kClear),
                 .view = context.view,
                 .work = 0.1,
                 .draws = std::move(draws),
                 .variants = [canvas](gpu::CommandList&) { return std::vector{canvas.variant(shaders::kDepth)}; }});
}

void add_lines(const PassContext& context, const Canvas& canvas, const Illumination& light) {
  add_lines_of(context.draws.opaque(), "lines", context, canvas, light);
}

void add_blended_lines(const PassContext& context, const Canvas& canvas, const Illumination& light) {
  add_lines_of(context.draws.translucent(), "blended lines", context, canvas, light);
}

void add_fringes(const PassContext& context, const Canvas& canvas, const Illumination& light) {
  std::vector<const Batch*> far_to_near;
  for (const Batch& batch : context.draws.opaque()) {
    if (batch.in_view > 0 && materials::cut_out_of(batch.material(), *batch.primitive)) far_to_near.push_back(&batch);
  }
  std::ranges::stable_sort(far_to_near, std::greater(), [&](const Batch* batch) {
    return glm::dot(batch->piece->bounds.center(), glm::dvec3(context.view.constants.forward));
  });
  std::vector<MeshDraw> draws;
  for (const Batch* batch : far_to_near) append_draws(draws, *batch, CutOut::kFringePixels);
  if (!draws.empty()) add_draws(context, canvas, canvas.pass("fringes"), std::move(draws), light);
}

}  // namespace offstage::passes
