// What lights a surface, as lighting.hlsli reads it in a fragment or a compute shader.
#pragma once

#include <optional>
#include <vector>

#include "renderer/passes/backdrop.h"
#include "renderer/passes/shadows.h"

namespace offstage::passes {

// Each lobe's texture holds the exposed light that obstacles send into it, and in w the share that they block.
struct ScreenOcclusion {
  uint32_t step = 1;  // The picture's pixels across each texel.
  gpu::TextureId diffuse = 0;
  gpu::TextureId specular = 0;
  gpu::TextureId depth = 0;  // Of the surfaces that it was computed for.
};

struct ShadingInputs {
  View view;
  std::optional<ShadowAtlas> light_shadows;
  std::optional<ShadowAtlas> environment_shadows;
  std::optional<ScreenOcclusion> screen_occlusion;
  std::optional<Backdrop> backdrop;  // For batches that transmit.
};

// Adds the bindings of a shader that lights surfaces.
gpu::Variant lit_variant(const PassContext& context, gpu::Variant variant, const ShadingInputs& inputs,
                         gpu::CommandList& list);

// What the pass of such a shader reads, and what a pixel costs it, as split_pass.h counts.
std::vector<gpu::TextureId> textures_of(const PassContext& context, const ShadingInputs& inputs);
double work_of(const ShadingInputs& inputs);

}  // namespace offstage::passes
