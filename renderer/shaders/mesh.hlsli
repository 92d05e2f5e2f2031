// The vertex shader of every pass that draws meshes, and its fragments as points on the mesh. mesh_drawer.cpp says
// which attributes there are.
#define RASTERISED
#include "renderer/shaders/view.hlsli"
#include "renderer/materials/material.hlsli"

static const uint kOwnMaterial = 0;

// With several samples, a fragment's pixel may have its centre outside the triangle. That matters only to shading.
#if defined(MIP_BIAS) && defined(HAS_NORMAL)
#define KEEPS_NORMAL_INSIDE
#endif

// Of draw_list.h.
struct Instance {
  float4 row0 : ROW0;
  float4 row1 : ROW1;
  float4 row2 : ROW2;
  float3 low : LOW;
  uint3 numbers : NUMBERS;
};

struct Vertex {
  float3 position : POSITION;
#ifdef HAS_NORMAL
  float3 normal : NORMAL;
#endif
#ifdef HAS_TANGENT
  float4 tangent : TANGENT;
#endif
#ifdef HAS_COLOR
  float4 color : COLOR;
#endif
#if UV_SETS > 0
  float2 uv[UV_SETS] : TEXCOORD0;
#endif
};

struct Fragment {
  float4 pixel : SV_Position;
  float4 position : PLACE;  // w is the mesh's scale.
#ifdef HAS_NORMAL
  float3 normal : NORMAL;
#ifdef KEEPS_NORMAL_INSIDE
  centroid float4 inner_normal : INNER_NORMAL;
#endif
#endif
#ifdef HAS_TANGENT
  float4 tangent : TANGENT;
#endif
#if UV_SETS > 0
  float2 uv[UV_SETS] : TEXCOORD0;
#endif
#ifdef SHADOWS
  float4 magnitude : MAGNITUDE;
  // The position over w, which is 1 except where lavapipe has given it the perspective of the centre.
  centroid float4 inner : INNER;
#endif
#ifdef HAS_COLOR
  centroid float4 color : COLOR;
#endif
#ifdef TELLS_ID
  // Then the instance, and the piece. It fills its register: vkd3d reads SV_IsFrontFace as false when that shares one.
  nointerpolation uint4 id : ID;
#endif
};

Placement placed(Instance i) {
  return placement_of(i.row0, i.row1, i.row2, from_eye(float3(i.row0.w, i.row1.w, i.row2.w), i.low));
}

Fragment fragment_at(float3 position, Instance instance, Placement place, Vertex v) {
  Fragment f;
  f.pixel = mul(clip_from_world, float4(position, 1));
  f.position = float4(position, place.scale);
#ifdef HAS_NORMAL
  f.normal = place_normal(place, v.normal);
#ifdef KEEPS_NORMAL_INSIDE
  f.inner_normal = float4(f.normal, 0);
#endif
#endif
#ifdef HAS_TANGENT
  f.tangent = place_tangent(place, v.tangent);
#endif
#if UV_SETS > 0
  f.uv = v.uv;
#endif
#ifdef SHADOWS
  f.magnitude = magnitude_of(position, v.position, place.scale);
  f.inner = float4(position, 1);
#endif
#ifdef HAS_COLOR
  f.color = v.color;
#endif
#ifdef TELLS_ID
  f.id = instance.numbers.xzyy;
#endif
  return f;
}

#ifdef SIDES
#include "renderer/shaders/wide.hlsli"
#else
Fragment vertex_main(Instance instance, Vertex v) {
  Placement place = placed(instance);
  return fragment_at(place_position(place, v.position), instance, place, v);
}
#endif

#define COPY_UVS(set)            \
  p.uv[set].at = f.uv[set];      \
  p.uv[set].dx = ddx(f.uv[set]); \
  p.uv[set].dy = ddy(f.uv[set]);

MeshPoint point_of(Fragment f, bool front) {
  MeshPoint p = (MeshPoint)0;
  p.position = f.position.xyz;
  p.scale = f.position.w;
  p.eye = unit(BY_LENS(-f.position.xyz, -view_forward));
  p.side = front ? 1.0 : -1.0;
#if defined(SIDES) && defined(HAS_NORMAL)
  p.side = dot(f.normal, p.eye) < 0 ? -1.0 : 1.0;
#endif
#if defined(HAS_NORMAL)
  p.normal = unit(f.normal) * p.side;
#elif defined(TRIANGLES)
  p.normal = unit(cross(unit(ddy(f.position.xyz)), unit(ddx(f.position.xyz))));
#else
  p.normal = p.eye;
#endif
#ifdef TRIANGLES
  p.normal_dx = ddx(p.normal);
  p.normal_dy = ddy(p.normal);
#endif
#ifdef KEEPS_NORMAL_INSIDE
  p.normal = kept_inside(f.normal, f.inner_normal.xyz) * p.side;
#endif
  p.slant = slant_of(ddx(f.position.xyz), ddy(f.position.xyz));
#ifdef HAS_TANGENT
  p.tangent = f.tangent;
#endif
  p.color = 1;
#ifdef HAS_COLOR
  p.color = f.color;
#endif
#ifdef SHADOWS
  p.launch.origin = f.inner.xyz / f.inner.w;
  p.launch.facing = p.normal;
  p.launch.width = pixel_width(p.launch.origin);
  p.launch.lift = lift_for(f.magnitude.x + baked_reach, p.launch.width);
#ifdef TRIANGLES
  float whole_pixel = length(p.launch.origin - f.position.xyz) < 0.05 * p.launch.width ? 1.0 : 0.0;
  p.launch.facing = unit(cross(unit(ddy(f.position.xyz)), unit(ddx(f.position.xyz)))) * p.side;
  p.launch.dx = ddx(f.position.xyz) * whole_pixel;
  p.launch.dy = ddy(f.position.xyz) * whole_pixel;
#endif
#endif
EACH_UV_SET(COPY_UVS)
  return p;
}

// Call it after everything that takes a derivative.
// Returns whether the fragment is kept. lavapipe goes on running one that is not.
bool cut_out(float alpha) {
#ifdef HAS_HOLES
  bool hole = is_hole(kOwnMaterial, alpha);
  if (hole) discard;
  return !hole;
#else
  return true;
#endif
}

// For a pass that needs nothing else of the material.
void cut_out_holes(Fragment f) {
#ifdef HAS_HOLES
  cut_out(base_color(kOwnMaterial, point_of(f, true)).a);
#endif
}
