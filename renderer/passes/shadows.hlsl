// Depth alone. Only a surface with holes needs the pixel shader.
#ifdef COVERAGE_MAP
#define TELLS_PIECE
#endif
#include "renderer/shaders/mesh.hlsli"

#ifdef COVERAGE_MAP

// A cut-out that covers part of a texel takes that share of a 4x4 block, in Bayer's order, and the map's filter evens
// them out. The blocks are fixed to the light. Each triangle shuffles the order, so that layers add up.
void pixel_main(Fragment f, uint index : SV_PrimitiveID) {
  float share = base_color(kOwnMaterial, point_of(f, true)).a;
  float4 projected = mul(clip_from_world, float4(f.position.xyz, 1));
  uint2 texel = uint2((projected.xy / projected.w * 0.5 + 0.5) * view_size);
  uint mixed = texel.x ^ texel.y;
  uint rank = (mixed & 1) * 8 + (texel.y & 1) * 4 + (mixed & 2) + (texel.y & 2) / 2;
  uint shuffle = uint(16 * frac(((first_triangle + index) & 1023) * 0.618034 + f.piece.x * 0.754878));
  if (share * 16 < (rank ^ shuffle) + 0.5) discard;
}

#else

void pixel_main(Fragment f) { cut_out_holes(f); }

#endif
