// How a surface shares light among its layers, and how each layer spreads the light of one direction.
#include "renderer/shaders/environment.hlsli"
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
  float4 sheen_lobe;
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
  layers.sheen_lobe = table_entry(s.n_dot_v, s.sheen_roughness, 1);
  layers.sheen = s.sheen * (layers.sheen_lobe.x * layers.under_coat);
  layers.under_sheen *= 1 - saturate(max3(s.sheen)) * layers.sheen_lobe.x;
#endif

  layers.ggx = table_entry(s.n_dot_v, s.roughness, 0);
  float single = layers.ggx.x + layers.ggx.y;
  float lost = 1 / single - 1;
  // glTF mixes the two materials, not their reflectances, so each gets back what it loses.
  float3 reflected = lerp((s.dielectric * layers.ggx.x + s.specular * layers.ggx.y) * (1 + s.dielectric * lost),
                          (s.metal * layers.ggx.x + layers.ggx.y) * (1 + s.metal * lost), s.metallic);
  layers.multiple_scattering = reflected / max(s.f0 * layers.ggx.x + s.f90 * layers.ggx.y, 1e-6);
  float turned_away = (max3(s.dielectric) * layers.ggx.x + s.specular * layers.ggx.y) * (1 + max3(s.dielectric) * lost);
#ifdef IRIDESCENCE
  float3 film = s.film * single * (1 + s.film * lost);
  reflected = lerp(reflected, film, s.iridescence);
  turned_away = lerp(turned_away, max3(film), s.iridescence);
#endif
  layers.specular = reflected * layers.under_sheen;

  float3 entering = s.diffuse * (saturate(1 - turned_away) * layers.under_sheen);
  layers.diffuse = entering * (1 - s.transmission);
  layers.transmitted = entering * s.transmission;
#ifdef VOLUME
  layers.transmitted *= exp(-absorption * s.thickness);
#endif
  return layers;
}

// A light has no size, so a perfect mirror would show it in no pixel.
static const float kSharpestAlpha = 0.002;

// The GGX distribution times height-correlated Smith visibility.
float ggx(float3 normal, float3 eye, float3 light, float alpha) {
  float alpha2 = square(max(alpha, kSharpestAlpha));
  float3 half_vector = unit(eye + light);
  float3 off_axis = cross(normal, half_vector);
  float n_dot_l = saturate(dot(normal, light));
  float n_dot_v = max(abs(dot(normal, eye)), 1e-3);
  float distribution = alpha2 / (kPi * square(dot(off_axis, off_axis) + alpha2 * square(dot(normal, half_vector))));
  return distribution * 0.5 /
         (n_dot_l * sqrt(lerp(square(n_dot_v), 1, alpha2)) + n_dot_v * sqrt(lerp(square(n_dot_l), 1, alpha2)));
}

float anisotropic_ggx(Surface s, float3 light) {
  float3x3 frame = float3x3(s.grain, cross(s.normal, s.grain), s.normal);
  float3 alpha = float3(max(float2(s.grain_alpha, square(s.roughness)), kSharpestAlpha), 1);
  float3 h = mul(frame, unit(s.eye + light)) / alpha;
  float3 v = mul(frame, s.eye);
  float3 l = mul(frame, light);
  float distribution = 1 / (kPi * alpha.x * alpha.y * square(dot(h, h)));
  return distribution * 0.5 / (saturate(l.z) * length(v * alpha) + s.n_dot_v * length(l * alpha));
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

float sheen_brdf(Surface s, float3 light) {
  float alpha = max(square(s.sheen_roughness), 0.005);
  float n_dot_l = clamp(dot(s.normal, light), 1e-3, 1);
  float sine2 = max(1 - square(dot(s.normal, unit(s.eye + light))), 1e-6);
  float distribution = (2 + 1 / alpha) * pow(sine2, 0.5 / alpha) / (2 * kPi);
  float shadowing = 1 + sheen_lambda(s.n_dot_v, alpha) + sheen_lambda(n_dot_l, alpha);
  return distribution * saturate(1 / (shadowing * 4 * s.n_dot_v * n_dot_l));
}

// The radiance towards the eye for each unit of illuminance from a direction.
float3 scatter(Surface s, Layers layers, float3 light) {
  float grazing = schlick_weight(dot(s.eye, unit(s.eye + light)));
  float3 fresnel = lerp(s.f0, s.f90, grazing);
#ifdef IRIDESCENCE
  fresnel = lerp(fresnel, s.film, s.iridescence);
#endif
#ifdef ANISOTROPY
  float lobe = anisotropic_ggx(s, light);
#else
  float lobe = ggx(s.normal, s.eye, light, square(s.roughness));
#endif
  float3 brdf = layers.diffuse / kPi + fresnel * layers.multiple_scattering * (lobe * layers.under_sheen);
#ifdef SHEEN
  brdf += s.sheen * (sheen_brdf(s, light) * layers.under_coat);
#endif
  float3 radiance = brdf * saturate(dot(s.normal, light));
#ifdef TRANSMISSION
  // A light behind the surface shows through it as its mirror image would be reflected.
  float3 mirrored = reflect(light, s.normal);
  radiance += layers.transmitted * (ggx(s.normal, s.eye, mirrored, square(s.roughness) * saturate(2 * ior - 2)) *
                                    saturate(dot(s.normal, mirrored)));
#endif
#ifdef CLEARCOAT
  radiance += s.coat * lerp(0.04, 1, grazing) * ggx(s.coat_normal, s.eye, light, square(s.coat_roughness)) *
              saturate(dot(s.coat_normal, light));
#endif
  return radiance;
}
