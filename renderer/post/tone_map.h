// Develops the film: bloom, tone map, background, straight alpha and sRGB.
#pragma once

#include <optional>

#include "renderer/passes/film.h"

namespace offstage::post {

// `picture` is RGBA8_UNORM.
void add_tone_map(const passes::PassContext& context, const passes::Film& film, std::optional<gpu::TextureId> glow,
                  gpu::TextureId picture);

// The finest mip level of the look's background image that the picture shows.
uint32_t background_level(const scene::Camera& camera, const scene::Look& look);

}  // namespace offstage::post
