// A place on a mesh, as a material is given it. The rasteriser supplies one to a fragment (mesh.hlsli), and a triangle
// with barycentrics gives one to anybody (triangle.hlsli).
#include "renderer/shaders/math.hlsli"

// Texture coordinates, and how they change from one pixel to the next.
struct Coordinates {
  float2 at;
  float2 dx;
  float2 dy;
};

Coordinates no_coordinates() { return (Coordinates)0; }

// By the two rows of a texture's transform.
Coordinates moved(Coordinates uv, float4 u, float4 v) {
  Coordinates result;
  result.at = float2(dot(u.xyz, float3(uv.at, 1)), dot(v.xyz, float3(uv.at, 1)));
  result.dx = float2(dot(u.xy, uv.dx), dot(v.xy, uv.dx));
  result.dy = float2(dot(u.xy, uv.dy), dot(v.xy, uv.dy));
  return result;
}

// Where rays leave a surface.
struct Launch {
  float3 origin;  // Within its triangle.
  float3 facing;  // The normal of that triangle's front.
  float3 dx;      // How far the origin may move to cover its pixel.
  float3 dy;
  float width;  // Of the pixel.
  float lift;   // More than the origin can be off the triangle.
};

// A vertex's rounding error grows with this.
float magnitude_of(float3 placed, float3 local, float scale) { return length(placed) + scale * length(local); }
float lift_for(float magnitude, float width) { return 1e-6 * magnitude + 0.01 * width; }

struct MeshPoint {
  float3 position;
  float scale;    // Of the mesh's units, in metres.
  float3 eye;     // Towards it.
  float side;     // 1 on the front, and -1 on the back.
  float3 normal;  // On the side that is seen.
  float3 normal_dx;
  float3 normal_dy;
  float3 slant;  // See slant_of().
  float4 tangent;
  float4 color;
  Launch launch;
#if UV_SETS > 0
  Coordinates uv[UV_SETS];
#endif
};

// From how the position changes between pixels: the weights of dx.dx, dx.dy and dy.dy that undo the foreshortening of
// any other quantity's changes.
float3 slant_of(float3 dx, float3 dy) {
  float3 weights = float3(dot(dy, dy), -2 * dot(dx, dy), dot(dx, dx));
  return weights / max(weights.x + weights.z, 1e-36);
}

// Beyond a thin triangle's edge the normal runs on to directions that the mesh does not have, and catches lights.
float3 kept_inside(float3 at_centre, float3 within) {
  float3 stray = at_centre - within;
  return unit(within + stray / (1 + square(15 * dot(stray, stray))));
}

// How an instance moves its mesh's vertices into the world.
struct Placement {
  float4 row0;
  float4 row1;
  float4 row2;
  float3x3 cofactors;  // They carry normals as the inverse transpose does, up to the determinant's sign and size.
  float scale;
  float handedness;
};

Placement placement_of(float4 row0, float4 row1, float4 row2, float3 origin) {
  Placement place;
  place.row0 = float4(row0.xyz, origin.x);
  place.row1 = float4(row1.xyz, origin.y);
  place.row2 = float4(row2.xyz, origin.z);
  place.scale = sqrt((dot(row0.xyz, row0.xyz) + dot(row1.xyz, row1.xyz) + dot(row2.xyz, row2.xyz)) / 3);
  float3 x = row0.xyz / place.scale;
  float3 y = row1.xyz / place.scale;
  float3 z = row2.xyz / place.scale;
  place.cofactors = float3x3(cross(y, z), cross(z, x), cross(x, y));
  place.handedness = dot(x, cross(y, z)) < 0 ? -1.0 : 1.0;
  return place;
}

float3 place_position(Placement place, float3 position) {
  float4 local = float4(position, 1);
  return float3(dot(place.row0, local), dot(place.row1, local), dot(place.row2, local));
}

float3 place_normal(Placement place, float3 normal) { return unit(mul(place.cofactors, normal)) * place.handedness; }

float4 place_tangent(Placement place, float4 tangent) {
  float3x3 linear_part = float3x3(place.row0.xyz, place.row1.xyz, place.row2.xyz);
  return float4(unit(mul(linear_part, tangent.xyz)), tangent.w * place.handedness);
}
