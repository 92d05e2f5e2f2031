// The surface at a point of a triangle, for a shader with no rasteriser to help it. triangle_source.h binds the buffers.
#include "renderer/shaders/view.hlsli"
#include "renderer/materials/surface.hlsli"

Buffer<uint4> instance_table : register(INSTANCE_TABLE);  // Of draw_list.h's Instance.
ByteAddressBuffer mesh_table : register(MESH_TABLE);      // Of resident_scene.cpp's Mesh.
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
  float scale;
  uint material;
};

// How the barycentrics change from one pixel to the next, or across a ray's cone.
struct Footprint {
  float3 dx;
  float3 dy;
};

#define MESH_WORD(word) mesh_table.Load(56 * batch + 4 * (word))
#define CORNERS(read, starts) read(starts.x), read(starts.y), read(starts.z)
#define READ_POSITION(at) place_position(place, asfloat(mesh_positions.Load3(at)))
#define READ_NORMAL(at) place_normal(place, asfloat(mesh_normals.Load3(at)))
#define READ_TANGENT(at) place_tangent(place, asfloat(mesh_tangents.Load4(at)))
#define READ_COLOR(at) asfloat(mesh_colors.Load4(at))
#define READ_UV(set, at) asfloat(mesh_uvs##set.Load2(at))
#define READ_UVS(set)                                   \
  starts = MESH_WORD(6 + mesh_uv_set##set) + 8 * vertices; \
  t.uvs[set] = float3x2(READ_UV(set, starts.x), READ_UV(set, starts.y), READ_UV(set, starts.z));

Triangle load_triangle(uint instance, uint index) {
  float4 row0 = asfloat(instance_table.Load(5 * instance));
  float4 row1 = asfloat(instance_table.Load(5 * instance + 1));
  float4 row2 = asfloat(instance_table.Load(5 * instance + 2));
  float3 low = asfloat(instance_table.Load(5 * instance + 3).xyz);
  uint batch = instance_table.Load(5 * instance + 4).z;
  Placement place = placement_of(row0, row1, row2, from_eye(float3(row0.w, row1.w, row2.w), low));
  uint3 vertices = mesh_indices.Load3(MESH_WORD(1) + 12 * index);

  Triangle t = (Triangle)0;
  t.material = MESH_WORD(0);
  uint3 starts = MESH_WORD(2) + 12 * vertices;
  t.positions = float3x3(CORNERS(READ_POSITION, starts));
  t.facing = unit(cross(unit(t.positions[1] - t.positions[0]), unit(t.positions[2] - t.positions[0]))) * place.handedness;
  t.scale = place.scale;
  t.normals = float3x3(t.facing, t.facing, t.facing);
#ifdef HAS_NORMAL
  starts = MESH_WORD(3) + 12 * vertices;
  t.normals = float3x3(CORNERS(READ_NORMAL, starts));
#endif
#ifdef HAS_TANGENT
  starts = MESH_WORD(4) + 16 * vertices;
  t.tangents = float3x4(CORNERS(READ_TANGENT, starts));
#endif
  t.colors = 1;
#ifdef HAS_COLOR
  starts = MESH_WORD(5) + 16 * vertices;
  t.colors = float3x4(CORNERS(READ_COLOR, starts));
#endif
  EACH_UV_SET(READ_UVS)
  return t;
}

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
  p.color = color_on(t, barycentrics);
EACH_UV_SET(BLEND_UVS)
  return p;
}

Surface surface_at(Triangle t, float3 barycentrics, Footprint footprint, float3 eye) {
  return read_surface(t.material, point_on(t, barycentrics, footprint, eye));
}
