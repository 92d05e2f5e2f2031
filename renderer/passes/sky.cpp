#include "renderer/passes/sky.h"

#include "renderer/draw/split_pass.h"
#include "renderer/passes/sky.hlsl.h"

namespace offstage::passes {

void add_sky(const PassContext& context, const Canvas& canvas, const View& view) {
  add_screen_pass(context, canvas.pass("sky"), 0.2, [&context, canvas, view](gpu::CommandList& list) {
    gpu::Variant variant = canvas.variant(shaders::kSky);
    variant.bindings.constants[0] = view.upload(list);
    variant.texture("ENVIRONMENT", context.sky);
    variant.sampler("SMOOTH_FILTER", {.address_u = D3D12_TEXTURE_ADDRESS_MODE_WRAP});
    variant.draw_screen(list, gpu::Depth::kTest);
  });
}

}  // namespace offstage::passes
