// A material at one point: its factors and textures, read once.
#include "renderer/materials/iridescence.hlsli"
#include "renderer/materials/material.hlsli"

// The normals that one pixel covers. A light has no size, so unless its highlight is spread over them it shows only in
// the frames in which it happens to meet the pixel's centre.
struct NormalSpread {
  float3 dx;  // How they change across the pixel.
  float3 dy;
  float alpha2;  // What roughness, and bumps too small to see, add in all directions.
};

struct Surface {
  float3 position;
  float3 eye;          // Towards it.
  float3 mesh_normal;
  float3 normal;       // With the normal map.
  float n_dot_v;
  Launch launch;
  float3 color;  // The base colour.
  float alpha;
  float3 diffuse;      // Before what reflection takes, and before transmission.
  float3 dielectric;   // Reflectance along the normal of the part that is no metal.
  float specular;      // Its reflectance at a grazing angle.
  float3 f0;           // The same two with the metal mixed in.
  float f90;
  float metallic;
  float3 metal;        // Its reflectance along the normal.
  float roughness;
  NormalSpread spread;
  float baked_occlusion;
  float3 emissive;

  float3 coat_normal;
  float coat;
  float coat_roughness;
  NormalSpread coat_spread;
  float3 sheen;
  float sheen_roughness;
  float3 film;  // The thin film's reflectance at this angle of view.
  float iridescence;
  float3 grain;  // The direction in which the surface is roughest.
  float grain_alpha;
  float transmission;
  float thickness;
  float3 attenuation;  // What is left of light that crosses it.
  float ior;
  float dispersion;
};

// The axes of the normal map. A back face has the front's, reversed.
float3x3 tangent_frame(MeshPoint p) {
#ifdef HAS_TANGENT
  float3 tangent = unit(p.tangent.xyz - p.normal * dot(p.normal, p.tangent.xyz));
  return float3x3(tangent * p.side, cross(p.normal, tangent) * (p.tangent.w < 0 ? -1.0 : 1.0), p.normal);
#else
  return float3x3(float3(0, 0, 0), float3(0, 0, 0), p.normal);
#endif
}

float3 mapped_normal(float3 texel, float scale, float3x3 frame) {
  return unit(mul((texel * 2 - 1) * float3(scale, scale, 1), frame));
}

NormalSpread mesh_spread(MeshPoint p) {
  NormalSpread spread;
  spread.dx = p.normal_dx;
  spread.dy = p.normal_dy;
  spread.alpha2 = 0;
  return spread;
}

#define STEP_ACROSS(set) p.uv[set].at += p.uv[set].dx;
#define STEP_DOWN(set) p.uv[set].at += p.uv[set].dy;

MeshPoint next_across(MeshPoint p) {
  EACH_UV_SET(STEP_ACROSS)
  return p;
}

MeshPoint next_down(MeshPoint p) {
  EACH_UV_SET(STEP_DOWN)
  return p;
}

// How a mapped normal changes across the pixel. A fragment asks its neighbours, and paths find out by sampling. Anybody
// else reads the map again.
#if defined(PATHS)
#define FIND_CHANGE(spread, normal, READ, scale)
#elif defined(RASTERISED)
#define FIND_CHANGE(spread, normal, READ, scale) \
  spread.dx = ddx(normal);                      \
  spread.dy = ddy(normal);
#else
#define FIND_CHANGE(spread, normal, READ, scale)                                      \
  spread.dx += mapped_normal(READ(material, next_across(p)).rgb, scale, frame) - normal; \
  spread.dy += mapped_normal(READ(material, next_down(p)).rgb, scale, frame) - normal;
#endif

// The more that the normals in a mip level's texel differ, the shorter is their mean (Toksvig 2005). Rounding to eight
// bits takes up to 0.008 by itself.
float unseen_bumps(float3 texel, float scale, float minified) {
  return 2 * saturate(0.992 - length(texel * 2 - 1)) * square(scale) * minified;
}

// The spread blurs a reflection as roughness does (Kaplanyan et al. 2016). The environment's lights have a size, and
// need little of it.
float widened(float roughness, NormalSpread spread) {
  float change = dot(spread.dx, spread.dx) + dot(spread.dy, spread.dy);
  return sqrt(sqrt(saturate(square(square(roughness)) + min(0.04 * change, 0.02))));
}

// For a light's highlight: a filter with a deviation of half a pixel, which stops growing at about 18 degrees.
NormalSpread with_roughness(NormalSpread spread, float roughness) {
  // A frame that reads finer levels takes that many more samples of each pixel.
  spread.dx *= exp2(MIP_BIAS + 0.5);
  spread.dy *= exp2(MIP_BIAS + 0.5);
  spread.dx *= rsqrt(2 + 10 * dot(spread.dx, spread.dx));
  spread.dy *= rsqrt(2 + 10 * dot(spread.dy, spread.dy));
  spread.alpha2 = saturate(spread.alpha2 + square(square(roughness)));
  return spread;
}

// Only a shader for rays has materials of both kinds.
#ifndef IS_GLOSSY
#define IS_GLOSSY(material) true
#endif

void read_reflectance(uint material, MeshPoint p, float3 color, inout Surface s) {
  float metallic = metallic_factor(material);
  s.roughness = roughness_factor(material);
#ifdef METALLIC_ROUGHNESS_MAP
  float4 texel = METALLIC_ROUGHNESS_MAP(material, p);
  metallic *= texel.b;
  s.roughness *= texel.g;
#endif
  s.specular = specular_factor(material);
  float3 tint = specular_color_factor(material);
#ifdef SPECULAR_MAP
  s.specular *= SPECULAR_MAP(material, p).a;
#endif
#ifdef SPECULAR_COLOR_MAP
  tint *= SPECULAR_COLOR_MAP(material, p).rgb;
#endif
  s.dielectric = min(square((s.ior - 1) / (s.ior + 1)) * tint, 1) * s.specular;
#ifdef SPECULAR_GLOSSINESS
  float4 factors = float4(specular_color_factor(material), glossiness_factor(material));
#ifdef SPECULAR_GLOSSINESS_MAP
  factors *= SPECULAR_GLOSSINESS_MAP(material, p);
#endif
  if (IS_GLOSSY(material)) {
    metallic = 0;
    s.roughness = 1 - factors.a;
    s.specular = 1;
    s.dielectric = factors.rgb;
  }
#endif
  s.metallic = metallic;
  s.metal = color;
  s.diffuse = color * (1 - metallic);
  s.f0 = lerp(s.dielectric, color, metallic);
  s.f90 = lerp(s.specular, 1, metallic);
  float roughness = saturate(s.roughness);
  s.roughness = widened(roughness, s.spread);
  s.spread = with_roughness(s.spread, roughness);
}

void read_layers(uint material, MeshPoint p, float3x3 frame, inout Surface s) {
#ifdef CLEARCOAT
  s.coat = clearcoat_factor(material);
  s.coat_roughness = clearcoat_roughness_factor(material);
  s.coat_normal = s.mesh_normal;
  s.coat_spread = mesh_spread(p);
#ifdef CLEARCOAT_MAP
  s.coat *= CLEARCOAT_MAP(material, p).r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
  s.coat_roughness *= CLEARCOAT_ROUGHNESS_MAP(material, p).g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
  float3 bump = CLEARCOAT_NORMAL_MAP(material, p).rgb;
  float bump_scale = clearcoat_normal_scale_factor(material);
  s.coat_normal = mapped_normal(bump, bump_scale, frame);
  s.coat_spread.alpha2 = unseen_bumps(bump, bump_scale, CLEARCOAT_NORMAL_MINIFICATION(material, p));
  FIND_CHANGE(s.coat_spread, s.coat_normal, CLEARCOAT_NORMAL_MAP, bump_scale)
#endif
  float coat_roughness = saturate(s.coat_roughness);
  s.coat_roughness = widened(coat_roughness, s.coat_spread);
  s.coat_spread = with_roughness(s.coat_spread, coat_roughness);
#endif

#ifdef SHEEN
  s.sheen = sheen_color_factor(material);
  s.sheen_roughness = saturate(sheen_roughness_factor(material));
#ifdef SHEEN_COLOR_MAP
  s.sheen *= SHEEN_COLOR_MAP(material, p).rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
  s.sheen_roughness *= SHEEN_ROUGHNESS_MAP(material, p).a;
#endif
#endif

#ifdef IRIDESCENCE
  s.iridescence = iridescence_factor(material);
  float film_thickness = iridescence_thickness_max_factor(material);
#ifdef IRIDESCENCE_MAP
  s.iridescence *= IRIDESCENCE_MAP(material, p).r;
#endif
#ifdef IRIDESCENCE_THICKNESS_MAP
  film_thickness = lerp(iridescence_thickness_min_factor(material), iridescence_thickness_max_factor(material),
                        IRIDESCENCE_THICKNESS_MAP(material, p).g);
#endif
  s.iridescence *= film_thickness > 0 ? 1.0 : 0.0;
  s.film = film_reflectance(iridescence_ior_factor(material), film_thickness, s.f0, s.n_dot_v);
#endif

#ifdef ANISOTROPY
  float3 stretch = float3(1, 0, anisotropy_factor(material));
#ifdef ANISOTROPY_MAP
  stretch = ANISOTROPY_MAP(material, p).rgb * float3(2, 2, anisotropy_factor(material)) - float3(1, 1, 0);
#endif
  float2 turn = float2(cos(anisotropy_rotation_factor(material)), sin(anisotropy_rotation_factor(material)));
  float2 turned = stretch.x * turn + stretch.y * float2(-turn.y, turn.x);
  float3 grain = turned.x * frame[0] + turned.y * frame[1];
  s.grain = unit(grain - s.normal * dot(grain, s.normal));
  s.grain_alpha = lerp(square(s.roughness), 1, square(saturate(stretch.z)));
#endif

#ifdef TRANSMISSION
  s.transmission = transmission_factor(material);
  s.thickness = thickness_factor(material) * p.scale;
  s.dispersion = dispersion_factor(material);
#ifdef TRANSMISSION_MAP
  s.transmission *= TRANSMISSION_MAP(material, p).r;
#endif
#ifdef THICKNESS_MAP
  s.thickness *= THICKNESS_MAP(material, p).g;
#endif
#endif

  s.attenuation = 1;
#ifdef VOLUME
  s.attenuation =
      pow(max(attenuation_color_factor(material), 1e-6), s.thickness / attenuation_distance_factor(material));
#endif
}

Surface read_surface(uint material, MeshPoint p) {
  Surface s = (Surface)0;
  s.position = p.position;
  s.eye = p.eye;
  s.mesh_normal = p.normal;
  s.launch = p.launch;
  float3x3 frame = tangent_frame(p);
  s.normal = s.mesh_normal;
  s.spread = mesh_spread(p);
#ifdef NORMAL_MAP
  float3 bump = NORMAL_MAP(material, p).rgb;
  s.normal = mapped_normal(bump, normal_scale_factor(material), frame);
  s.spread.alpha2 = unseen_bumps(bump, normal_scale_factor(material), NORMAL_MINIFICATION(material, p));
  FIND_CHANGE(s.spread, s.normal, NORMAL_MAP, normal_scale_factor(material))
#endif
  s.n_dot_v = clamp(abs(dot(s.normal, s.eye)), 1e-3, 1);

  float4 color = base_color(material, p);
  s.ior = ior_factor(material);
  s.color = color.rgb;
  s.alpha = color.a;
  read_reflectance(material, p, saturate(color.rgb), s);

  s.baked_occlusion = 1;
#ifdef OCCLUSION_MAP
  s.baked_occlusion = lerp(1, OCCLUSION_MAP(material, p).r, occlusion_strength_factor(material));
#endif
  s.emissive = emission(material, p);
  read_layers(material, p, frame, s);
  return s;
}
