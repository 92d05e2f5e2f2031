#include "renderer/passes/sky.h"

#include "renderer/draw/split_pass.h"
#include "renderer/passes/sky.hlsl.h"

namespace offstage::passes {

void bind_sky(const PassContext& context, gpu::Variant& variant) {
  variant.texture("SKY", context.sky);
  variant.sampler("SKY_FILTER", {.address_u = D3D12_TEXTURE_ADDRESS_MODE_WRAP});
}

void add_sky(const PassContext& context, const Canvas& canvas) {
  add_screen_pass(context, canvas.pass("sky"), 0.2, [&context, canvas](gpu::CommandList& list) {
    gpu::Variant variant = canvas.variant(shaders::kSky);
    variant.bindings.constants[0] = context.view.upload(list);
    bind_sky(context, variant);
    variant.draw_screen(list, gpu::Depth::kTest);
  });
}

}  // namespace offstage::passes
