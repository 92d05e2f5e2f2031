#include "renderer/gpu/graph/area_resolve.h"

#include <algorithm>

#include "renderer/gpu/graph/area_resolve.hlsl.h"
#include "renderer/gpu/pipeline/variant.h"

namespace offstage::gpu {
namespace {

bool resolves(const ColorTarget& color) { return color.access.end == plan::End::kResolve; }

void draw_averages(CommandList& list, const Texture& from, const Texture& to, const std::optional<Rect>& area) {
  list.barrier(from, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
  list.barrier(to, D3D12_RESOURCE_STATE_RESOLVE_DEST, D3D12_RESOURCE_STATE_RENDER_TARGET);
  list.begin_pass(
      {.colors = {{.texture = &to, .access = {plan::Begin::kDiscard, plan::End::kPreserve}}}, .area = area});
  Variant variant{shaders::kAreaResolve, define("SAMPLES", static_cast<int>(from.desc().samples))};
  variant.texture("SOURCE", from.view());
  variant.draw_screen(list);
  list.end_pass();
  list.barrier(to, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_RESOLVE_DEST);
  list.barrier(from, D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, D3D12_RESOURCE_STATE_RENDER_TARGET);
}

}  // namespace

bool gains_from_area_resolve(const RenderPass& pass) {
  if (!pass.area || std::ranges::none_of(pass.colors, resolves)) return false;
  const TextureDesc& whole = pass.colors.front().texture->desc();
  return 4 * uint64_t{pass.area->width} * pass.area->height < 3 * uint64_t{whole.width} * whole.height;
}

void run_with_area_resolve(CommandList& list, const RenderPass& pass, const std::function<void()>& draw) {
  RenderPass kept = pass;
  for (ColorTarget& color : kept.colors) {
    if (resolves(color)) color.access = {color.access.begin, plan::End::kPreserve};
  }
  list.begin_pass(kept);
  draw();
  list.end_pass();
  for (const ColorTarget& color : pass.colors) {
    if (resolves(color)) draw_averages(list, *color.texture, *color.access.resolve_to, pass.area);
  }
}

}  // namespace offstage::gpu
