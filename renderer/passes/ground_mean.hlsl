// Averages the floor's light over whole periods of its pattern. Where what casts the shadow is far off, each
// direction's own shadow would show as a faint streak, so there the mean is wider. In w goes how far off that
// is, as a share of the shorter side.
#include "renderer/shaders/smooth_filter.hlsli"
#include "renderer/shaders/view.hlsli"

Texture2D traced : register(TRACED);
Texture2D<float> distances : register(DISTANCES);
RWTexture2D<float4> result : register(RESULT);

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 texel = pixel_of(thread);
  float3 narrow = 0;
  float nearness = 0;
  [loop] for (uint i = 0; i < 25; ++i) {
    float2 offset = float2(i % 5, i / 5) - 2;
    float2 weights = abs(offset) < 2 ? 0.25 : 0.125;
    int3 other = int3(clamp(texel + offset, area_start, area_end - 1), 0);
    narrow += traced.Load(other).rgb * (weights.x * weights.y);
    nearness += distances.Load(other) * (weights.x * weights.y);
  }
  // Each tap is of two texels by two.
  float3 wide = 0;
  [loop] for (uint j = 0; j < 36; ++j) {
    float2 offset = 2 * float2(j % 6, j / 6) - 5;
    float2 weights = abs(offset) < 2 ? 0.25 : 0.125;
    float2 place = clamp(texel + offset + 1, area_start + 0.5, area_end - 0.5);
    wide += traced.SampleLevel(smooth_filter, place / view_size, 0).rgb * (weights.x * weights.y);
  }
  float texels_away = luminance(narrow) / max(nearness, 1e-6);
  float3 mean = lerp(wide, narrow, nearness > 0 ? 1 - smoothstep(8, 32, texels_away) : 0.0);
  float reach = (luminance(narrow) + 0.02) / max(nearness * min(view_size.x, view_size.y), 1e-3);
  if (all(texel < uint2(area_end))) result[texel] = float4(mean, min(reach, 1));
}
