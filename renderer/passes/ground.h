// The shadow that the scene casts on an unseen floor: the share of the floor's light that it takes.
#pragma once

#include "renderer/draw/canvas.h"
#include "renderer/passes/lighting.h"

namespace offstage::passes {

// Where the environment's part of the shadow can lie: empty if there is none. A light's can lie anywhere.
scene::Bounds ground_bounds(const scene::PosedScene& scene, const scene::Lighting& lighting);

// Traces it for the whole picture. The scene has triangles.
Ground add_ground_shadow(const PassContext& whole, const std::vector<LightConstants>& lights);

// Blends it in, behind what the canvas holds.
void add_ground(const PassContext& context, const Canvas& canvas, const Illumination& light);

}  // namespace offstage::passes
