// Shadow maps: square tiles of one depth texture, drawn in one depth-only pass.
#pragma once

#include <span>

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

struct ShadowAtlas {
  gpu::TextureId texture = 0;
  uint32_t columns = 0;
  uint32_t rows = 0;
  uint32_t tile_size = 0;

  // "float3(columns, rows, tile size)", for lights.hlsli.
  std::string grid() const;
};

ShadowAtlas create_shadow_atlas(const PassContext& context, const std::string& name, uint32_t tiles,
                                uint32_t largest_tile);

// Draws the maps of those lights that have tiles.
void add_shadows(const PassContext& context, const std::string& name, const ShadowAtlas& atlas,
                 std::span<const LightConstants> lights);

}  // namespace offstage::passes
