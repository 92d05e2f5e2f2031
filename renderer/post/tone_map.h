// Develops the film: bloom, tone map, background, straight alpha and sRGB.
#pragma once

#include <optional>

#include "renderer/passes/film.h"

namespace offstage::post {

// `picture` is RGBA8_UNORM.
void add_tone_map(const passes::PassContext& context, const passes::Film& film, std::optional<gpu::TextureId> glow,
                  gpu::TextureId picture);

}  // namespace offstage::post
