// Averages occlusion over exactly one period of its pattern, and within one surface. It leaves what Occlusion in
// lighting.h describes.
#include "renderer/shaders/view.hlsli"

Texture2D<float> depths : register(DEPTH_SOURCE);
Texture2D normals : register(NORMAL_SOURCE);
Texture2D diffuse_source : register(DIFFUSE_SOURCE);
Texture2D specular_source : register(SPECULAR_SOURCE);
Texture2D sums_source : register(SUMS_SOURCE);
Texture2D totals_source : register(TOTALS_SOURCE);
RWTexture2D<float4> diffuse_result : register(DIFFUSE_RESULT);
RWTexture2D<float4> specular_result : register(SPECULAR_RESULT);

// A small face has too few texels for that. It makes up this many from the other faces near it.
static const float kLeastTexels = 10;

struct Mean {
  float4 diffuse;
  float4 specular;
  float4 sums;
  float4 totals;
  float weight;
};

void add(inout Mean mean, Mean other, float weight) {
  mean.diffuse += other.diffuse * weight;
  mean.specular += other.specular * weight;
  mean.sums += other.sums * weight;
  mean.totals += other.totals * weight;
  mean.weight += other.weight * weight;
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  thread.xy = pixel_of(thread);
  if (any(thread.xy >= uint2(area_end))) return;
  float depth = depths.Load(int3(thread.xy, 0));
  float3 position = view_point(thread.xy + 0.5, depth);
  float3 world_normal = normals.Load(int3(thread.xy, 0)).xyz;
  float3 normal = view_from_world(world_normal);
  float texels_a_metre = 1 / max(inverse_focal.y * BY_LENS(depth, 1), 1e-30);

  Mean alike = (Mean)0;
  Mean near = (Mean)0;
  float2 offset = float2(-2, depth > 0 ? -2.0 : 3.0);
  [loop] while (offset.y < 3) {
    int3 at = int3(clamp(thread.xy + offset, area_start, area_end - 1), 0);
    float other_depth = depths.Load(at);
    float3 apart = (view_point(at.xy + 0.5, other_depth) - position) * texels_a_metre;
    float facing = dot(normals.Load(at).xyz, world_normal);
    Mean other;
    other.diffuse = diffuse_source.Load(at);
    other.specular = specular_source.Load(at);
    other.sums = sums_source.Load(at);
    other.totals = totals_source.Load(at);
    other.weight = 1;
    float weight = other_depth > 0 ? (abs(offset.x) == 2 ? 0.5 : 1.0) * (abs(offset.y) == 2 ? 0.5 : 1.0) : 0.0;
    float same = saturate(3 * facing - 1.2) * saturate(2 - abs(dot(apart, normal)));
    add(alike, other, weight * same);
    add(near, other, weight * (1 - same) * (1.2 + facing) / (1 + dot(apart, apart) / 16));
    offset = offset.x < 2 ? offset + float2(1, 0) : float2(-2, offset.y + 1);
    if (offset.y >= 3) break;  // See filtering.hlsli.
  }
  add(alike, near, saturate((kLeastTexels - alike.weight) / max(near.weight, 1e-6)));
  float4 totals = alike.totals;
  float4 diffuse = alike.diffuse / max(totals.x, 1e-6);
  float4 specular = alike.specular / max(totals.y, 1e-6);
  float4 sums = alike.sums / max(totals.x, 1e-6);

  // The obstacles are taken to be as hidden as this point is, but never wholly: those around a dark corner are mostly
  // more open than it. Their light then bounces in a geometric series, which leaves a white object in a white furnace
  // invisible. What they emit is not hidden, and bounces likewise.
  float emitted = saturate(sums.z / max(luminance(diffuse.rgb), 1e-6));
  float lost = sums.y > 1e-6 ? sums.x / sums.y : diffuse.a;
  float open = lerp(1, 0.1, max(diffuse.a, lost));
  float dimming =
      lerp(open / max(1 - (1 - open) * sums.w / max(diffuse.a, 1e-4), open), 1 / (1 - min(sums.w, 0.8)), emitted);
  diffuse = float4(diffuse.rgb * dimming, lost);
  specular = float4(specular.rgb * dimming, totals.w > 1e-6 ? totals.z / totals.w : specular.a);
  diffuse_result[thread.xy] = diffuse;
  specular_result[thread.xy] = specular;
}
