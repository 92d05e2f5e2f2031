// Puts a frame together, pass by pass.
#pragma once

#include <vector>

#include "renderer/draw/pass_context.h"
#include "renderer/passes/geometry.h"

namespace offstage::frame {

// The look with which the scene is really drawn: one with nothing lit in it needs no tone map and no occlusion.
scene::Look effective_look(const scene::PosedScene& scene, const scene::Lighting& lighting, scene::Look look);

// `read_back` is called with what has just been drawn, and with the queue that drew it. `picture` takes the colour.
using ReadBack = std::function<void(const std::vector<passes::Product>&, plan::Queue)>;
void compose(const passes::PassContext& context, const outputs::Wanted& outputs, gpu::TextureId picture,
             const ReadBack& read_back);

}  // namespace offstage::frame
