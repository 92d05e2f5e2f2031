// What lights a surface, as lighting.hlsli reads it in a fragment or a compute shader.
#pragma once

#include <optional>
#include <vector>

#include "renderer/draw/lights.h"
#include "renderer/draw/pass_context.h"

namespace offstage::passes {

// Each lobe's texture holds the exposed light that obstacles send into it, and in w the share that they block.
struct Occlusion {
  uint32_t step = 1;  // The picture's pixels across each texel.
  gpu::TextureId diffuse = 0;
  gpu::TextureId specular = 0;
  gpu::TextureId depth = 0;  // Of the surfaces that it was computed for.
};

// The share of the background that shows through the ground's shadow, at each place in the whole picture.
struct Ground {
  gpu::TextureId shadow = 0;
  glm::vec4 area{0};  // As view.hlsli has these two.
  float level = 0;
  bool under_all = false;  // So that it is in front of nothing.
};

// All that a picture's tiles share.
struct Illumination {
  std::vector<LightConstants> lights;
  std::optional<Occlusion> occlusion;        // Of the opaque surfaces.
  std::optional<Occlusion> layer_occlusion;  // Of the nearest translucent ones.
  std::optional<Ground> ground;
};

// The context's view, with the constants that say how it is lit.
View lit_view(const PassContext& context, const Illumination& light);

// Adds the environment's and the lights' bindings. Gives whether the lights cast shadows, for which it needs rays.
bool bind_lights(const PassContext& context, gpu::Variant& variant, const std::vector<LightConstants>& lights,
                 gpu::CommandList& list);

void bind_occlusion(const PassContext& context, gpu::Variant& variant, const Occlusion& occlusion,
                    const std::string& prefix = "");

// Adds all the bindings of a shader that lights surfaces which the rasteriser found.
gpu::Variant lit_variant(const PassContext& context, gpu::Variant variant, const Illumination& light,
                         gpu::CommandList& list);

// What the pass of such a shader reads, and what a pixel costs it, as split_pass.h counts.
std::vector<gpu::TextureId> textures_of(const std::optional<Occlusion>& occlusion);
double work_of(const PassContext& context, const std::vector<LightConstants>& lights);

}  // namespace offstage::passes
