// The floor's shadow, where each pixel's ray meets the floor from above.
#include "renderer/shaders/view.hlsli"
#include "renderer/passes/ground.hlsli"
#include "renderer/shaders/screen.hlsli"

Texture2D ground_light : register(GROUND_LIGHT);
SamplerState smooth_filter : register(SMOOTH_FILTER);

ColorTargets pixel_main(ScreenPoint p, out float depth : SV_Depth) {
  float3 origin = world_from_view(view_point(p.position.xy, 0));
  float3 ray = world_from_view(view_point(p.position.xy, 1)) - origin;
  float drop = origin.y - (box_center.y + floor_level);
  float3 position = origin + ray * (drop / max(-ray.y, 1e-9));
  float2 place = (position.xz - box_center.xz) / shadow_radius;
  // One depth stands for all of a pixel's samples: the furthest, so that a face that lies on the floor hides it.
  float4 projected = mul(clip_from_world, float4(position, 1));
  float centre_depth = projected.z / projected.w;
  depth = saturate(centre_depth - (abs(ddx(centre_depth)) + abs(ddy(centre_depth))) / 2);
  if (drop <= 0 || ray.y >= 0 || dot(place, place) >= 1) discard;

  // Wherever they fall, these taps weigh all sixteen kinds of texel equally.
  float2 sums = 0;
  [unroll] for (int i = 0; i < 16; ++i) {
    float2 texel = (place * 0.5 + 0.5) * kGroundSize + float2(i % 4, i / 4) - 1.5;
    sums += ground_light.SampleLevel(smooth_filter, texel / kGroundSize, 0).xy;
  }
  return color_targets(float3(0, 0, 0), shadow_opacity * sums.x / sums.y * (1 - smoothstep(0.55, 1, length(place))), 0);
}
