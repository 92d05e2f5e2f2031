// A material's numbers and textures, and the colour, alpha and emission that every pass agrees on. record.cpp defines a
// NAME_factor(material) for each number, and key.cpp a NAME_MAP(material, p) for each texture in use.
#include "renderer/materials/point.hlsli"

// `material` is the index of a record. A draw has just its own, as constants, which are far quicker to read on a CPU.
#ifdef MATERIAL_TABLE
Buffer<float4> material_table : register(MATERIAL_TABLE);
#define MATERIAL_ROW(material, row) material_table.Load((material) * MATERIAL_ROWS + (row))
#else
cbuffer Material : register(b1) { float4 material_rows[MATERIAL_ROWS]; };
#define MATERIAL_ROW(material, row) material_rows[row]
#endif

Coordinates moved(Coordinates uv, float4 u, float4 v) {
  Coordinates result;
  result.at = float2(dot(u.xyz, float3(uv.at, 1)), dot(v.xyz, float3(uv.at, 1)));
  result.dx = float2(dot(u.xy, uv.dx), dot(v.xy, uv.dx));
  result.dy = float2(dot(u.xy, uv.dy), dot(v.xy, uv.dy));
  return result;
}
#define MOVED(material, slot, uv) \
  moved(uv, MATERIAL_ROW(material, FACTOR_ROWS + 2 * slot), MATERIAL_ROW(material, FACTOR_ROWS + 2 * slot + 1))

// A fragment's footprint is the one that the sampler works out for itself.
#if defined(MIP_BIAS)
#define TAP(map, filter, uv) map.SampleBias(filter, uv.at, MIP_BIAS)
#elif defined(RASTERISED)
#define TAP(map, filter, uv) map.Sample(filter, uv.at)
#else
#define TAP(map, filter, uv) map.SampleGrad(filter, uv.at, uv.dx, uv.dy)
#endif

float4 base_color(uint material, MeshPoint p) {
  float4 color = base_color_factor(material);
#ifdef BASE_COLOR_MAP
  color *= BASE_COLOR_MAP(material, p);
#endif
  return color * p.color;
}

float3 emission(uint material, MeshPoint p) {
  float3 radiance = 0;
#ifdef EMISSIVE
  radiance = emissive_factor(material) * emissive_strength_factor(material);
#endif
#ifdef EMISSIVE_MAP
  radiance *= EMISSIVE_MAP(material, p).rgb;
#endif
  return radiance;
}

// A pass that wants only where the surface is defines BLEND_CUTOFF, the alpha at which a blended one counts.
#if defined(MASKED) || (defined(BLENDED) && defined(BLEND_CUTOFF))
#define HAS_HOLES
#endif

bool is_hole(uint material, float alpha) {
#if defined(MASKED)
  return alpha < alpha_cutoff_factor(material);
#elif defined(HAS_HOLES)
  return alpha < BLEND_CUTOFF;
#else
  return false;
#endif
}
