#include "renderer/post/tone_map.h"

#include <array>

#include "renderer/draw/split_pass.h"
#include "renderer/post/tone_map.hlsl.h"

namespace offstage::post {

void add_tone_map(const passes::PassContext& context, const passes::Film& film, std::optional<gpu::TextureId> glow,
                  gpu::TextureId picture) {
  plan::Pass pass{.name = "tone map", .queue = plan::Queue::kCompute, .reads = {film.color}, .writes = {picture}};
  if (film.unlit_share) pass.reads.push_back(*film.unlit_share);
  if (glow) pass.reads.push_back(*glow);
  add_compute_pass(context, pass, context.view, 0.05, [=, &context](gpu::CommandList& list) {
    constexpr std::array kNames{"NEUTRAL", "ACES", "AGX", "CLIP"};  // In the order of scene::ToneMap.
    gpu::Variant variant{shaders::kToneMap};
    variant.flag(kNames[static_cast<std::size_t>(context.look.tone_map)]);
    variant.flag("ON_BACKGROUND", context.look.background.has_value());
    variant.texture("FILM", context.read(film.color));
    if (film.unlit_share) variant.texture("UNLIT_FILM", context.read(*film.unlit_share));
    if (glow) {
      variant.bindings.constants[1] = list.constants(glm::vec4(context.look.bloom));
      variant.texture("GLOW", context.read(*glow));
      variant.sampler("SMOOTH_FILTER", {});
    }
    variant.storage("PICTURE", context.write(picture));
    return variant;
  });
}

}  // namespace offstage::post
