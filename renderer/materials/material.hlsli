// A material's factors, and the base colour and alpha that every pass agrees on. material.cpp defines a SLOT_MAP(v)
// for each texture in use.
#include "renderer/shaders/mesh.hlsli"

cbuffer Material : register(b1) {
  float4 base_color_factor;
  float3 emissive_factor;
  float alpha_cutoff;
  float metallic_factor;
  float roughness_factor;
  float normal_scale;
  float occlusion_strength;
  float3 specular_color_factor;
  float specular_factor;
  float3 sheen_color_factor;
  float sheen_roughness_factor;
  float3 absorption;  // For each metre.
  float thickness_factor;
  float clearcoat_factor;
  float clearcoat_roughness_factor;
  float clearcoat_normal_scale;
  float glossiness_factor;
  float ior;
  float ior_reflectance;
  float transmission_factor;
  float dispersion;
  float iridescence_factor;
  float film_ior;
  float2 film_thickness_range;
  float anisotropy_factor;
  float3 anisotropy_turn;  // Cosine and sine.
  float4 uv_rows[36];
};

#define MOVED(slot, uv) float2(dot(uv_rows[2 * slot].xyz, float3(uv, 1)), dot(uv_rows[2 * slot + 1].xyz, float3(uv, 1)))

#ifdef SUPERSAMPLED
#define TAP(map, filter, uv) map.SampleBias(filter, uv, mip_bias)
#else
#define TAP(map, filter, uv) map.Sample(filter, uv)
#endif

float4 base_color(Fragment f) {
  float4 color = base_color_factor;
#ifdef BASE_COLOR_MAP
  color *= BASE_COLOR_MAP(f);
#endif
#ifdef HAS_COLOR
  color *= f.color;
#endif
  return color;
}

// Call it after everything that takes a derivative.
void cut_out(float alpha) {
#ifdef CUT_OUT
  if (alpha < alpha_cutoff) discard;
#endif
}
