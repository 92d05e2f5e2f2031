// The triangle that a ray has hit, from the rows that mesh_tree.h and ray_scene.cpp describe, and rays that leave it.
#include "renderer/materials/point.hlsli"
#include "renderer/rays/traverse.hlsli"
#include "renderer/shaders/view.hlsli"

struct Spot {
  uint flags;
  uint material;
  uint3 vertices;  // Their first rows.
  uint color_row;
  float scale;     // Of its piece's own units, in metres.
  float aimed_at;  // The chance that sampling an emitter picks a square metre here.
  Placement place;
  float3x3 corners;
  float3 weights;
  float twice_area;
  Launch launch;
};

// `width` is that of the ray's cone there.
Spot spot_of(Hit hit, float width) {
  uint part = hit.part;
  uint4 traits = ray_frame.Load(part);
  uint4 layout = ray_frame.Load(part + 1);
  float4 row0 = asfloat(ray_frame.Load(part + 2));
  float4 row1 = asfloat(ray_frame.Load(part + 3));
  float4 row2 = asfloat(ray_frame.Load(part + 4));
  uint leaf = hit.leaf & ~3u;
  bool second = (hit.leaf & 1) != 0;
  uint4 a = MESH_ROW(leaf + (second ? 3 : 0));
  uint4 b = MESH_ROW(leaf + (second ? 2 : 1));
  uint4 c = MESH_ROW(leaf + (second ? 1 : 2));

  // With no hit, what follows must still read within the buffers.
  Spot spot = (Spot)0;
  spot.flags = part != 0 ? traits.x : 0;
  spot.material = part != 0 ? traits.z : 0;
  spot.vertices = part != 0 ? traits.w + (layout.x & 255) * (uint3(a.w, b.w, c.w) >> 7) : 0;
  spot.color_row = part != 0 ? layout.x >> 8 : 0;
  spot.scale = asfloat(layout.y);
  spot.aimed_at = asfloat(layout.z);
  spot.place = placement_of(row0, row1, row2, float3(row0.w, row1.w, row2.w));
  float3x3 local = float3x3(asfloat(a.xyz), asfloat(b.xyz), asfloat(c.xyz));
  spot.corners = float3x3(place_position(spot.place, local[0]), place_position(spot.place, local[1]),
                          place_position(spot.place, local[2]));
  spot.weights = float3(1 - hit.weights.x - hit.weights.y, hit.weights);

  float3 face = mul(spot.place.cofactors, cross(local[1] - local[0], local[2] - local[0]));
  float size = max(max3(abs(face)), 1e-36);
  spot.twice_area = length(face / size) * size * square(spot.place.scale);
  spot.launch.origin = mul(spot.weights, spot.corners);
  spot.launch.facing = unit(face / size) * spot.place.handedness;
  spot.launch.width = width;
  float magnitude = magnitude_of(mul(spot.weights, abs(spot.corners)), mul(spot.weights, abs(local)), spot.place.scale);
  spot.launch.lift = lift_for(magnitude, 0);
  return spot;
}

bool is(Spot spot, uint flag) { return (spot.flags & flag) != 0; }

float3 unfolded(uint word) {
  float2 level = (float2)(asint(uint2(word << 16, word)) >> 16) / 32767;
  float z = 1 - abs(level.x) - abs(level.y);
  return float3(level + (level < 0 ? -1.0 : 1.0) * min(z, 0), z);
}

float3x3 normals_of(Spot spot) {
  float3 facing = spot.launch.facing;
  float3 a = place_normal(spot.place, unfolded(MESH_ROW(spot.vertices.x).x));
  float3 b = place_normal(spot.place, unfolded(MESH_ROW(spot.vertices.y).x));
  float3 c = place_normal(spot.place, unfolded(MESH_ROW(spot.vertices.z).x));
  bool smooth = is(spot, kNormals);
  return float3x3(smooth ? a : facing, smooth ? b : facing, smooth ? c : facing);
}

float2 uv_in(uint vertex, uint set) {
  uint4 row = MESH_ROW(vertex + ((set + 1) >> 1));
  return asfloat((set & 1) == 0 ? row.zw : row.xy);
}

float3x2 uvs_of(Spot spot, uint set) {
  return float3x2(uv_in(spot.vertices.x, set), uv_in(spot.vertices.y, set), uv_in(spot.vertices.z, set));
}

float4 color_in(Spot spot, uint vertex) {
  return spot.color_row == 0 ? 1.0 : asfloat(MESH_ROW(vertex + spot.color_row));
}

float3x4 colors_of(Spot spot) {
  return float3x4(color_in(spot, spot.vertices.x), color_in(spot, spot.vertices.y), color_in(spot, spot.vertices.z));
}

// It starts on the side of the triangle that it heads for.
Ray ray_from(Launch launch, float3 direction) {
  float side = dot(launch.facing, direction) < 0 ? -1.0 : 1.0;
  Ray ray = ray_along(launch.origin + launch.facing * (side * launch.lift), direction);
  ray.slack = 2 * launch.lift;
  return ray;
}

// A smooth normal can send a ray under its own triangle. This mirrors it back.
float3 kept_above(float3 direction, float3 face) {
  return unit(direction + face * max(-2 * dot(direction, face), 0) + 1e-4 * face);
}

// From the camera through a place in the view, between the clip planes. It meets only what the rasteriser would draw.
Ray camera_ray(float2 pixel) {
  float3 origin = world_from_view(view_point(pixel, 0));
  float3 step = world_from_view(float3((pixel - principal) * inverse_focal * float2(1, -1) * (1 - orthographic), 1));
  Ray ray = ray_along(origin, unit(step));
  ray.start = clip_near * length(step);
  ray.end = clip_far * length(step);
  ray.culls = kOneSided;
  return ray;
}
