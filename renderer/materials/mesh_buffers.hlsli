// The buffers that the rasteriser draws, for a shader that reads them itself. triangle_source.h binds them.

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

#define MESH_WORD(word) mesh_table.Load(60 * batch + 4 * (word))
#define READ_UV(set, at) asfloat(mesh_uvs##set.Load2(at))
