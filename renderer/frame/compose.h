// Puts a frame together, pass by pass.
#pragma once

#include <optional>

#include "renderer/draw/pass_context.h"

namespace offstage::frame {

// The textures that hold a frame's outputs.
struct Products {
  std::optional<gpu::TextureId> color;
  std::optional<gpu::TextureId> linear_color;
  std::optional<gpu::TextureId> depth;
  std::optional<gpu::TextureId> normal;
  std::optional<gpu::TextureId> id;
};

// The look with which the scene is really drawn: one with nothing lit in it needs no tone map and no occlusion.
scene::Look effective_look(const scene::PosedScene& scene, const scene::Lighting& lighting, scene::Look look);

// `read_back` is called with what has just been drawn, and with the queue that drew it. `picture` takes the colour.
using ReadBack = std::function<void(const Products&, plan::Queue)>;
void compose(const passes::PassContext& context, const scene::Outputs& outputs, gpu::TextureId picture,
             const ReadBack& read_back);

}  // namespace offstage::frame
