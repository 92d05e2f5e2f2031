// The vertex shader of every pass that draws meshes. draw_list.cpp says which attributes there are.
#include "renderer/shaders/view.hlsli"

struct Vertex {
  float4 row0 : ROW0;  // world_from_mesh, and the id, of the instance.
  float4 row1 : ROW1;
  float4 row2 : ROW2;
  uint id : ID;
  uint piece : PIECE;
  float3 position : POSITION;
#ifdef HAS_NORMAL
  float3 normal : NORMAL;
#endif
#ifdef HAS_TANGENT
  float4 tangent : TANGENT;
#endif
#ifdef HAS_UV0
  float2 uv0 : TEXCOORD0;
#endif
#ifdef HAS_UV1
  float2 uv1 : TEXCOORD1;
#endif
#ifdef HAS_COLOR
  float4 color : COLOR;
#endif
};

struct Fragment {
  float4 pixel : SV_Position;
  float4 position : PLACE;  // w is the mesh's scale.
#ifdef HAS_NORMAL
  float3 normal : NORMAL;
#endif
#ifdef HAS_TANGENT
  float4 tangent : TANGENT;
#endif
#ifdef HAS_UV0
  float2 uv0 : TEXCOORD0;
#endif
#ifdef HAS_UV1
  float2 uv1 : TEXCOORD1;
#endif
#ifdef TELLS_PIECE
  nointerpolation float4 piece : PIECE;
#endif
#ifdef HAS_COLOR
  centroid float4 color : COLOR;
#endif
#ifdef WRITES_ID
  // It fills its register: vkd3d reads SV_IsFrontFace as false when that shares one.
  nointerpolation uint4 id : ID;
#endif
};

#ifdef HAS_UV0
#define UV0(v) v.uv0
#else
#define UV0(v) float2(0, 0)
#endif
#ifdef HAS_UV1
#define UV1(v) v.uv1
#else
#define UV1(v) float2(0, 0)
#endif

Fragment vertex_main(Vertex v) {
  float4 local = float4(v.position, 1);
  float3 position = float3(dot(v.row0, local), dot(v.row1, local), dot(v.row2, local));
  float3x3 linear_part = float3x3(v.row0.xyz, v.row1.xyz, v.row2.xyz);
  float scale = sqrt((dot(v.row0.xyz, v.row0.xyz) + dot(v.row1.xyz, v.row1.xyz) + dot(v.row2.xyz, v.row2.xyz)) / 3);
  // The cofactors carry normals as the inverse transpose does, up to the determinant's sign and size.
  float3 x = v.row0.xyz / scale;
  float3 y = v.row1.xyz / scale;
  float3 z = v.row2.xyz / scale;
  float3x3 cofactors = float3x3(cross(y, z), cross(z, x), cross(x, y));
  float handedness = dot(x, cofactors[0]) < 0 ? -1.0 : 1.0;

  Fragment f;
  f.pixel = mul(clip_from_world, float4(position, 1));
  f.position = float4(position, scale);
#ifdef HAS_NORMAL
  f.normal = unit(mul(cofactors, v.normal)) * handedness;
#endif
#ifdef HAS_TANGENT
  f.tangent = float4(unit(mul(linear_part, v.tangent.xyz)), v.tangent.w * handedness);
#endif
#ifdef HAS_UV0
  f.uv0 = v.uv0;
#endif
#ifdef HAS_UV1
  f.uv1 = v.uv1;
#endif
#ifdef TELLS_PIECE
  f.piece = v.piece;
#endif
#ifdef HAS_COLOR
  f.color = v.color;
#endif
#ifdef WRITES_ID
  f.id = v.id;
#endif
  return f;
}

float3 toward_eye(Fragment f) { return unit(lerp(-f.position.xyz, -view_forward, orthographic)); }

// The normal of the triangle itself, on the side that is seen.
float3 face_normal(Fragment f) { return unit(cross(unit(ddy(f.position.xyz)), unit(ddx(f.position.xyz)))); }

// The mesh's normal, on the side that is seen.
float3 mesh_normal(Fragment f, bool front) {
#if defined(HAS_NORMAL)
  return unit(f.normal) * (front ? 1.0 : -1.0);
#elif defined(TRIANGLES)
  return face_normal(f);
#else
  return toward_eye(f);
#endif
}
