#include "renderer/passes/backdrop.h"

#include <algorithm>
#include <bit>

#include "renderer/draw/split_pass.h"
#include "renderer/passes/backdrop.hlsl.h"
#include "renderer/passes/sharp_backdrop.hlsl.h"

namespace offstage::passes {
namespace {

gpu::TextureId create_sharp(const PassContext& context) {
  return context.create("sharp backdrop", DXGI_FORMAT_R32G32B32A32_FLOAT, gpu::Usage::kRenderTarget);
}

void add_sharp(const PassContext& context, const Canvas& canvas, gpu::TextureId sharp) {
  add_screen_pass(
      context, {.name = "sharp backdrop", .colors = {{sharp, plan::Load::kOverwrite}}, .reads = {canvas.color}}, 0.1,
      [&context, canvas](gpu::CommandList& list) {
        gpu::Variant variant{shaders::kSharpBackdrop, gpu::define("SAMPLES", static_cast<int>(context.look.samples))};
        variant.texture("COLOR_SAMPLES", context.read(canvas.color));
        variant.draw_screen(list);
      });
}

}  // namespace

Backdrop create_backdrop(const PassContext& context, const Canvas& canvas) {
  gpu::TextureDesc desc = context.graph.desc(canvas.color);
  // The roughest glass blurs over a quarter of the picture.
  desc.mips = static_cast<uint32_t>(std::bit_width(std::max({desc.width, desc.height, 4U}) / 4));
  if (desc.samples == 1) return {.levels = context.graph.create("backdrop", desc), .step = context.view.crop.step};
  return {.levels = context.graph.create_resolved("backdrop", canvas.color, desc.mips),
          .sharp = create_sharp(context),
          .step = context.view.crop.step};
}

Backdrop with_own_pixels(const PassContext& context, Backdrop whole) {
  whole.own = create_sharp(context);
  return whole;
}

void add_backdrop(const PassContext& context, const Canvas& canvas, const Backdrop& backdrop) {
  if (backdrop.own) {
    add_sharp(context, canvas, *backdrop.own);
    return;
  }
  const gpu::TextureId levels = backdrop.levels;
  // Without multisampling there is no resolve to make the first level, so it is copied.
  const uint32_t first = context.graph.desc(canvas.color).samples > 1 ? 1 : 0;
  for (uint32_t mip = first; mip < context.graph.desc(levels).mips; ++mip) {
    const gpu::TextureId source = mip == 0 ? canvas.color : levels + mip - 1;
    add_screen_pass(context,
                    {.name = "backdrop", .colors = {{levels + mip, plan::Load::kOverwrite}}, .reads = {source}}, 0.1,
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
