// Puts a frame together, pass by pass.
#pragma once

#include <vector>

#include "renderer/frame/tiles.h"
#include "renderer/passes/geometry.h"

namespace offstage::frame {

// The look with which the scene is really drawn: one with nothing lit in it needs no tone map and no occlusion.
scene::Look effective_look(const scene::PosedScene& scene, const scene::Lighting& lighting, scene::Look look);

// `read_back` is called with what a tile has just drawn, and with the queue that drew it. With a `window`, which takes
// the colour, there is one tile.
using ReadBack = std::function<void(const passes::PassContext&, const std::vector<passes::Product>&, plan::Queue)>;
void compose(const Tiles& tiles, const outputs::Wanted& wanted, std::optional<gpu::TextureId> window,
             const ReadBack& read_back);

}  // namespace offstage::frame
