// The vertex shader of points and lines that are wider than a pixel, for mesh.hlsli. Each becomes a fan of SIDES sides
// that faces the camera.
#include "renderer/materials/mesh_buffers.hlsli"

#define FETCH_UV(set) v.uv[set] = READ_UV(set, MESH_WORD(6 + mesh_uv_set##set) + 8 * index);

float3 fetch_position(uint batch, uint index) { return asfloat(mesh_positions.Load3(MESH_WORD(2) + 12 * index)); }

Vertex fetch_vertex(uint batch, uint index) {
  Vertex v;
  v.position = fetch_position(batch, index);
#ifdef HAS_NORMAL
  v.normal = asfloat(mesh_normals.Load3(MESH_WORD(3) + 12 * index));
#endif
#ifdef HAS_TANGENT
  v.tangent = asfloat(mesh_tangents.Load4(MESH_WORD(4) + 16 * index));
#endif
#ifdef HAS_COLOR
  v.color = asfloat(mesh_colors.Load4(MESH_WORD(5) + 16 * index));
#endif
  EACH_UV_SET(FETCH_UV)
  return v;
}

// By so many pixels, at the same depth.
float3 shifted(float3 position, float2 pixels) {
  float2 offset = pixels * inverse_focal * BY_LENS(dot(position, view_forward), 1);
  return position + offset.x * view_right - offset.y * view_up;
}

// An end that is too near moves along its line, until it can be projected.
float3 in_front(float3 end, float3 other) {
  float depth = dot(end, view_forward);
  float rise = dot(other, view_forward) - depth;
  return depth < clip_near && rise > 0 ? lerp(end, other, saturate((clip_near - depth) / rise)) : end;
}

Fragment vertex_main(Instance instance, uint vertex : SV_VertexID) {
  uint element = first_triangle + vertex / (3 * (SIDES - 2));
  uint corner = vertex % 3 == 0 ? 0 : vertex / 3 % (SIDES - 2) + vertex % 3;
  uint batch = instance_table.Load(5 * instance.numbers.z + 4).z;
  Placement place = placed(instance);
#ifdef LINES
  uint2 ends = mesh_indices.Load2(MESH_WORD(1) + 8 * element);
  ends = corner < 2 ? ends : ends.yx;
  Vertex v = fetch_vertex(batch, ends.x);
  float3 own = place_position(place, v.position);
  float3 other = place_position(place, fetch_position(batch, ends.y));
  float3 position = in_front(own, other);
  float2 away = pixel_at(position) - pixel_at(in_front(other, own));
  away = dot(away, away) > 1e-12 ? normalize(away) : float2(corner < 2 ? 1.0 : -1.0, 0);
  // It reaches half its width beyond each end, which fills the corners where lines meet.
  float2 offset = (away + float2(-away.y, away.x) * (corner % 2 == 0 ? 1.0 : -1.0)) * (line_width / 2);
#else
  uint index = mesh_indices.Load(MESH_WORD(1) + 4 * element);
  Vertex v = fetch_vertex(batch, index);
  float3 position = place_position(place, v.position);
  float radius = point_size / 2;
#ifdef HAS_RADIUS
  float own = asfloat(mesh_indices.Load(MESH_WORD(14) + 4 * index)) * place.scale / max(pixel_width(position), 1e-30);
  radius = point_size > 0 ? radius : own;
#endif
  // With the circle's area, and wide enough to cover some pixel's centre.
  float step = 2 * kPi / SIDES;
  radius = max(radius * sqrt(step / sin(step)), 0.71);
  float2 offset = radius * float2(cos((corner + 0.5) * step), sin((corner + 0.5) * step));
#endif
  return fragment_at(shifted(position, offset), instance, place, v);
}
