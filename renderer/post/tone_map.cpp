#include "renderer/post/tone_map.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "renderer/draw/split_pass.h"
#include "renderer/post/tone_map.hlsl.h"

namespace offstage::post {
namespace {

// Of an image that just covers the picture.
double texels_in_a_pixel(const scene::Camera& camera, const scene::Image& image) {
  return std::min(static_cast<double>(image.width) / camera.width, static_cast<double>(image.height) / camera.height);
}

}  // namespace

uint32_t background_level(const scene::Camera& camera, const scene::Look& look) {
  return static_cast<uint32_t>(std::max(std::log2(texels_in_a_pixel(camera, *look.background_image)), 0.0));
}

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
    glm::vec4 constants(0, 0, context.look.bloom, 0);
    if (glow) variant.texture("GLOW", context.read(*glow));
    if (const scene::Image* image = context.look.background_image.get()) {
      const glm::dvec2 pixel = texels_in_a_pixel(context.camera, *image) / glm::dvec2(image->width, image->height);
      constants += glm::vec4(pixel, 0, 0);
      variant.texture("BACKGROUND_IMAGE", context.background);
    }
    if (glow || context.look.background_image) {
      variant.bindings.constants[1] = list.constants(constants);
      variant.sampler("SMOOTH_FILTER", {});
    }
    variant.storage("PICTURE", context.write(picture));
    return variant;
  });
}

}  // namespace offstage::post
