// The environment as the picture's background. Here the environment texture is the panorama, not the atlas.
#include "renderer/shaders/environment.hlsli"

SamplerState sky_filter : register(SKY_FILTER);

float3 sky_radiance(float2 pixel) {
  float3 ray = view_point(pixel, 1) - view_point(pixel, 0);
  float3 d = environment_axes(unit(world_from_view(ray)));
  float2 uv = float2(atan2(d.z, d.x) / (2 * kPi) + 0.5, atan2(length(d.xz), d.y) / kPi);
  return environment.SampleLevel(sky_filter, uv, 0).rgb * environment_intensity;
}
