// The surface at a point of a triangle, for a shader with no rasteriser to help it. triangle_source.h binds the buffers.
#include "renderer/materials/surface.hlsli"

ByteAddressBuffer mesh_indices : register(MESH_INDICES);
ByteAddressBuffer mesh_positions : register(MESH_POSITIONS);
#ifdef HAS_NORMAL
ByteAddressBuffer mesh_normals : register(MESH_NORMALS);
#endif
#ifdef HAS_TANGENT
ByteAddressBuffer mesh_tangents : register(MESH_TANGENTS);
#endif
#ifdef HAS_COLOR
ByteAddressBuffer mesh_colors : register(MESH_COLORS);
#endif

// In the world. Each matrix has a row for each corner.
struct Triangle {
  float3x3 positions;
  float3x3 normals;
  float3x4 tangents;
  float3x4 colors;
#if UV_SETS > 0
  float3x2 uvs[UV_SETS];
#endif
  float3 facing;  // The normal of its front.
  float scale;
};

// How the barycentrics change from one pixel to the next, or across a ray's cone.
struct Footprint {
  float3 dx;
  float3 dy;
};

#define CORNERS(read) read(vertices.x), read(vertices.y), read(vertices.z)
#define READ_POSITION(i) place_position(place, asfloat(mesh_positions.Load3(12 * i)))
#define READ_NORMAL(i) place_normal(place, asfloat(mesh_normals.Load3(12 * i)))
#define READ_TANGENT(i) place_tangent(place, asfloat(mesh_tangents.Load4(16 * i)))
#define READ_COLOR(i) asfloat(mesh_colors.Load4(16 * i))
#define READ_UV(set, i) asfloat(mesh_uvs##set.Load2(8 * i))
#define READ_UVS(set) t.uvs[set] = float3x2(READ_UV(set, vertices.x), READ_UV(set, vertices.y), READ_UV(set, vertices.z));

Triangle load_triangle(uint index, Placement place) {
  uint3 vertices = mesh_indices.Load3(12 * index);
  Triangle t = (Triangle)0;
  t.positions = float3x3(CORNERS(READ_POSITION));
  t.facing = unit(cross(unit(t.positions[1] - t.positions[0]), unit(t.positions[2] - t.positions[0]))) * place.handedness;
  t.scale = place.scale;
  t.normals = float3x3(t.facing, t.facing, t.facing);
#ifdef HAS_NORMAL
  t.normals = float3x3(CORNERS(READ_NORMAL));
#endif
#ifdef HAS_TANGENT
  t.tangents = float3x4(CORNERS(READ_TANGENT));
#endif
  t.colors = 1;
#ifdef HAS_COLOR
  t.colors = float3x4(CORNERS(READ_COLOR));
#endif
  EACH_UV_SET(READ_UVS)
  return t;
}

#define BLEND_UVS(set)                          \
  p.uv[set].at = mul(barycentrics, t.uvs[set]); \
  p.uv[set].dx = mul(footprint.dx, t.uvs[set]); \
  p.uv[set].dy = mul(footprint.dy, t.uvs[set]);

// `eye` is the direction towards it.
MeshPoint point_on(Triangle t, float3 barycentrics, Footprint footprint, float3 eye) {
  MeshPoint p;
  p.position = mul(barycentrics, t.positions);
  p.scale = t.scale;
  p.eye = eye;
  p.side = dot(t.facing, eye) < 0 ? -1.0 : 1.0;
  p.normal = unit(mul(barycentrics, t.normals)) * p.side;
  p.normal_dx = unit(mul(barycentrics + footprint.dx, t.normals)) * p.side - p.normal;
  p.normal_dy = unit(mul(barycentrics + footprint.dy, t.normals)) * p.side - p.normal;
  p.slant = slant_of(mul(footprint.dx, t.positions), mul(footprint.dy, t.positions));
  p.tangent = mul(barycentrics, t.tangents);
  p.color = mul(barycentrics, t.colors);
EACH_UV_SET(BLEND_UVS)
  return p;
}

Surface surface_at(uint material, Triangle t, float3 barycentrics, Footprint footprint, float3 eye) {
  return read_surface(material, point_on(t, barycentrics, footprint, eye));
}
