// How a surface shares light among its layers, and how each layer spreads the light of one direction.
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/lights.hlsli"
#include "renderer/materials/lobes/diffuse.hlsli"
#include "renderer/materials/lobes/ggx.hlsli"
#include "renderer/materials/lobes/sheen.hlsli"
#include "renderer/materials/lobes/thin_glass.hlsli"
#include "renderer/materials/surface.hlsli"

Texture2D brdf_table : register(BRDF_TABLE);

// See brdf_table.h. The half is 0 for GGX and 1 for sheen.
float4 table_entry(float n_dot_v, float roughness, float half_index) {
  float2 texel = float2(sqrt(n_dot_v), roughness) * 31 + float2(0.5, 0.5 + 32 * half_index);
  return brdf_table.SampleLevel(smooth_filter, texel / float2(32, 64), 0);
}

// The albedo of each layer from this angle of view, with the layers above it accounted for. They sum to at most 1.
struct Layers {
  float4 ggx;  // Table entries.
  float4 coat_ggx;
  float4 sheen_entry;
  float3 multiple_scattering;  // What single scattering must be scaled by to lose no energy (Turquin 2019).
  float under_coat;
  float under_sheen;  // And under the coat.
  float coat;
  float3 sheen;
  float3 specular;
  float3 diffuse;
  float3 transmitted;
};

Layers share_light(Surface s) {
  Layers layers = (Layers)0;
#ifdef CLEARCOAT
  layers.coat_ggx = table_entry(saturate(abs(dot(s.coat_normal, s.eye))), s.coat_roughness, 0);
  layers.coat = s.coat * (0.04 * layers.coat_ggx.x + layers.coat_ggx.y);
#endif
  layers.under_coat = 1 - layers.coat;
  layers.under_sheen = layers.under_coat;
#ifdef SHEEN
  layers.sheen_entry = table_entry(s.n_dot_v, s.sheen_roughness, 1);
  layers.sheen = s.sheen * (layers.sheen_entry.x * layers.under_coat);
  layers.under_sheen *= 1 - saturate(max3(s.sheen)) * layers.sheen_entry.x;
#endif

  layers.ggx = table_entry(s.n_dot_v, s.roughness, 0);
  float single = layers.ggx.x + layers.ggx.y;
  float lost = 1 / single - 1;
  // glTF mixes the two materials, not their reflectances, so each gets back what it loses.
  float3 reflected = lerp((s.dielectric * layers.ggx.x + s.specular * layers.ggx.y) * (1 + s.dielectric * lost),
                          (s.metal * layers.ggx.x + layers.ggx.y) * (1 + s.metal * lost), s.metallic);
  float2 split = layers.ggx.xy;
#ifdef ANISOTROPY
  // A stretched lobe loses more: about three fifths of what a round one as wide as its long side would.
  split = lerp(split, table_entry(s.n_dot_v, sqrt(s.grain_alpha), 0).xy, 0.6);
#endif
  layers.multiple_scattering = reflected / max(s.f0 * split.x + s.f90 * split.y, 1e-6);
  float turned_away = (max3(s.dielectric) * layers.ggx.x + s.specular * layers.ggx.y) * (1 + max3(s.dielectric) * lost);
#ifdef IRIDESCENCE
  float3 film = s.film * single * (1 + s.film * lost);
  reflected = lerp(reflected, film, s.iridescence);
  turned_away = lerp(turned_away, max3(film), s.iridescence);
#endif
  layers.specular = reflected * layers.under_sheen;

  float3 entering = s.diffuse * (saturate(1 - turned_away) * layers.under_sheen);
  layers.diffuse = entering * (1 - s.transmission);
  layers.transmitted = entering * s.transmission * s.attenuation;
  return layers;
}

// GGX, stretched the way that the pixel's normals spread, so that a highlight does not run along a wire. Its roughness
// is the matrix alpha2 + dx dx' + dy dy' (Tokuyoshi and Kaplanyan 2019).
float highlight(float3 normal, NormalSpread spread, float3 eye, float3 light) {
  float alpha2 = max(spread.alpha2, square(kSharpestAlpha));
  float3 facet = unit(eye + light);
  float3 off_axis = cross(normal, facet);
  float determinant = alpha2 * (alpha2 + dot(spread.dx, spread.dx) + dot(spread.dy, spread.dy)) +
                      square(dot(normal, cross(spread.dx, spread.dy)));
  float off = alpha2 * dot(off_axis, off_axis) + square(dot(off_axis, spread.dx)) + square(dot(off_axis, spread.dy));
  float slope2 = off / determinant;
  float cosine2 = max(square(dot(normal, facet)), 1e-6);
  // The pixel has no long tail, as GGX does. Giving it one would swell a bright glint into a blob, so its part of the
  // lobe falls off with the fourth power, and only the material's part with the second.
  float material_part = 1 / square(slope2 + cosine2);
  float pixel_part = square(cosine2 / square(slope2 / 3 + cosine2));
  float peak = rsqrt(determinant);
  float distribution = peak / kPi * lerp(pixel_part, material_part, saturate(alpha2 * peak));
  return distribution * ggx_visibility(normal, alpha2, eye, light);
}

// The radiance towards the eye for each unit of illuminance from a direction.
float3 scatter(Surface s, Layers layers, float3 light) {
  float grazing = schlick_weight(dot(s.eye, unit(s.eye + light)));
  float3 fresnel = lerp(s.f0, s.f90, grazing);
#ifdef IRIDESCENCE
  fresnel = lerp(fresnel, s.film, s.iridescence);
#endif
#ifdef ANISOTROPY
  float alpha2 = s.spread.alpha2 + (dot(s.spread.dx, s.spread.dx) + dot(s.spread.dy, s.spread.dy)) / 2;
  float2 alpha = float2(max(s.grain_alpha, sqrt(alpha2)), sqrt(alpha2));
  float lobe = stretched_ggx_evaluate(stretched_ggx_lobe(s.normal, s.grain, alpha), s.eye, light);
#else
  float lobe = highlight(s.normal, s.spread, s.eye, light);
#endif
  float3 brdf = layers.diffuse * diffuse_evaluate(diffuse_lobe(s.normal), s.eye, light) +
                fresnel * layers.multiple_scattering * (lobe * layers.under_sheen);
#ifdef SHEEN
  brdf += s.sheen * (sheen_evaluate(sheen_lobe(s.normal, square(s.sheen_roughness)), s.eye, light) * layers.under_coat);
#endif
  float3 radiance = brdf * saturate(dot(s.normal, light));
#ifdef TRANSMISSION
  float behind = -dot(s.normal, light);
  float passed = thin_glass_evaluate(thin_glass_lobe(s.normal, square(s.roughness), s.ior), s.eye, light);
  radiance += layers.transmitted * (behind > 0 ? passed * behind : 0.0);  // From the eye's own direction it is NaN.
#endif
#ifdef CLEARCOAT
  radiance += s.coat * lerp(0.04, 1, grazing) * highlight(s.coat_normal, s.coat_spread, s.eye, light) *
              saturate(dot(s.coat_normal, light));
#endif
  return radiance;
}

// The same for a light that has a size, which widens its highlights as roughness would.
float3 scatter_beam(Surface s, Layers layers, Beam beam) {
  s.spread.alpha2 = saturate(s.spread.alpha2 + square(beam.spread / 3));
  s.coat_spread.alpha2 = saturate(s.coat_spread.alpha2 + square(beam.spread / 3));
  return scatter(s, layers, beam.direction) * beam.illuminance;
}
