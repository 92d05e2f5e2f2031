// The surface at a point of a triangle, for a shader with no rasteriser to help it.
#include "renderer/shaders/view.hlsli"
#include "renderer/materials/surface.hlsli"

// In the world's axes, from the camera. Each matrix has a row for each corner.
struct Triangle {
  float3x3 positions;
  float3x3 normals;
  float3x4 tangents;
  float3x4 colors;
#if UV_SETS > 0
  float3x2 uvs[UV_SETS];
#endif
  float3 facing;  // The normal of its front.
  float3 magnitudes;  // See magnitude_of().
  float scale;
  uint material;
};

// How the barycentrics change from one pixel to the next, or across a ray's cone.
struct Footprint {
  float3 dx;
  float3 dy;
};

#define BLEND_UVS(set)                          \
  p.uv[set].at = mul(barycentrics, t.uvs[set]); \
  p.uv[set].dx = mul(footprint.dx, t.uvs[set]); \
  p.uv[set].dy = mul(footprint.dy, t.uvs[set]);

// Exactly the corners' colour where they agree.
float4 color_on(Triangle t, float3 barycentrics) {
  return t.colors[0] + barycentrics.y * (t.colors[1] - t.colors[0]) + barycentrics.z * (t.colors[2] - t.colors[0]);
}

// `eye` is the direction towards it.
MeshPoint point_on(Triangle t, float3 barycentrics, Footprint footprint, float3 eye) {
  MeshPoint p = (MeshPoint)0;
  p.position = mul(barycentrics, t.positions);
  p.scale = t.scale;
  p.eye = eye;
  p.side = dot(t.facing, eye) < 0 ? -1.0 : 1.0;
  p.normal = unit(mul(barycentrics, t.normals)) * p.side;
  p.normal_dx = unit(mul(barycentrics + footprint.dx, t.normals)) * p.side - p.normal;
  p.normal_dy = unit(mul(barycentrics + footprint.dy, t.normals)) * p.side - p.normal;
  p.slant = slant_of(mul(footprint.dx, t.positions), mul(footprint.dy, t.positions));
  p.tangent = mul(barycentrics, t.tangents);
  p.color = color_on(t, barycentrics);
EACH_UV_SET(BLEND_UVS)
  return p;
}
