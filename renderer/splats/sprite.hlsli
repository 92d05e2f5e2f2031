// The vertex shader of splats: a rectangle around the part of each whose alpha is above CUTOFF.
#include "renderer/shaders/view.hlsli"

// Of sprites.h.
struct Sprite {
  float4 place : PLACE;  // Its pixel, depth and opacity.
  float4 axes : AXES;
  float3 value : VALUE;
  uint3 id : ID;  // Then its own colour, and its piece.
};

struct Fragment {
  float4 pixel : SV_Position;
  float4 offset : OFFSET;  // In standard deviations, then its depth and opacity.
  nointerpolation float4 value : VALUE;
  nointerpolation uint4 id : ID;
};

Fragment vertex_main(Sprite s, uint vertex : SV_VertexID) {
  float2 corner = float2((0x16 >> vertex) & 1, (0x34 >> vertex) & 1) * 2 - 1;
  float2 offset = corner * sqrt(2 * max(log(s.place.w / CUTOFF), 0));
  float2 pixel = s.place.xy + offset.x * s.axes.xy + offset.y * s.axes.zw;
  float4 clip = mul(clip_from_world, float4(view_forward * s.place.z, 1));
  Fragment f;
  f.pixel = float4((pixel / view_size * 2 - 1) * float2(1, -1), clip.z / clip.w, 1);
  f.offset = float4(offset, s.place.zw);
  f.value = float4(s.value, 0);
  f.id = s.id.xyzz;
  return f;
}

float alpha_of(Fragment f) { return f.offset.w * exp(-0.5 * dot(f.offset.xy, f.offset.xy)); }
