// How much of the environment's light a point loses to the scene itself, from the screen or from shadow maps.
#include "renderer/passes/environment.hlsli"
#include "renderer/passes/lights.hlsli"
#include "renderer/passes/surface.hlsli"

// The share that arrives.
struct Openness {
  float diffuse;
  float specular;
};

#if defined(ENVIRONMENT_SHADOWS)

Texture2D<float> environment_shadows : register(ENVIRONMENT_SHADOWS);

// The prefiltered environment is exact and free of noise where nothing is in the way, so the samples only estimate
// the ratio of shadowed to unshadowed light (Heitz, Hill and McGuire 2018).
Openness scene_openness(Surface s, float2 pixel, float3 reflection, float3 irradiance) {
  // A lobe narrower than the gaps between the samples would only pick out the nearest.
  float width = max(2 * square(square(s.roughness)), 0.02);
  float4 sums = 1e-12;
  [unroll] for (int i = 0; i < ENVIRONMENT_DIRECTIONS; ++i) {
    Light light = LIGHT(i);
    light.local = 0;
    light.tiles = 1;
    float3 p = shadow_point(light, s.position, s.mesh_normal, ENVIRONMENT_SHADOW_GRID, 1.0);
    float lit = environment_shadows.SampleCmpLevelZero(comparison, p.xy, p.z);
    float facing = saturate(-dot(s.mesh_normal, light.direction)) * light.color.x;
    float in_lobe = facing / square(1 + dot(reflection, light.direction) + width);
    sums += float4(facing * lit, facing, in_lobe * lit, in_lobe);
  }
  Openness open;
  open.diffuse = sums.x / sums.y;
  open.specular = sums.z / sums.w;
  return open;
}

#elif defined(AMBIENT_OCCLUSION)

Texture2D ambient_occlusion : register(AMBIENT_OCCLUSION);
Texture2D<float> occlusion_depth : register(OCCLUSION_DEPTH);

// At an edge the pixel's centre may show another surface, and a neighbour this one.
int2 matching_pixel(float2 pixel, float depth) {
  float tolerance = 4 * inverse_focal.y * lerp(depth, 1, orthographic);
  int2 best = int2(pixel);
  float error = abs(occlusion_depth.Load(int3(best, 0)) - depth);
  int2 toward = int2(1, 0);
  [loop] for (int i = 0; i < 4 && error > tolerance; ++i) {
    int2 other = clamp(int2(pixel) + toward, 0, int2(view_size) - 1);
    float other_error = abs(occlusion_depth.Load(int3(other, 0)) - depth);
    best = other_error < error ? other : best;
    error = min(error, other_error);
    toward = int2(-toward.y, toward.x);
  }
  return best;
}

// The compute pass leaves the blocked share of the cosine lobe in w, and in xyz that share's mean direction times it.
Openness scene_openness(Surface s, float2 pixel, float3 reflection, float3 irradiance) {
  float4 blocked = ambient_occlusion.Load(int3(matching_pixel(pixel, dot(s.position, view_forward)), 0));
  float3 toward = unit(blocked.xyz);
  // What is lost depends on how bright the environment is behind the obstacle.
  float brightness = luminance(tile_radiance(specular_tile(6), octahedral(toward))) / max(luminance(irradiance), 1e-12);
  float focus = saturate(length(blocked.xyz) / max(blocked.w, 1e-4));
  float lost = blocked.w * lerp(1, brightness, focus);
  Openness open;
  open.diffuse = (1 - blocked.w) / max(1 - blocked.w + lost, 1e-4);

  // The obstacles as one cone, which covers their share of the hemisphere.
  float inside = dot(toward, reflection) - (1 - blocked.w);
  float softness = 0.15 + s.roughness;
  float covered = smoothstep(-softness, softness, inside) * saturate(4 * blocked.w);
  open.specular = lerp(1 - covered, open.diffuse, saturate(square(s.roughness) + 1 - focus));
  return open;
}

#else

Openness scene_openness(Surface s, float2 pixel, float3 reflection, float3 irradiance) {
  Openness open;
  open.diffuse = 1;
  open.specular = 1;
  return open;
}

#endif
