// Averages ambient occlusion along one axis, over exactly one period of its pattern, and within one surface.
#include "renderer/passes/view.hlsli"

cbuffer Blur : register(b1) { float2 axis; };

Texture2D<float> depths : register(DEPTHS);
Texture2D normals : register(NORMALS);
Texture2D source : register(SOURCE);
RWTexture2D<float4> result : register(RESULT);

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  if (any(thread.xy >= uint2(view_size))) return;
  float depth = depths.Load(int3(thread.xy, 0));
  float3 position = view_point(thread.xy + 0.5, depth);
  float3 normal = view_from_world(normals.Load(int3(thread.xy, 0)).xyz);
  float tolerance = 3 * inverse_focal.y * lerp(depth, 1, orthographic);

  float4 sum = 0;
  float total = 1e-6;
  [loop] for (int i = -2; i <= 2 && depth > 0; ++i) {
    float2 other = clamp(thread.xy + axis * i, 0, view_size - 1);
    float other_depth = depths.Load(int3(other, 0));
    float off_plane = abs(dot(view_point(other + 0.5, other_depth) - position, normal));
    float weight = (abs(i) == 2 ? 0.5 : 1.0) * (other_depth > 0 ? saturate(2 - 2 * off_plane / tolerance) : 0.0);
    sum += source.Load(int3(other, 0)) * weight;
    total += weight;
  }
  result[thread.xy] = sum / total;
}
