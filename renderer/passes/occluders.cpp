#include "renderer/passes/occluders.h"

#include <algorithm>

#include "renderer/draw/split_pass.h"
#include "renderer/passes/brightness.hlsl.h"
#include "renderer/passes/occluder_backs.hlsl.h"
#include "renderer/passes/occluders.hlsl.h"

namespace offstage::passes {
namespace {

// Occlusion is smooth, so a picture larger than this takes it from half the size.
constexpr uint32_t kLargestAtFullSize = 400;

// A larger picture takes it from a half, a quarter or an eighth of its size, for no more pixels than a tile has.
uint32_t step_for(const PassContext& context) {
  const bool halved = std::max(context.camera.width, context.camera.height) > kLargestAtFullSize &&
                      context.look.quality != scene::Quality::kHigh;
  return std::max(halved ? 2U : 1U, step_to_fit(context.camera, context.pace.tile_side));
}

gpu::Rect reduced(const gpu::Rect& area, uint32_t step) {
  return {area.x / step, area.y / step, (area.width + step - 1) / step, (area.height + step - 1) / step};
}

std::vector<MeshDraw> draws_of(const PassContext& context, bool backs) {
  std::vector<MeshDraw> draws;
  for (const Batch& batch : context.draws.opaque()) {
    if (!batch.triangles()) continue;
    DrawStyle style = DrawStyle::coverage(batch);
    if (backs) {
      style.cull = D3D12_CULL_MODE_FRONT;
    } else {
      style.detail = materials::Detail::kColor;
      style.normals = true;
    }
    draws.push_back({&batch, style});
  }
  // Draws that bind the same become one call.
  if (!backs) std::ranges::stable_sort(draws, {}, [](const MeshDraw& draw) { return draw.batch->material_index; });
  return draws;
}

gpu::TextureId add_brightness(const PassContext& context) {
  constexpr uint32_t kSize = scene::kSpecularTiles[4].size;
  const gpu::TextureId brightness = context.graph.create(
      "environment brightness",
      {.width = kSize, .height = kSize, .format = DXGI_FORMAT_R16_FLOAT, .usage = gpu::Usage::kRenderTarget});
  context.graph.add({.name = "environment brightness", .colors = {{brightness, plan::Load::kOverwrite}}},
                    [&context](gpu::CommandList& list) {
                      gpu::Variant variant = context.variant(shaders::kBrightness, list);
                      variant.texture("ENVIRONMENT", context.environment);
                      variant.sampler("SMOOTH_FILTER", {});
                      variant.draw_screen(list);
                    });
  return brightness;
}

}  // namespace

Occluders add_occluders(const PassContext& context) {
  const uint32_t step = step_for(context);
  View view = make_view(context.camera, context.lighting, context.look, {.step = step});
  if (step <= 2) view.confine(reduced(context.view.area(), step));  // Its margin is too narrow for larger steps.
  const auto create = [&](const char* name, DXGI_FORMAT format, gpu::Usage usage = gpu::Usage::kRenderTarget) {
    return context.graph.create(
        name, {.width = view.size().x, .height = view.size().y, .format = format, .usage = usage}, view.area());
  };
  Occluders result{.step = step,
                   .view = view,
                   .depth = create("occluder depth", DXGI_FORMAT_R32G32_FLOAT),
                   .back_depth = create("occluder back depth", DXGI_FORMAT_R32_FLOAT),
                   .normal = create("occluder normal", DXGI_FORMAT_R16G16B16A16_SNORM),
                   .light = create("occluder light", DXGI_FORMAT_R16G16B16A16_FLOAT),
                   .roughness = create("occluder roughness", DXGI_FORMAT_R8_UNORM),
                   .brightness = add_brightness(context)};
  const plan::DepthAttachment depth{create("occluder test depth", DXGI_FORMAT_D32_FLOAT, gpu::Usage::kDepth),
                                    plan::Load::kClear};
  add_mesh_pass(context, {.pass = {.name = "occluders",
                                   .colors = {{result.depth}, {result.normal}, {result.light}, {result.roughness}},
                                   .depth = depth},
                          .view = view,
                          .work = 0.3,
                          .draws = draws_of(context, false),
                          .variants = [&context](gpu::CommandList&) {
                            gpu::Variant variant{shaders::kOccluders, gpu::define("TELLS_PIECE")};
                            variant.texture("ENVIRONMENT", context.environment);
                            variant.sampler("SMOOTH_FILTER", {});
                            return std::vector{variant};
                          }});
  add_mesh_pass(
      context,
      {.pass = {.name = "occluder backs", .colors = {{result.back_depth}}, .depth = depth, .reads = {result.depth}},
       .view = view,
       .work = 0.05,
       .draws = draws_of(context, true),
       .variants = [&context, fronts = result.depth](gpu::CommandList&) {
         gpu::Variant variant{shaders::kOccluderBacks, gpu::define("TELLS_PIECE")};
         variant.texture("FRONTS", context.read(fronts));
         return std::vector{variant};
       }});
  return result;
}

}  // namespace offstage::passes
