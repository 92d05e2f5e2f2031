// One level of the backdrop. Halving with a 4x4 filter, not a 2x2 box, keeps the blurred levels from looking blocky.
#include "renderer/shaders/screen.hlsli"

Texture2D source : register(SOURCE);
SamplerState smooth_filter : register(SMOOTH_FILTER);

float4 pixel_main(ScreenPoint p) : SV_Target {
#ifdef HALVES
  float2 reach = 0.375 * float2(ddx(p.uv.x), ddy(p.uv.y));
  float2 turned = reach * float2(1, -1);
  return (source.SampleLevel(smooth_filter, p.uv + reach, 0) + source.SampleLevel(smooth_filter, p.uv - reach, 0) +
          source.SampleLevel(smooth_filter, p.uv + turned, 0) + source.SampleLevel(smooth_filter, p.uv - turned, 0)) / 4;
#else
  return source.Load(int3(p.position.xy, 0));
#endif
}
