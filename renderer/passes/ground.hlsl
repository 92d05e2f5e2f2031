// The ground's shadow, behind the samples that are nearer.
#include "renderer/passes/ground.hlsli"
#include "renderer/shaders/screen.hlsli"

ColorTargets pixel_main(ScreenPoint p, out float depth : SV_Depth) {
  float3 position;
  meets_level(p.position.xy, ground_level, position);
  float4 shown = showing_background(through_ground(p.position.xy));
  // One depth stands for all of a pixel's samples: the furthest, so that a face that lies on the floor hides it.
  float4 projected = mul(clip_from_world, float4(position, 1));
  float centre_depth = projected.z / projected.w;
  depth = saturate(centre_depth - (abs(ddx(centre_depth)) + abs(ddy(centre_depth))) / 2);
  if (shown.a >= 1) discard;
  return color_targets(shown.rgb / exposure, 1 - shown.a, 0);
}
