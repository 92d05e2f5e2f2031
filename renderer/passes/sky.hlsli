// The environment's panorama itself, suns and all.
#include "renderer/shaders/view.hlsli"

Texture2D sky : register(SKY);
SamplerState sky_filter : register(SKY_FILTER);

float2 sky_place(float3 direction) {
  float3 d = environment_axes(direction);
  return float2(atan2(d.z, d.x + 1e-20) / (2 * kPi) + 0.5, atan2(length(d.xz), d.y) / kPi);
}

float3 sky_at(float2 place) { return sky.SampleLevel(sky_filter, place, 0).rgb * sky_intensity; }

float3 sky_radiance(float2 pixel) {
  return sky_at(sky_place(unit(world_from_view(view_point(pixel, 1) - view_point(pixel, 0)))));
}
