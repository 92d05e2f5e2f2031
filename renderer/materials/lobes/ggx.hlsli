// Reflection from GGX microfacets, with height-correlated Smith visibility. Visible normals are sampled as spherical
// caps (Dupuy and Benyoub 2023).
#include "renderer/materials/lobes/lobe.hlsli"

// A light has no size, so a perfect mirror would show it in no pixel.
static const float kSharpestAlpha = 0.002;

struct StretchedGgxLobe {
  float3x3 frame;  // The grain, across it, and the normal.
  float3 alpha;    // Along those; the last is 1.
};

StretchedGgxLobe stretched_ggx_lobe(float3 normal, float3 grain, float2 alpha) {
  StretchedGgxLobe lobe;
  lobe.frame = float3x3(grain, cross(normal, grain), normal);
  lobe.alpha = float3(max(alpha, kSharpestAlpha), 1);
  return lobe;
}

float facet_density(StretchedGgxLobe lobe, float3 facet) {
  float3 h = mul(lobe.frame, facet) / lobe.alpha;
  return 1 / (kPi * lobe.alpha.x * lobe.alpha.y * square(dot(h, h)));
}

float stretched_ggx_evaluate(StretchedGgxLobe lobe, float3 eye, float3 light) {
  float3 v = mul(lobe.frame, eye);
  float3 l = mul(lobe.frame, light);
  return facet_density(lobe, unit(eye + light)) * 0.5 /
         (saturate(l.z) * length(v * lobe.alpha) + clamp(abs(v.z), 1e-3, 1) * length(l * lobe.alpha));
}

float3 visible_facet(StretchedGgxLobe lobe, float3 eye, float2 u) {
  float3 stretched = unit(mul(lobe.frame, eye) * lobe.alpha);
  return mul(unit((on_sphere(1 - u.x * (1 + stretched.z), u.y) + stretched) * lobe.alpha), lobe.frame);
}

float3 stretched_ggx_sample(StretchedGgxLobe lobe, float3 eye, float2 u) {
  return reflect(-eye, visible_facet(lobe, eye, u));
}

float stretched_ggx_pdf(StretchedGgxLobe lobe, float3 eye, float3 light) {
  float3 v = mul(lobe.frame, eye);
  float density = facet_density(lobe, unit(eye + light)) * 0.5 / max(v.z + length(v * lobe.alpha), 1e-6);
  return dot(lobe.frame[2], light) > 0 ? density : 0.0;
}

// The same with no grain, which is quicker to evaluate.
struct GgxLobe {
  float3 normal;
  float alpha;
};

GgxLobe ggx_lobe(float3 normal, float alpha) {
  GgxLobe lobe;
  lobe.normal = normal;
  lobe.alpha = max(alpha, kSharpestAlpha);
  return lobe;
}

StretchedGgxLobe with_grain(GgxLobe lobe) {
  return stretched_ggx_lobe(lobe.normal, frame_around(lobe.normal)[0], lobe.alpha);
}

float ggx_visibility(float3 normal, float alpha2, float3 eye, float3 light) {
  float n_dot_l = saturate(dot(normal, light));
  float n_dot_v = max(abs(dot(normal, eye)), 1e-3);
  return 0.5 / (n_dot_l * sqrt(lerp(square(n_dot_v), 1, alpha2)) + n_dot_v * sqrt(lerp(square(n_dot_l), 1, alpha2)));
}

float ggx_evaluate(GgxLobe lobe, float3 eye, float3 light) {
  float alpha2 = square(lobe.alpha);
  float3 facet = unit(eye + light);
  float3 off_axis = cross(lobe.normal, facet);
  float distribution = alpha2 / (kPi * square(dot(off_axis, off_axis) + alpha2 * square(dot(lobe.normal, facet))));
  return distribution * ggx_visibility(lobe.normal, alpha2, eye, light);
}

float3 ggx_sample(GgxLobe lobe, float3 eye, float2 u) { return stretched_ggx_sample(with_grain(lobe), eye, u); }

float ggx_pdf(GgxLobe lobe, float3 eye, float3 light) { return stretched_ggx_pdf(with_grain(lobe), eye, light); }
