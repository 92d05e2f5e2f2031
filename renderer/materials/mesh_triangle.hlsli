// Fetches a triangle from the buffers that the rasteriser draws.
#include "renderer/materials/triangle.hlsli"
#include "renderer/materials/mesh_buffers.hlsli"

#define CORNERS(read, starts) read(starts.x), read(starts.y), read(starts.z)
#define READ_POSITION(at) asfloat(mesh_positions.Load3(at))
#define PLACED(i) place_position(place, local[i])
#define MAGNITUDE(i) magnitude_of(t.positions[i], local[i], place.scale)
#define READ_NORMAL(at) place_normal(place, asfloat(mesh_normals.Load3(at)))
#define READ_TANGENT(at) place_tangent(place, asfloat(mesh_tangents.Load4(at)))
#define READ_COLOR(at) asfloat(mesh_colors.Load4(at))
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
  float3x3 local = float3x3(CORNERS(READ_POSITION, starts));
  t.positions = float3x3(PLACED(0), PLACED(1), PLACED(2));
  t.magnitudes = float3(MAGNITUDE(0), MAGNITUDE(1), MAGNITUDE(2));
  t.facing =
      unit(cross(unit(t.positions[1] - t.positions[0]), unit(t.positions[2] - t.positions[0]))) * place.handedness;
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
