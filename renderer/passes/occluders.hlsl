// The near side of the opaque scene, as occluders.h lays it out. Every material is taken to be matt here.
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/mesh.hlsli"

static const float kBrightestEmitter = 16;

struct Targets {
  float2 depth : SV_Target0;
  float4 normal : SV_Target1;
  float4 light : SV_Target2;
  float roughness : SV_Target3;
};

float smoothest_layer(MeshPoint p) {
#if defined(SPECULAR_GLOSSINESS_MAP)
  return 1 - glossiness_factor(kOwnMaterial) * SPECULAR_GLOSSINESS_MAP(kOwnMaterial, p).a;
#elif defined(SPECULAR_GLOSSINESS)
  return 1 - glossiness_factor(kOwnMaterial);
#else
  float roughness = roughness_factor(kOwnMaterial);
#ifdef METALLIC_ROUGHNESS_MAP
  roughness *= METALLIC_ROUGHNESS_MAP(kOwnMaterial, p).g;
#endif
  return lerp(roughness, min(roughness, clearcoat_roughness_factor(kOwnMaterial)), clearcoat_factor(kOwnMaterial));
#endif
}

Targets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  MeshPoint p = point_of(f, front);
  float3 normal = p.normal;
  float4 color = base_color(kOwnMaterial, p);
#ifdef UNLIT
  float3 albedo = 0;
  float3 emitted = color.rgb;
#else
  float3 albedo = lerp(saturate(color.rgb), 1, 0.04);
  float3 emitted = emission(kOwnMaterial, p);
#endif
  // A small bright emitter is met by few samples, and would show as speckles.
  emitted *= exposure * kBrightestEmitter / max(max3(emitted) * exposure, kBrightestEmitter);

  Targets targets;
  targets.depth = float2(dot(f.position.xyz, view_forward), f.piece.x);
  targets.normal = float4(normal, luminance(albedo));
  targets.light = min(float4(albedo * diffuse_radiance(normal) * exposure + emitted, luminance(emitted)), kLargestHalf);
  targets.roughness = smoothest_layer(p);
  cut_out(color.a);
  return targets;
}
