// Picks the way that a path is reflected, from the lobes that scatter() sums, each in proportion to its albedo.
#include "renderer/rays/crossing.hlsli"

struct Mixture {
  float4 chances;  // Of the diffuse, specular, sheen and clearcoat lobes.
  StretchedGgxLobe specular;
  StretchedGgxLobe coat;
};

float3 albedo_of(Layers layers) { return layers.diffuse + layers.specular + layers.sheen + layers.coat; }

Mixture mixture_of(Surface s, Layers layers) {
  Mixture mixture;
  // A highlight is brighter than its albedo says.
  mixture.chances = float4(max3(layers.diffuse), 2 * max3(layers.specular), max3(layers.sheen), 2 * layers.coat);
  mixture.chances /= max(dot(mixture.chances, 1), 1e-20);
  float alpha = sqrt(s.spread.alpha2);
#ifdef ANISOTROPY
  mixture.specular = stretched_ggx_lobe(s.normal, s.grain, float2(max(s.grain_alpha, alpha), alpha));
#else
  mixture.specular = with_grain(ggx_lobe(s.normal, alpha));
#endif
  mixture.coat = with_grain(ggx_lobe(s.coat_normal, sqrt(s.coat_spread.alpha2)));
  return mixture;
}

float density_of(Mixture mixture, Surface s, float3 light) {
  float density = mixture.chances.x * diffuse_pdf(diffuse_lobe(s.normal), s.eye, light) +
                  mixture.chances.y * stretched_ggx_pdf(mixture.specular, s.eye, light);
#ifdef SHEEN
  density += mixture.chances.z * sheen_pdf(sheen_lobe(s.normal, 1), s.eye, light);
#endif
#ifdef CLEARCOAT
  density += mixture.chances.w * stretched_ggx_pdf(mixture.coat, s.eye, light);
#endif
  return density;
}

// The first number picks the lobe too, and is then stretched to serve within it.
float3 sample_of(Mixture mixture, Surface s, float2 u) {
  float4 ends = float4(mixture.chances.x, dot(mixture.chances.xy, 1), dot(mixture.chances.xyz, 1), 2);
  float4 picked = u.x < ends && u.x >= float4(0, ends.xyz) ? 1.0 : 0.0;
  u.x = min((u.x - dot(picked.yzw, ends.xyz)) / max(dot(picked, mixture.chances), 1e-9), 0.9999999);
  StretchedGgxLobe facets = mixture.specular;
#ifdef CLEARCOAT
  if (picked.w > 0) facets = mixture.coat;
#endif
  float3 light = stretched_ggx_sample(facets, s.eye, u);
  if (picked.x > 0) light = diffuse_sample(diffuse_lobe(s.normal), s.eye, u);
#ifdef SHEEN
  if (picked.z > 0) light = sheen_sample(sheen_lobe(s.normal, 1), s.eye, u);
#endif
  return light;
}

// Veach's power heuristic: the weight of a sample that was drawn with the first density.
float weight_against(float own, float other) { return 1 / (1 + square(min(other / max(own, 1e-30), 1e15))); }
