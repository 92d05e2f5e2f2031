#include "renderer/passes/backdrop.h"

#include <algorithm>
#include <bit>

#include "renderer/passes/backdrop.hlsl.h"
#include "renderer/passes/sharp_backdrop.hlsl.h"

namespace offstage::passes {
namespace {

void add_sharp(const PassContext& context, const Canvas& canvas, gpu::TextureId sharp) {
  context.graph.add({.name = "sharp backdrop", .colors = {{sharp, plan::Load::kOverwrite}}, .reads = {canvas.color}},
                    [&context, canvas](gpu::CommandList& list) {
                      gpu::Variant variant{shaders::kSharpBackdrop,
                                           gpu::define("SAMPLES", static_cast<int>(context.look.samples))};
                      variant.texture("COLOR_SAMPLES", context.read(canvas.color));
                      variant.draw_screen(list);
                    });
}

}  // namespace

Backdrop create_backdrop(const PassContext& context, const Canvas& canvas) {
  gpu::TextureDesc desc = context.graph.desc(canvas.color);
  // The roughest glass blurs over a quarter of the picture.
  desc.mips = static_cast<uint32_t>(std::bit_width(std::max({desc.width, desc.height, 4U}) / 4));
  if (desc.samples == 1) return {.levels = context.graph.create("backdrop", desc)};
  return {.levels = context.graph.create_resolved("backdrop", canvas.color, desc.mips),
          .sharp = context.create("sharp backdrop", DXGI_FORMAT_R32G32B32A32_FLOAT, gpu::Usage::kRenderTarget)};
}

void add_backdrop(const PassContext& context, const Canvas& canvas, const Backdrop& backdrop) {
  const gpu::TextureId levels = backdrop.levels;
  // Without multisampling there is no resolve to make the first level, so it is copied.
  const uint32_t first = context.graph.desc(canvas.color).samples > 1 ? 1 : 0;
  for (uint32_t mip = first; mip < context.graph.desc(levels).mips; ++mip) {
    const gpu::TextureId source = mip == 0 ? canvas.color : levels + mip - 1;
    context.graph.add({.name = "backdrop", .colors = {{levels + mip, plan::Load::kOverwrite}}, .reads = {source}},
                      [&context, source, mip](gpu::CommandList& list) {
                        gpu::Variant variant{shaders::kBackdrop};
                        variant.flag("HALVES", mip > 0);
                        variant.texture("SOURCE", context.graph.texture(source).mip_view(mip == 0 ? 0 : mip - 1));
                        variant.sampler("SMOOTH_FILTER", {});
                        variant.draw_screen(list);
                      });
  }
  if (backdrop.sharp) add_sharp(context, canvas, *backdrop.sharp);
}

}  // namespace offstage::passes
