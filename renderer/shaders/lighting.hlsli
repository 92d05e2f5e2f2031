// The light that a surface sends to the eye: the environment's, the lights' and its own.
#include "renderer/materials/material.hlsli"

#ifdef UNLIT

// With the material's alpha.
float4 unlit_color(uint material, MeshPoint p) { return base_color(material, p) + float4(emission(material, p), 0); }

#else

#include "renderer/materials/brdf.hlsli"
#include "renderer/shaders/occlusion.hlsli"
#ifdef SHADOWS
#include "renderer/rays/shadow.hlsli"
#endif

float3 lobe_direction(float3 normal, float3 eye, float4 entry) {
  return unit(lerp(normal, reflect(-eye, normal), entry.z));
}

#ifdef ANISOTROPY
// A stretched lobe as a row of round ones, at equally likely slopes along the grain.
float3 specular_radiance(Surface s, Layers layers, float3 reflection) {
  float alpha = square(s.roughness);
  float extra = sqrt(max(square(s.grain_alpha) - square(alpha), 0));
  float roughness = sqrt(saturate(sqrt(square(square(layers.ggx.w)) + square(extra / 10))));
  float4 sum = float4(lobe_radiance(reflection, roughness), 1) * 1e-3;
  [loop] for (int i = 0; i < 12; ++i) {
    float u = (i - 5.5) / 6;
    float3 facet = unit(s.normal + s.grain * (extra * u * rsqrt(1 - u * u)));
    float3 direction = lobe_direction(facet, s.eye, layers.ggx);
    float weight = saturate(dot(facet, s.eye)) / dot(facet, s.normal) * saturate(3 * dot(direction, s.normal));
    sum += float4(lobe_radiance(direction, roughness), 1) * weight;
  }
  return sum.rgb / sum.a;
}
#else
// One of the round lobes that stand for the whole, with its weight in w.
float4 part_of_lobe(Surface s, float3 direction, float roughness, float share) {
  float fresnel = lerp(max3(s.f0), s.f90, schlick_weight(dot(s.eye, unit(s.eye + unit(direction)))));
  return float4(lobe_radiance(direction, roughness), 1) * (share * (fresnel + 1e-6));
}

// Seen at a slant, a lobe is narrower across the plane of incidence than along it, as three round ones in a row are.
// The numbers are fitted to the path tracer's pictures.
float3 specular_radiance(Surface s, Layers layers, float3 reflection) {
  float alpha = square(layers.ggx.w);
  float slant = (1 - s.n_dot_v) * (1 - alpha);
  float3 offset = unit(s.normal - reflection * dot(s.normal, reflection)) * (2 * alpha * sqrt(slant));
  float roughness = layers.ggx.w * (1 - 0.45 * slant);
  float4 sum = part_of_lobe(s, reflection + offset, roughness, 0.3) + part_of_lobe(s, reflection, roughness, 0.4) +
               part_of_lobe(s, reflection - offset, roughness, 0.3);
  return sum.rgb / sum.a;
}
#endif

float3 environment_light(Surface s, Layers layers, float2 pixel) {
  float3 reflection = lobe_direction(s.normal, s.eye, layers.ggx);
  float3 irradiance = diffuse_radiance(s.normal);
  float3 wide = layers.diffuse * irradiance;
  float3 narrow = layers.specular * specular_radiance(s, layers, reflection);
#ifdef SHEEN
  float3 along = s.eye - s.normal * dot(s.normal, s.eye);
  wide += layers.sheen * diffuse_radiance(along * layers.sheen_entry.z + s.normal * layers.sheen_entry.w);
#endif
#ifdef CLEARCOAT
  narrow += layers.coat * lobe_radiance(lobe_direction(s.coat_normal, s.eye, layers.coat_ggx), layers.coat_ggx.w);
#endif

  float3 mirror_like = layers.specular + layers.coat;
#ifdef DIFFUSE_OCCLUSION
  float3 albedo = saturate(layers.diffuse + layers.sheen + mirror_like);
  Obstacles obstacles = find_obstacles(s, pixel, reflection, albedo, irradiance);
  return wide * (1 - obstacles.diffuse.a) + (layers.diffuse + layers.sheen) * obstacles.diffuse.rgb +
         narrow * (1 - obstacles.specular.a) + mirror_like * obstacles.specular.rgb;
#else
  return (wide + narrow) * s.baked_occlusion;
#endif
}

static const float kAllRays = 1e20;

// A light is worth a shadow ray for each unit of radiance, times `rays`.
float3 lit_color(Surface s, Layers layers, float2 pixel, float rays) {
  float3 color = environment_light(s, layers, pixel) + s.emissive * layers.under_coat;
#ifdef LIGHT_TABLE
  uint light = 0;
  [loop] while (light < light_count) {
    Beam beam = beam_of(light, s.position);
    float3 radiance = scatter_beam(s, layers, beam);
#ifdef SHADOWS
    radiance *= unshadowed(beam, s.launch, s.mesh_normal, pixel + tile_origin, max3(radiance) * rays - 0.01);
    // A normal map catches light from behind the mesh, which only glass lets through.
    if (beam.shadows && s.transmission == 0) radiance *= saturate(1 + 50 * dot(s.mesh_normal, beam.direction));
#endif
    color += radiance;
    if (++light >= light_count) break;  // See filtering.hlsli.
  }
#endif
  return color;
}

#endif
