#include "renderer/passes/sky.h"

#include "renderer/draw/split_pass.h"
#include "renderer/passes/sky.hlsl.h"

namespace offstage::passes {

void bind_sky(const PassContext& context, gpu::Variant& variant) {
  variant.texture("ENVIRONMENT", context.sky);
  variant.sampler("SKY_FILTER", {.address_u = D3D12_TEXTURE_ADDRESS_MODE_WRAP});
}

void add_sky(const PassContext& context, const Canvas& canvas, const View& view) {
  add_screen_pass(context, canvas.pass("sky"), 0.2, [&context, canvas, view](gpu::CommandList& list) {
    gpu::Variant variant = canvas.variant(shaders::kSky);
    variant.bindings.constants[0] = view.upload(list);
    variant.sampler("SMOOTH_FILTER", {});
    bind_sky(context, variant);
    variant.draw_screen(list, gpu::Depth::kTest);
  });
}

}  // namespace offstage::passes
