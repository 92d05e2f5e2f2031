// Where the floor and the scene's box are, as ground.h fills them, and the floor's shadow in a pixel.
#include "renderer/shaders/smooth_filter.hlsli"
#include "renderer/shaders/view.hlsli"

struct Floor {
  float3 center;
  float half_width;
  float half_height;
  float level;
  float radius;
  float opacity;
};

static const float kGroundSize = 256;  // Texels across the floor's light, and across each height map.

#ifdef GROUND_LIGHT
Texture2D ground_light : register(GROUND_LIGHT);

// Its opacity, where the pixel's ray meets the floor from above.
float ground_shadow(Floor ground, float2 pixel, out float3 position) {
  float3 origin = world_from_view(view_point(pixel, 0));
  float3 ray = world_from_view(view_point(pixel, 1)) - origin;
  float drop = origin.y - (ground.center.y + ground.level);
  position = origin + ray * (drop / max(-ray.y, 1e-9));
  float2 place = clamp((position.xz - ground.center.xz) / ground.radius, -1, 1);
  float2 sums = ground_light.SampleLevel(smooth_filter, place * 0.5 + 0.5 - 0.5 / kGroundSize, 0).xy;
  float shadow = ground.opacity * sums.x / sums.y * (1 - smoothstep(0.55, 1, length(place)));
  return drop > 0 && ray.y < 0 ? shadow : 0.0;
}
#endif
