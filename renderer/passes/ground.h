// The soft shadow that the scene casts on an unseen floor: black, with the environment's light that is lost as alpha.
#pragma once

#include "renderer/draw/canvas.h"

namespace offstage::passes {

// As ground.hlsli declares them.
struct GroundConstants {
  glm::vec3 center{0};  // Of the scene's box, relative to the camera.
  float half_width = 0;
  float half_height = 0;
  float level = 0;   // The floor's height above the box's centre.
  float radius = 0;  // Of the shadow.
  float opacity = 0;
};

struct Ground {
  GroundConstants constants;
  gpu::TextureId light = 0;
  bool under_all = false;  // So that it is in front of nothing.
};

// Where the shadow can lie: empty if there is none.
scene::Bounds ground_bounds(const scene::PosedScene& scene, const scene::Lighting& lighting);

// Works out the shadow, from the heights of the scene's lowest and highest surfaces. The scene is not empty.
Ground add_ground_light(const PassContext& context);

// Blends it in, behind what the canvas holds.
void add_ground(const PassContext& context, const Canvas& canvas, const Ground& ground, const View& view);

}  // namespace offstage::passes
