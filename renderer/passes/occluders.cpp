#include "renderer/passes/occluders.h"

#include <algorithm>

#include "renderer/passes/brightness.hlsl.h"
#include "renderer/passes/occluder_backs.hlsl.h"
#include "renderer/passes/occluders.hlsl.h"

namespace offstage::passes {
namespace {

// Occlusion is smooth, so a picture larger than this takes it from half the size.
constexpr uint32_t kLargestAtFullSize = 400;

scene::Camera reduced(scene::Camera camera, uint32_t step) {
  camera.width = (camera.width + step - 1) / step;
  camera.height = (camera.height + step - 1) / step;
  camera.focal /= step;
  camera.principal = (camera.principal + 0.5) / static_cast<double>(step) - 0.5;
  return camera;
}

gpu::Rect reduced(const gpu::Rect& area, uint32_t step) {
  return {area.x / step, area.y / step, (area.width + step - 1) / step, (area.height + step - 1) / step};
}

void draw(const PassContext& context, const View& view, gpu::Variant variant, bool backs, gpu::CommandList& list) {
  variant.flag("TELLS_PIECE");
  MeshDrawer drawer(context.resident, list);
  for (const Batch& batch : context.draws.opaque()) {
    if (!batch.triangles()) continue;
    DrawStyle style = DrawStyle::coverage(batch);
    if (backs) {
      style.cull = D3D12_CULL_MODE_FRONT;
    } else {
      style.detail = materials::Detail::kColor;
      style.normals = true;
    }
    drawer.add(variant, batch, style);
  }
  drawer.draw(view);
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
  const bool halved = std::max(context.camera.width, context.camera.height) > kLargestAtFullSize &&
                      context.look.quality != scene::Quality::kHigh;
  const uint32_t step = halved ? 2 : 1;
  const scene::Camera camera = reduced(context.camera, step);
  View view = make_view(camera, context.lighting, context.look);
  view.confine(reduced(context.view.area(), step));
  const auto create = [&](const char* name, DXGI_FORMAT format, gpu::Usage usage = gpu::Usage::kRenderTarget) {
    return context.graph.create(
        name, {.width = camera.width, .height = camera.height, .format = format, .usage = usage}, view.area());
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
  context.graph.add({.name = "occluders",
                     .colors = {{result.depth}, {result.normal}, {result.light}, {result.roughness}},
                     .depth = depth},
                    [&context, result](gpu::CommandList& list) {
                      gpu::Variant variant{shaders::kOccluders};
                      variant.texture("ENVIRONMENT", context.environment);
                      variant.sampler("SMOOTH_FILTER", {});
                      draw(context, result.view, std::move(variant), false, list);
                    });
  context.graph.add(
      {.name = "occluder backs", .colors = {{result.back_depth}}, .depth = depth, .reads = {result.depth}},
      [&context, result](gpu::CommandList& list) {
        gpu::Variant variant{shaders::kOccluderBacks};
        variant.texture("FRONTS", context.read(result.depth));
        draw(context, result.view, std::move(variant), true, list);
      });
  return result;
}

}  // namespace offstage::passes
