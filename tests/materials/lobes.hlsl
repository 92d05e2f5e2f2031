// Samples one lobe, or evaluates it over a grid on the sphere. LOBE(name) adds the lobe's prefix, and MAKE makes it.
#include "renderer/materials/lobes/diffuse.hlsli"
#include "renderer/materials/lobes/sheen.hlsli"
#include "renderer/materials/lobes/thin_glass.hlsli"

cbuffer Case : register(b0) {
  float cosine;  // Of the view.
  float alpha;
  float side;  // Of the grid, in threads.
  float sampling;
};

RWTexture2D<float4> result : register(u0);

float random(inout uint state) {
  state = state * 747796405u + 2891336453u;
  uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
  return (((word >> 22) ^ word) >> 8) / 16777216.0;
}

[numthreads(8, 8, 1)]
void compute_main(uint3 thread : SV_DispatchThreadID) {
  // No axis of the world is one of the lobe's.
  float3 normal = float3(2, -1, -2) / 3;
  float3 grain = float3(2, 2, 1) / 3;
  float3x3 frame = float3x3(grain, cross(normal, grain), normal);
  float3 eye = mul(on_sphere(cosine, 0.1), frame);

  uint state = (thread.y * (uint)side + thread.x) * 2654435761u;
  float first = random(state);
  float2 u = float2(first, random(state));
  float2 cell = (thread.xy + 0.5) / side;
  float3 light = sampling > 0 ? LOBE(sample)(MAKE, eye, u) : mul(on_sphere(2 * cell.y - 1, cell.x), frame);

  float3 local = mul(frame, light);
  float density = LOBE(pdf)(MAKE, eye, light);
  float value = density > 0 ? LOBE(evaluate)(MAKE, eye, light) * abs(local.z) : 0.0;
  result[thread.xy] = float4(frac(atan2(local.y, local.x) / (2 * kPi) + 1), (local.z + 1) / 2, density, value);
}
