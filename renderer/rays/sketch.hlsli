// A quick idea of the material that a ray has hit: enough for shadows, for occlusion and for aiming at emitters. It
// needs none of material.hlsli's macros, so a shader can call it while it shades something else.
#include "renderer/rays/spot.hlsli"
#include "renderer/rays/texels.hlsli"

struct Lookup {
  float2 at;
  float level;
};

Lookup lookup_on(RayMap map, Spot spot) {
  float3x2 uvs = uvs_of(spot, map.set);
  float2 at = mul(spot.weights, uvs);
  float2 one = uvs[1] - uvs[0];
  float2 two = uvs[2] - uvs[0];
  float stretch = abs((one.x * two.y - one.y * two.x) * (map.u.x * map.v.y - map.u.y * map.v.x));
  Lookup lookup;
  lookup.at = float2(dot(map.u.xyz, float3(at, 1)), dot(map.v.xyz, float3(at, 1)));
  lookup.level =
      log2(max(stretch * map.size.x * map.size.y * square(spot.launch.width) / max(spot.twice_area, 1e-36), 1e-12)) / 2;
  return lookup;
}

float4 sketch_tap(Spot spot, uint slot, bool srgb) {
  RayMap map = ray_map(spot.material, slot, srgb);
  Lookup lookup = lookup_on(map, spot);
  return level_tap(map, 0, lookup.at, lookup.level);
}

uint4 last_row_of(uint material) { return ray_frame.Load(material + MATERIAL_ROWS); }

// Mip levels lose a cut-out's coverage, so from afar its base colour is read from an image of what is solid.
bool reads_solid(uint material, bool minified, float vertex_alpha) {
#ifdef CLEAR_PARTS
  uint4 row = last_row_of(material);
  return row.x >> 5 != 0 && (minified || row.z > 0) && vertex_alpha > 0.99;
#else
  return false;
#endif
}

RayMap solid_map(RayMap base, uint material, bool solid) {
  if (solid) base = placed_map(base, last_row_of(material).xy);
  return base;
}

float4 unweighted(float4 texel, bool solid) { return solid ? float4(texel.rgb / max(texel.a, 1e-4), texel.a) : texel; }

// How much of the ray's cone the surface fills, given the base colour's alpha.
float share_of(Spot spot, float alpha, bool solid) {
  float passes = solid ? alpha / hit_base_color(spot.material).a : step(hit_alpha_cutoff(spot.material), alpha);
  return saturate(is(spot, kMasked) ? passes : (is(spot, kBlended) ? alpha : 1.0));
}

// The base colour, with that share in w.
float4 sketched_color(Spot spot) {
  float4 tint = mul(spot.weights, colors_of(spot));
  RayMap map = ray_map(spot.material, BASE_COLOR_SLOT, true);
  Lookup lookup = lookup_on(map, spot);
  bool solid = reads_solid(spot.material, lookup.level > 0.25, tint.a);
  float4 texel = unweighted(level_tap(solid_map(map, spot.material, solid), 0, lookup.at, lookup.level), solid);
  float4 color = hit_base_color(spot.material) * tint * texel;
  return float4(color.rgb, share_of(spot, color.a, solid));
}

float3 sketched_emission(Spot spot) {
  return hit_emissive(spot.material) * hit_emissive_strength(spot.material) * sketch_tap(spot, EMISSIVE_SLOT, true).rgb;
}

// For each metre.
float3 absorption_of(uint material) {
  return -log(max(hit_attenuation_color(material), 1e-6)) / hit_attenuation_distance(material);
}

// The share of a ray's light that goes on, but for what a volume absorbs. Light crosses a volume's surface twice, and
// takes its colour once.
float3 passing(Spot spot, float4 color, float3 direction) {
  uint material = spot.material;
  float metallic = hit_metallic(material) * sketch_tap(spot, METALLIC_ROUGHNESS_SLOT, false).b;
  float transmission = hit_transmission(material) * sketch_tap(spot, TRANSMISSION_SLOT, false).r * (1 - metallic);
  float cosine = abs(dot(unit(mul(spot.weights, normals_of(spot))), direction));
  float head_on = square((hit_ior(material) - 1) / (hit_ior(material) + 1));
  float reflected = lerp(head_on, 1, square(square(1 - cosine)) * (1 - cosine)) * hit_specular(material);
  float3 tint = is(spot, kVolume) ? sqrt(saturate(color.rgb)) : saturate(color.rgb);
  if (is(spot, kSlab)) tint *= exp(-absorption_of(material) * (hit_thickness(material) * spot.scale));
  return lerp(1, tint * (transmission * (1 - reflected)), color.a);
}
