// A material at one point: its factors and textures, read once.
#include "renderer/materials/iridescence.hlsli"
#include "renderer/materials/material.hlsli"

struct Surface {
  float3 position;
  float3 eye;          // Towards it.
  float3 mesh_normal;
  float3 normal;       // With the normal map.
  float n_dot_v;
  float alpha;
  float3 diffuse;      // Before what reflection takes, and before transmission.
  float3 dielectric;   // Reflectance along the normal of the part that is no metal.
  float specular;      // Its reflectance at a grazing angle.
  float3 f0;           // The same two with the metal mixed in.
  float f90;
  float metallic;
  float3 metal;        // Its reflectance along the normal.
  float roughness;
  float baked_occlusion;
  float3 emissive;

  float3 coat_normal;
  float coat;
  float coat_roughness;
  float3 sheen;
  float sheen_roughness;
  float3 film;  // The thin film's reflectance at this angle of view.
  float iridescence;
  float3 grain;  // The direction in which the surface is roughest.
  float grain_alpha;
  float transmission;
  float thickness;
};

// The axes of the normal map. A back face has the front's, reversed.
float3x3 tangent_frame(Fragment f, float3 normal, bool front) {
#ifdef HAS_TANGENT
  float3 tangent = unit(f.tangent.xyz - normal * dot(normal, f.tangent.xyz));
  return float3x3(tangent * (front ? 1.0 : -1.0), cross(normal, tangent) * (f.tangent.w < 0 ? -1.0 : 1.0), normal);
#else
  return float3x3(float3(0, 0, 0), float3(0, 0, 0), normal);
#endif
}

float3 mapped_normal(float3 texel, float scale, float3x3 frame) {
  return unit(mul((texel * 2 - 1) * float3(scale, scale, 1), frame));
}

// A pixel covers a spread of normals, which blurs a reflection as roughness does (Kaplanyan et al. 2016).
float widened(float roughness, float3 normal) {
#ifdef TRIANGLES
  float3 dx = ddx(normal);
  float3 dy = ddy(normal);
  return sqrt(sqrt(saturate(square(square(roughness)) + min(0.04 * (dot(dx, dx) + dot(dy, dy)), 0.02))));
#else
  return roughness;
#endif
}

void read_reflectance(Fragment f, float3 color, inout Surface s) {
#ifdef SPECULAR_GLOSSINESS
  float4 factors = float4(specular_color_factor, glossiness_factor);
#ifdef SPECULAR_GLOSSINESS_MAP
  factors *= SPECULAR_GLOSSINESS_MAP(f);
#endif
  float metallic = 0;
  s.roughness = 1 - factors.a;
  s.specular = 1;
  s.dielectric = factors.rgb;
#else
  float metallic = metallic_factor;
  s.roughness = roughness_factor;
#ifdef METALLIC_ROUGHNESS_MAP
  float4 texel = METALLIC_ROUGHNESS_MAP(f);
  metallic *= texel.b;
  s.roughness *= texel.g;
#endif
  s.specular = specular_factor;
  float3 tint = specular_color_factor;
#ifdef SPECULAR_MAP
  s.specular *= SPECULAR_MAP(f).a;
#endif
#ifdef SPECULAR_COLOR_MAP
  tint *= SPECULAR_COLOR_MAP(f).rgb;
#endif
  s.dielectric = min(ior_reflectance * tint, 1) * s.specular;
#endif
  s.metallic = metallic;
  s.metal = color;
  s.diffuse = color * (1 - metallic);
  s.f0 = lerp(s.dielectric, color, metallic);
  s.f90 = lerp(s.specular, 1, metallic);
  s.roughness = widened(saturate(s.roughness), s.mesh_normal);
}

void read_layers(Fragment f, float3x3 frame, inout Surface s) {
#ifdef CLEARCOAT
  s.coat = clearcoat_factor;
  s.coat_roughness = clearcoat_roughness_factor;
  s.coat_normal = s.mesh_normal;
#ifdef CLEARCOAT_MAP
  s.coat *= CLEARCOAT_MAP(f).r;
#endif
#ifdef CLEARCOAT_ROUGHNESS_MAP
  s.coat_roughness *= CLEARCOAT_ROUGHNESS_MAP(f).g;
#endif
#ifdef CLEARCOAT_NORMAL_MAP
  s.coat_normal = mapped_normal(CLEARCOAT_NORMAL_MAP(f).rgb, clearcoat_normal_scale, frame);
#endif
  s.coat_roughness = widened(saturate(s.coat_roughness), s.mesh_normal);
#endif

#ifdef SHEEN
  s.sheen = sheen_color_factor;
  s.sheen_roughness = saturate(sheen_roughness_factor);
#ifdef SHEEN_COLOR_MAP
  s.sheen *= SHEEN_COLOR_MAP(f).rgb;
#endif
#ifdef SHEEN_ROUGHNESS_MAP
  s.sheen_roughness *= SHEEN_ROUGHNESS_MAP(f).a;
#endif
#endif

#ifdef IRIDESCENCE
  s.iridescence = iridescence_factor;
  float film_thickness = film_thickness_range.y;
#ifdef IRIDESCENCE_MAP
  s.iridescence *= IRIDESCENCE_MAP(f).r;
#endif
#ifdef IRIDESCENCE_THICKNESS_MAP
  film_thickness = lerp(film_thickness_range.x, film_thickness_range.y, IRIDESCENCE_THICKNESS_MAP(f).g);
#endif
  s.iridescence *= film_thickness > 0 ? 1.0 : 0.0;
  s.film = film_reflectance(film_ior, film_thickness, s.f0, s.n_dot_v);
#endif

#ifdef ANISOTROPY
  float3 stretch = float3(1, 0, anisotropy_factor);
#ifdef ANISOTROPY_MAP
  stretch = ANISOTROPY_MAP(f).rgb * float3(2, 2, anisotropy_factor) - float3(1, 1, 0);
#endif
  float2 turned = stretch.x * anisotropy_turn.xy + stretch.y * float2(-anisotropy_turn.y, anisotropy_turn.x);
  float3 grain = turned.x * frame[0] + turned.y * frame[1];
  s.grain = unit(grain - s.normal * dot(grain, s.normal));
  s.grain_alpha = lerp(square(s.roughness), 1, square(saturate(stretch.z)));
#endif

#ifdef TRANSMISSION
  s.transmission = transmission_factor;
  s.thickness = thickness_factor * f.position.w;
#ifdef TRANSMISSION_MAP
  s.transmission *= TRANSMISSION_MAP(f).r;
#endif
#ifdef THICKNESS_MAP
  s.thickness *= THICKNESS_MAP(f).g;
#endif
#endif
}

Surface read_surface(Fragment f, bool front) {
  Surface s = (Surface)0;
  s.position = f.position.xyz;
  s.eye = toward_eye(f);
  s.mesh_normal = mesh_normal(f, front);
  float3x3 frame = tangent_frame(f, s.mesh_normal, front);
  s.normal = s.mesh_normal;
#ifdef NORMAL_MAP
  s.normal = mapped_normal(NORMAL_MAP(f).rgb, normal_scale, frame);
#endif
  s.n_dot_v = clamp(abs(dot(s.normal, s.eye)), 1e-3, 1);

  float4 color = base_color(f);
  s.alpha = color.a;
  read_reflectance(f, saturate(color.rgb), s);

  s.baked_occlusion = 1;
#ifdef OCCLUSION_MAP
  s.baked_occlusion = lerp(1, OCCLUSION_MAP(f).r, occlusion_strength);
#endif
#ifdef EMISSIVE
  s.emissive = emissive_factor;
#ifdef EMISSIVE_MAP
  s.emissive *= EMISSIVE_MAP(f).rgb;
#endif
#endif
  read_layers(f, frame, s);
  return s;
}
