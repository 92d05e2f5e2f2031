// The environment as the picture's background. Here the environment texture is the panorama, not the atlas.
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/screen.hlsli"

ColorTargets pixel_main(ScreenPoint p) {
  float3 ray = view_point(p.position.xy, 1) - view_point(p.position.xy, 0);
  float3 d = environment_axes(unit(world_from_view(ray)));
  float2 uv = float2(atan2(d.z, d.x) / (2 * kPi) + 0.5, atan2(length(d.xz), d.y) / kPi);
  return color_targets(environment.SampleLevel(smooth_filter, uv, 0).rgb * environment_intensity, 1, 0);
}
