// Reads the textures in the heap of texel_heap.h, as a sampler would.
#include "renderer/rays/traverse.hlsli"

ByteAddressBuffer ray_texels : register(RAY_TEXELS);

#define RAY_MATERIAL_ROW(material, row) asfloat(ray_frame.Load((material) + (row)))

struct RayMap {
  uint first;  // 0 if there is none, which reads as white.
  uint2 size;
  uint2 wrap;  // As scene::Wrap.
  bool nearest;
  bool mips;
  bool srgb;
  uint set;
  float4 u;  // Its transform.
  float4 v;
};

RayMap placed_map(RayMap map, uint2 words) {
  map.first = words.x >> 5;
  map.size = uint2(words.y >> 18, (words.y >> 4) & 16383) + 1;
  map.wrap = uint2(words.x, words.x >> 2) & 3;
  map.nearest = (words.x & 16) != 0;
  map.mips = (words.y & 8) != 0;
  return map;
}

RayMap ray_map(uint material, uint slot, bool srgb) {
  uint4 u = ray_frame.Load(material + FACTOR_ROWS + 2 * slot);
  uint4 v = ray_frame.Load(material + FACTOR_ROWS + 2 * slot + 1);
  RayMap map = (RayMap)0;
  map.srgb = srgb;
  map.set = v.w & 7;
  map.u = float4(asfloat(u.xyz), 0);
  map.v = float4(asfloat(v.xyz), 0);
  return placed_map(map, uint2(u.w, v.w));
}

// As in texel_heap.cpp.
uint room_from(uint2 size, uint level) {
  return 4 * ((size.x * size.y) >> (2 * level)) / 3 + 2 * ((size.x + size.y) >> level) + 4 * (15 - level);
}

// The fit is within 0.04 of a level. On a CPU, pow() would cost more than the rest of a tap.
float4 texel_at(RayMap map, uint at) {
  float4 texel = bytes_of(ray_texels.Load(4 * at)) * (1.0 / 255);
  float3 x = texel.rgb;
  float3 curve = ((((0.07263148 * x - 0.27307) * x + 0.63898009) * x + 0.52902798) * x + 0.03146392) * x + 0.00096653;
  return map.srgb ? float4(x <= 0.04045 ? x / 12.92 : curve, texel.a) : texel;
}

// `place` is a whole number of texels.
uint2 wrapped(RayMap map, float2 place, float2 size) {
  float2 period = map.wrap == 2 ? 2 * size : size;
  float2 within = place - period * floor((place + 0.5) / period);
  within = map.wrap == 1 ? place : (within >= size ? period - 1 - within : within);
  return (uint2)(int2)clamp(within, 0, size - 1);
}

float4 one_level(RayMap map, float2 at, uint level) {
  uint2 size = max(map.size >> level, 1);
  uint first = map.first + room_from(map.size, 0) - room_from(map.size, level);
#ifdef NEAREST_TEXELS
  uint2 place = wrapped(map, floor(at * size), size);
  return texel_at(map, first + place.y * size.x + place.x);
#else
  float2 corner = floor(at * size - 0.5);
  float2 share = at * size - 0.5 - corner;
  if (map.nearest) share = step(0.5, share);
  uint2 low = wrapped(map, corner, size);
  uint2 high = wrapped(map, corner + 1, size);
  uint2 rows = first + uint2(low.y, high.y) * size.x;
  return lerp(lerp(texel_at(map, rows.x + low.x), texel_at(map, rows.x + high.x), share.x),
              lerp(texel_at(map, rows.y + low.x), texel_at(map, rows.y + high.x), share.x), share.y);
#endif
}

float2 size_of(RayMap map) { return map.size; }

// The map has its own filter, so the second is not used.
float4 level_tap(RayMap map, uint filter, float2 at, float level) {
  float last = (asuint((float)max(map.size.x, map.size.y)) >> 23) - 127.0;
  level = map.mips ? clamp(level, 0, last) : 0.0;
#ifdef BLENDS_LEVELS
  float4 texel = lerp(one_level(map, at, (uint)level), one_level(map, at, (uint)ceil(level)), frac(level));
#else
  float4 texel = one_level(map, at, (uint)(level + 0.5));
#endif
  return map.first == 0 ? 1.0 : texel;
}
