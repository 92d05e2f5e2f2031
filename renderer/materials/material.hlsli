// A material's numbers and textures, and the colour, alpha and emission that every pass agrees on. record.cpp defines a
// NAME_factor(material) for each number, and key.cpp a NAME_MAP(material, p) for each texture in use.
#include "renderer/materials/filtering.hlsli"

// `material` is the index of a record. A draw has just its own, as constants, which are far quicker to read on a CPU.
#if defined(RAY_SURFACES)
#define MATERIAL_ROW(material, row) RAY_MATERIAL_ROW(material, row)
#elif defined(MATERIAL_TABLE)
Buffer<float4> material_table : register(MATERIAL_TABLE);
#define MATERIAL_ROW(material, row) material_table.Load((material) * MATERIAL_ROWS + (row))
#else
cbuffer Material : register(b1) { float4 material_rows[MATERIAL_ROWS]; };
#define MATERIAL_ROW(material, row) material_rows[row]
#endif

#define MOVED(material, slot, uv) \
  moved(uv, MATERIAL_ROW(material, FACTOR_ROWS + 2 * slot), MATERIAL_ROW(material, FACTOR_ROWS + 2 * slot + 1))

// With a COVERAGE_MAP, it is the colour of what is solid in the pixel, and alpha is the share of the pixel that is.
float4 base_color(uint material, MeshPoint p) {
  float4 color = base_color_factor(material);
#ifdef BASE_COLOR_MAP
  color *= BASE_COLOR_MAP(material, p);
#endif
#ifdef COVERAGE_MAP
  float distant = step(0.99, p.color.a);  // The map knows nothing of the vertices' alpha.
#ifndef COVERAGE_EVERYWHERE
  distant *= COVERAGE_MINIFICATION(material, p);
#endif
  float passes = 1;  // With no rasteriser, the point is known to, and a second test could round the other way.
#ifdef RASTERISED
  passes = step(alpha_cutoff_factor(material), color.a * p.color.a);
#endif
  float4 solid = lerp(float4(color.rgb, 1) * passes,
                      float4(base_color_factor(material).rgb, 1) * COVERAGE_MAP(material, p), distant);
  return float4(solid.rgb * p.color.rgb / max(solid.a, 1e-4), solid.a);
#else
  return color * p.color;
#endif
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

// A cut-out hides what is behind it in the pixels that it fills. The others are its fringe, which is blended.
static const float kFilled = 0.98;
static const float kEmpty = 0.002;

bool is_hole(uint material, float alpha) {
#if defined(COVERAGE_MAP) && defined(FILLED_PIXELS)
  return alpha < kFilled;
#elif defined(COVERAGE_MAP)
  return alpha < kEmpty || alpha >= kFilled;
#elif defined(MASKED)
  return alpha < alpha_cutoff_factor(material);
#elif defined(HAS_HOLES)
  return alpha < BLEND_CUTOFF;
#else
  return false;
#endif
}
