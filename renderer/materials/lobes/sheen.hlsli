// The fibres of Estevez and Kulla 2017, as KHR_materials_sheen gives them.
#include "renderer/materials/lobes/lobe.hlsli"

struct SheenLobe {
  float3 normal;
  float alpha;
};

SheenLobe sheen_lobe(float3 normal, float alpha) {
  SheenLobe lobe;
  lobe.normal = normal;
  lobe.alpha = max(alpha, 0.005);
  return lobe;
}

// The same fit as in brdf_table.cpp.
float sheen_fit(float x, float alpha) {
  float t = square(1 - alpha);
  return lerp(21.5473, 25.3245, t) / (1 + lerp(3.82987, 3.32435, t) * pow(max(x, 1e-6), lerp(0.19823, 0.16801, t))) +
         lerp(-1.97760, -1.27393, t) * x + lerp(-4.32054, -4.85967, t);
}

float sheen_lambda(float cosine, float alpha) {
  float near_side = sheen_fit(min(cosine, 1 - cosine), alpha);
  return exp(cosine < 0.5 ? near_side : 2 * sheen_fit(0.5, alpha) - near_side);
}

float sheen_evaluate(SheenLobe lobe, float3 eye, float3 light) {
  float n_dot_v = clamp(abs(dot(lobe.normal, eye)), 1e-3, 1);
  float n_dot_l = clamp(dot(lobe.normal, light), 1e-3, 1);
  float sine2 = max(1 - square(dot(lobe.normal, unit(eye + light))), 1e-6);
  float distribution = (2 + 1 / lobe.alpha) * pow(sine2, 0.5 / lobe.alpha) / (2 * kPi);
  float shadowing = 1 + sheen_lambda(n_dot_v, lobe.alpha) + sheen_lambda(n_dot_l, lobe.alpha);
  return distribution * saturate(1 / (shadowing * 4 * n_dot_v * n_dot_l));
}

// The lobe is wide and lies near the horizon, so every direction is as likely as any other.
float3 sheen_sample(SheenLobe lobe, float3 eye, float2 u) { return mul(on_sphere(1 - u.x, u.y), frame_around(lobe.normal)); }

float sheen_pdf(SheenLobe lobe, float3 eye, float3 light) { return dot(lobe.normal, light) > 0 ? 1 / (2 * kPi) : 0.0; }
