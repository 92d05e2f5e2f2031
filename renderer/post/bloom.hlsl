// One level of the bloom pyramid, on the way down or back up.
#include "renderer/shaders/view.hlsli"

cbuffer Level : register(b1) {
  float2 level_size;
  float finer_share;
};

Texture2D source : register(SOURCE);
#ifdef FINER
Texture2D finer : register(FINER);
#endif
SamplerState smooth_filter : register(SMOOTH_FILTER);
RWTexture2D<float4> result : register(RESULT);

float3 above_white(uint2 pixel) {
  float3 color = source.Load(int3(min(pixel, uint2(view_size) - 1), 0)).rgb;
  return color * (1 - 1 / max(max3(color), 1));
}

float3 blurred(float2 uv, float2 reach) {
  float2 turned = reach * float2(1, -1);
  return (source.SampleLevel(smooth_filter, uv + reach, 0).rgb + source.SampleLevel(smooth_filter, uv - reach, 0).rgb +
          source.SampleLevel(smooth_filter, uv + turned, 0).rgb + source.SampleLevel(smooth_filter, uv - turned, 0).rgb) / 4;
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  thread.y += first_row.x;
  if (any(thread.xy >= uint2(level_size))) return;
  float2 uv = (thread.xy + 0.5) / level_size;
#if defined(EXTRACTS)
  uint2 first = 2 * thread.xy;
  float3 glow = (above_white(first) + above_white(first + uint2(1, 0)) + above_white(first + uint2(0, 1)) +
                 above_white(first + 1)) / 4;
#elif defined(HALVES)
  float3 glow = blurred(uv, 0.375 / level_size);
#else
  float3 glow = lerp(blurred(uv, 1 / level_size), finer.Load(int3(thread.xy, 0)).rgb, finer_share);
#endif
  result[thread.xy] = float4(glow, 0);
}
