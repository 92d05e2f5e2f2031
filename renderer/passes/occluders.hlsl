// The near side of the opaque scene, as occluders.h lays it out. Every material is taken to be matt here.
#include "renderer/shaders/environment.hlsli"
#include "renderer/materials/material.hlsli"

static const float kBrightestEmitter = 16;

struct Targets {
  float2 depth : SV_Target0;
  float4 normal : SV_Target1;
  float4 light : SV_Target2;
  float roughness : SV_Target3;
};

float smoothest_layer(Fragment f) {
#if defined(SPECULAR_GLOSSINESS_MAP)
  return 1 - glossiness_factor * SPECULAR_GLOSSINESS_MAP(f).a;
#elif defined(SPECULAR_GLOSSINESS)
  return 1 - glossiness_factor;
#else
  float roughness = roughness_factor;
#ifdef METALLIC_ROUGHNESS_MAP
  roughness *= METALLIC_ROUGHNESS_MAP(f).g;
#endif
  return lerp(roughness, min(roughness, clearcoat_roughness_factor), clearcoat_factor);
#endif
}

Targets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  float3 normal = mesh_normal(f, front);
  float4 color = base_color(f);
#ifdef UNLIT
  float3 albedo = 0;
  float3 emitted = color.rgb;
#else
  float3 albedo = lerp(saturate(color.rgb), 1, 0.04);
  float3 emitted = emissive_factor;
#ifdef EMISSIVE_MAP
  emitted *= EMISSIVE_MAP(f).rgb;
#endif
#endif
  // A small bright emitter is met by few samples, and would show as speckles.
  emitted *= exposure * kBrightestEmitter / max(max3(emitted) * exposure, kBrightestEmitter);

  Targets targets;
  targets.depth = float2(dot(f.position.xyz, view_forward), f.piece.x);
  targets.normal = float4(normal, luminance(albedo));
  targets.light = min(float4(albedo * diffuse_radiance(normal) * exposure + emitted, luminance(emitted)), kLargestHalf);
  targets.roughness = smoothest_layer(f);
  cut_out(color.a);
  return targets;
}
