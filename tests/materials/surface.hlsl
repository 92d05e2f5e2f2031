// Finds the triangle under each pixel of an orthographic view along -Z, with no rasteriser, and writes FIELDS of its
// surface.
#define MIP_BIAS mip_bias
#include "renderer/materials/mesh_triangle.hlsli"

cbuffer Case : register(b1) {
  uint instance;
  uint triangles;
};

RWTexture2D<float4> result : register(u0);

float twice_area(float2 a, float2 b) { return a.x * b.y - a.y * b.x; }

float3 barycentrics_at(Triangle t, float2 pixel) {
  float2 p = (pixel / view_size - 0.5) * float2(1, -1);
  float2 a = t.positions[0].xy - p;
  float2 b = t.positions[1].xy - p;
  float2 c = t.positions[2].xy - p;
  float3 areas = float3(twice_area(b, c), twice_area(c, a), twice_area(a, b));
  return areas / (areas.x + areas.y + areas.z);
}

[numthreads(8, 8, 1)]
void compute_main(uint3 thread : SV_DispatchThreadID) {
  float2 pixel = thread.xy + 0.5;
  float4 fields = 0;
  [loop] for (uint i = 0; i < triangles; ++i) {
    Triangle t = load_triangle(instance, i);
    float3 at = barycentrics_at(t, pixel);
    Footprint footprint;
    footprint.dx = barycentrics_at(t, pixel + float2(1, 0)) - at;
    footprint.dy = barycentrics_at(t, pixel + float2(0, 1)) - at;
    Surface s = read_surface(t.material, point_on(t, at, footprint, float3(0, 0, 1)));
    if (all(at > -1e-5)) fields = float4(FIELDS);
  }
  result[thread.xy] = fields;
}
