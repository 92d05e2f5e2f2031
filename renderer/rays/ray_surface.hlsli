// The whole surface that a ray has hit, by the same function as any other. ray_materials.cpp defines its maps.
#define MAP RayMap
#define FILTER uint
#define IS_GLOSSY(material) (last_row_of(material).w != 0)
#include "renderer/rays/sketch.hlsli"
#include "renderer/materials/filtering.hlsli"
#include "renderer/materials/lobes/lobe.hlsli"

#define PICK_SET(number) \
  if (map.set == number) uv = p.uv[number];

Coordinates coordinates_on(RayMap map, MeshPoint p) {
  Coordinates uv = no_coordinates();
  EACH_UV_SET(PICK_SET)
  return moved(uv, map.u, map.v);
}

float4 map_tap(uint material, uint slot, bool srgb, MeshPoint p) {
  RayMap map = ray_map(material, slot, srgb);
  return TAP(map, 0, coordinates_on(map, p), p.slant);
}

float map_minification(uint material, uint slot, MeshPoint p) {
  RayMap map = ray_map(material, slot, false);
  return minification(map, coordinates_on(map, p));
}

bool reads_solid(uint material, MeshPoint p) {
  return reads_solid(material, map_minification(material, BASE_COLOR_SLOT, p) > 0.5, p.color.a);
}

float4 base_tap(uint material, MeshPoint p) {
  bool solid = reads_solid(material, p);
  RayMap map = solid_map(ray_map(material, BASE_COLOR_SLOT, true), material, solid);
  Coordinates uv = coordinates_on(map, p);
  if (solid) uv = softened(uv);
  return unweighted(SLANTED_TAP(map, 0, uv, p.slant), solid);
}

#include "renderer/materials/triangle.hlsli"

// A mesh with none has (0, 0, 1), which may lie along its normal.
float4 tangent_in(Spot spot, uint vertex) {
  uint word = MESH_ROW(vertex).y;
  float4 tangent = place_tangent(spot.place, float4(unfolded(word), (word & 1) != 0 ? -1.0 : 1.0));
  return word == 0 ? float4(unit(tangent.xyz + 1e-3 * frame_around(spot.launch.facing)[0]), tangent.w) : tangent;
}

#define READ_UVS(set) t.uvs[set] = uvs_of(spot, set);

// Its footprint is where the ray's cone meets the triangle.
MeshPoint point_at(Spot spot, float3 direction) {
  Triangle t = (Triangle)0;
  t.positions = spot.corners;
  t.normals = normals_of(spot);
  t.tangents =
      float3x4(tangent_in(spot, spot.vertices.x), tangent_in(spot, spot.vertices.y), tangent_in(spot, spot.vertices.z));
  t.colors = colors_of(spot);
  EACH_UV_SET(READ_UVS)
  t.facing = spot.launch.facing;
  t.scale = spot.scale;

  float3 across = unit(view_right - direction * dot(view_right, direction) + 1e-4 * view_up);
  float3 down = cross(direction, across);
  float3 one = spot.corners[1] - spot.corners[0];
  float3 two = spot.corners[2] - spot.corners[0];
  float cosine = dot(t.facing, direction) * spot.place.handedness;
  float scale = spot.launch.width * (cosine < 0 ? -1.0 : 1.0) / max(spot.twice_area * max(abs(cosine), 0.01), 1e-30);
  float3x3 gradients = float3x3(cross(one - two, direction), cross(two, direction), cross(direction, one)) * scale;
  Footprint footprint;
  footprint.dx = mul(gradients, across);
  footprint.dy = mul(gradients, down);
  MeshPoint p = point_on(t, spot.weights, footprint, -direction);
  p.launch = spot.launch;
  return p;
}

// Its alpha is the share of the cone that it fills.
Surface surface_at(Spot spot, MeshPoint p) {
  Surface s = read_surface(spot.material, p);
  s.alpha = share_of(spot, s.alpha, reads_solid(spot.material, p));
  return s;
}
