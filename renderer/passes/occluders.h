// What ambient occlusion knows of the opaque scene: its near and far sides as the camera sees them, and their light.
#pragma once

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

struct Occluders {
  uint32_t step = 1;              // The picture's pixels across each of these textures'.
  View view;                      // Of that size.
  gpu::TextureId depth = 0;       // Metres along the view axis, or 0, and in y which piece is seen.
  gpu::TextureId back_depth = 0;  // Of that piece's nearest face that is turned away.
  gpu::TextureId normal = 0;      // With the albedo's luminance in w.
  gpu::TextureId light = 0;       // Exposed radiance with nothing in the way, and in w the luminance that is emitted.
  gpu::TextureId roughness = 0;
  gpu::TextureId brightness = 0;  // Of the environment: an octahedral tile of blurred, exposed luminance.
};

Occluders add_occluders(const PassContext& context);

}  // namespace offstage::passes
