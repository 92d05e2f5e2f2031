// Gaussian splats as the ellipses that a view sees (Zwicker and others, "EWA Splatting", 2002).
#pragma once

#include <cstdint>
#include <vector>

#include "renderer/draw/pass_context.h"

namespace offstage::splats {

// As sprite.hlsli reads it.
struct Sprite {
  glm::vec2 centre{0};  // In the view's pixels.
  float depth = 0;      // Along the view axis.
  float opacity = 0;
  glm::vec2 major{0};  // One standard deviation along each axis, in pixels.
  glm::vec2 minor{0};
  glm::vec3 value{0};
  uint32_t id = 0;
  uint32_t levels = 0;  // With a normal: its colour from no side in particular, in 10 bits each.
  uint32_t piece = 0;
};

enum class Value : uint8_t {
  kColor,   // sRGB levels, from this side.
  kNormal,  // Its shortest axis, towards the camera.
};

// Of all the scene's splats that show and are at least so opaque, from far to near. The processor has to visit each to
// sort them, so it projects them too.
std::vector<Sprite> sprites_of(const passes::PassContext& context, Value value, float least_opacity);

}  // namespace offstage::splats
