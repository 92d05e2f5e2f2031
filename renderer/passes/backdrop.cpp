#include "renderer/passes/backdrop.h"

#include <algorithm>
#include <bit>

#include "renderer/passes/backdrop.hlsl.h"

namespace offstage::passes {

gpu::TextureId create_backdrop(const Stage& stage, const Canvas& canvas) {
  gpu::TextureDesc desc = stage.graph.desc(canvas.color);
  // The roughest glass blurs over a quarter of the picture.
  desc.mips = static_cast<uint32_t>(std::bit_width(std::max({desc.width, desc.height, 4U}) / 4));
  return desc.samples > 1 ? stage.graph.create_resolved("backdrop", canvas.color, desc.mips)
                          : stage.graph.create("backdrop", desc);
}

void add_backdrop(const Stage& stage, const Canvas& canvas, gpu::TextureId backdrop) {
  // Without multisampling there is no resolve to make the first level, so it is copied.
  const uint32_t first = stage.graph.desc(canvas.color).samples > 1 ? 1 : 0;
  for (uint32_t mip = first; mip < stage.graph.desc(backdrop).mips; ++mip) {
    const gpu::TextureId source = mip == 0 ? canvas.color : backdrop + mip - 1;
    stage.graph.add({.name = "backdrop", .colors = {{backdrop + mip, plan::Load::kOverwrite}}, .reads = {source}},
                    [&stage, source, mip](gpu::CommandList& list) {
                      gpu::Variant variant{shaders::kBackdrop};
                      variant.flag("HALVES", mip > 0);
                      variant.texture("SOURCE", stage.graph.texture(source).mip_view(mip == 0 ? 0 : mip - 1));
                      variant.sampler("SMOOTH_FILTER", {});
                      variant.draw_screen(list);
                    });
  }
}

}  // namespace offstage::passes
