// The light that a surface sends to the eye: the environment's, the lights', its own, and what it lets through.
#include "renderer/materials/material.hlsli"

#ifdef UNLIT

// With the material's alpha.
float4 unlit_color(uint material, MeshPoint p) { return base_color(material, p) + float4(emission(material, p), 0); }

#else

#include "renderer/materials/brdf.hlsli"
#include "renderer/shaders/occlusion.hlsli"
#ifdef TRANSMISSION
#include "renderer/shaders/transmission.hlsli"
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
float3 specular_radiance(Surface s, Layers layers, float3 reflection) {
  return lobe_radiance(reflection, layers.ggx.w);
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
#if defined(DIFFUSE_OCCLUSION) || defined(ENVIRONMENT_SHADOWS)
  float3 albedo = saturate(layers.diffuse + layers.sheen + mirror_like);
  Obstacles obstacles = find_obstacles(s, pixel, reflection, albedo, irradiance);
  return wide * (1 - obstacles.diffuse.a) + (layers.diffuse + layers.sheen) * obstacles.diffuse.rgb +
         narrow * (1 - obstacles.specular.a) + mirror_like * obstacles.specular.rgb;
#else
  return (wide + narrow) * s.baked_occlusion;
#endif
}

float3 punctual_light(Surface s, Layers layers, Light light) {
  float3 toward_light;
  float3 illuminance = incoming(light, s.position, s.mesh_normal, toward_light);
  return illuminance * scatter(s, layers, toward_light);
}

// Alpha is what it hides of the background.
float4 lit_color(Surface s, float2 pixel) {
  Layers layers = share_light(s);
  float4 color = float4(environment_light(s, layers, pixel) + s.emissive * layers.under_coat, 1);
#if defined(LIGHT_LOOP)
  [loop] for (uint i = 0; i < light_count; ++i) {
    color.rgb += punctual_light(s, layers, LIGHT(ENVIRONMENT_DIRECTIONS + i));
  }
#elif LIGHT_SLOTS > 0
  [unroll] for (int i = 0; i < LIGHT_SLOTS; ++i) color.rgb += punctual_light(s, layers, LIGHT(i));
#endif
#ifdef TRANSMISSION
  float4 through = transmitted_light(s, layers.transmitted);
  color += float4(through.rgb, -through.a);
#endif
  return color;
}

#endif
