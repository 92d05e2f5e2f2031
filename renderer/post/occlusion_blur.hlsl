// Averages ambient occlusion along one axis, over exactly one period of its pattern, and within one surface. The second
// pass, which has no SUMS_RESULT, leaves what ScreenOcclusion in lighting.h describes.
#include "renderer/shaders/view.hlsli"

Texture2D<float> depths : register(DEPTHS);
Texture2D normals : register(NORMALS);
Texture2D diffuse_source : register(DIFFUSE_SOURCE);
Texture2D specular_source : register(SPECULAR_SOURCE);
Texture2D sums_source : register(SUMS_SOURCE);
RWTexture2D<float4> diffuse_result : register(DIFFUSE_RESULT);
RWTexture2D<float4> specular_result : register(SPECULAR_RESULT);
#ifdef SUMS_RESULT
RWTexture2D<float4> sums_result : register(SUMS_RESULT);
static const float2 kAxis = float2(1, 0);
#else
static const float2 kAxis = float2(0, 1);
#endif

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  thread.xy = pixel_of(thread);
  if (any(thread.xy >= uint2(area_end))) return;
  float depth = depths.Load(int3(thread.xy, 0));
  float3 position = view_point(thread.xy + 0.5, depth);
  float3 world_normal = normals.Load(int3(thread.xy, 0)).xyz;
  float3 normal = view_from_world(world_normal);
  float tolerance = 3 * inverse_focal.y * BY_LENS(depth, 1);

  float4 diffuse = 0;
  float4 specular = 0;
  float4 sums = 0;
  float total = 1e-6;
  [loop] for (int i = -2; i <= 2 && depth > 0; ++i) {
    int3 other = int3(clamp(thread.xy + kAxis * i, area_start, area_end - 1), 0);
    float other_depth = depths.Load(other);
    float off_plane = abs(dot(view_point(other.xy + 0.5, other_depth) - position, normal));
    // Where nothing is seen the normal is zero.
    float alike = saturate(3 * dot(normals.Load(other).xyz, world_normal) - 1.5);
    float weight = (abs(i) == 2 ? 0.5 : 1.0) * alike * saturate(2 - 2 * off_plane / tolerance);
    diffuse += diffuse_source.Load(other) * weight;
    specular += specular_source.Load(other) * weight;
    sums += sums_source.Load(other) * weight;
    total += weight;
  }
  diffuse /= total;
  specular /= total;
  sums /= total;

#ifdef SUMS_RESULT
  sums_result[thread.xy] = sums;
#else
  // The obstacles are taken to be as hidden as this point is. Their light then bounces in a geometric series, which
  // leaves a white object in a white furnace invisible.
  float emitted = saturate(sums.z / max(luminance(diffuse.rgb), 1e-6));
  float lost = sums.y > 1e-6 ? sums.x / sums.y : diffuse.a;
  float open = max(1 - max(diffuse.a, lost), 0.02);
  float dimming = lerp(open / max(1 - sums.w, open), 1, emitted);
  diffuse = float4(diffuse.rgb * dimming, lost);
  specular.rgb *= dimming;
#endif
  diffuse_result[thread.xy] = diffuse;
  specular_result[thread.xy] = specular;
}
