#include "renderer/paths/denoise.h"

#include "renderer/draw/reduced_view.h"
#include "renderer/draw/split_pass.h"
#include "renderer/paths/denoise.hlsl.h"

namespace offstage::paths {

Noisy add_denoise(const passes::PassContext& context, const passes::View& view, Noisy noisy, gpu::TextureId guide) {
  // The first two steps only settle how large the noise is.
  constexpr std::array<glm::vec4, 7> kSteps{
      {{1, 0, 0, 0}, {2, 0, 0, 0}, {1, 1, 0, 0}, {2, 1, 0, 0}, {4, 1, 0, 0}, {8, 1, 0, 0}, {16, 1, 0, 0}}};
  Noisy next{create_storage(context, view, "denoised light", DXGI_FORMAT_R16G16B16A16_FLOAT),
             create_storage(context, view, "denoised opening", DXGI_FORMAT_R32_FLOAT)};
  for (const glm::vec4& step : kSteps) {
    const plan::Pass pass{.name = "denoise",
                          .queue = plan::Queue::kCompute,
                          .reads = {noisy.light, noisy.open, guide},
                          .writes = {next.light, next.open}};
    add_compute_pass(context, pass, view, 0.3, [=, &context](gpu::CommandList& list) {
      gpu::Variant variant{shaders::kDenoise};
      variant.bindings.constants[1] = list.constants(step);
      variant.texture("LIGHT", context.read(noisy.light));
      variant.texture("OPEN", context.read(noisy.open));
      variant.texture("GUIDE", context.read(guide));
      variant.storage("LIGHT_RESULT", context.write(next.light));
      variant.storage("OPEN_RESULT", context.write(next.open));
      return variant;
    });
    std::swap(noisy, next);
  }
  return noisy;
}

}  // namespace offstage::paths
