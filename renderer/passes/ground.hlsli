// Looks up the ground's shadow.
#include "renderer/shaders/smooth_filter.hlsli"
#include "renderer/shaders/view.hlsli"

// Whether the pixel's ray meets a level plane from above, and where.
bool meets_level(float2 pixel, float level, out float3 position) {
  float3 origin = world_from_view(view_point(pixel, 0));
  float3 ray = world_from_view(view_point(pixel, 1)) - origin;
  position = origin + ray * ((origin.y - level) / max(-ray.y, 1e-9));
  return origin.y > level && ray.y < -1e-6;
}

#ifdef GROUND_SHADOW
Texture2D ground_shadow : register(GROUND_SHADOW);

// The share of the background that shows at a pixel of the view.
float3 through_ground(float2 pixel) {
  float2 place = (pixel + tile_origin) / picture_size;
  return ground_shadow.SampleLevel(smooth_filter, clamp(place, ground_area.xy, ground_area.zw), 0).rgb;
}
#endif

// The same for a stretch of any ray.
float3 through_ground(float3 origin, float3 direction, float start, float end) {
#ifdef GROUND_SHADOW
  float distance = (origin.y - ground_level) / max(-direction.y, 1e-9);
  float3 share = through_ground(pixel_at(origin + direction * distance));
  return direction.y < -1e-6 && distance > start && distance < end ? share : 1.0;
#else
  return 1;
#endif
}
