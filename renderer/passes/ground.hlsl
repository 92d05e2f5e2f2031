// The floor's shadow, behind the samples that are nearer.
#include "renderer/passes/ground.hlsli"
#include "renderer/shaders/screen.hlsli"

cbuffer Ground : register(b1) { Floor ground; };

ColorTargets pixel_main(ScreenPoint p, out float depth : SV_Depth) {
  float3 position;
  float shadow = ground_shadow(ground, p.position.xy, position);
  // One depth stands for all of a pixel's samples: the furthest, so that a face that lies on the floor hides it.
  float4 projected = mul(clip_from_world, float4(position, 1));
  float centre_depth = projected.z / projected.w;
  depth = saturate(centre_depth - (abs(ddx(centre_depth)) + abs(ddy(centre_depth))) / 2);
  if (shadow <= 0) discard;
  return color_targets(float3(0, 0, 0), shadow, 0);
}
