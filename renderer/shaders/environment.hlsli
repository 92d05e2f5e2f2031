// Lookups in the prefiltered environment, whose layout scene/environment.h gives.
#include "renderer/shaders/smooth_filter.hlsli"
#include "renderer/shaders/view.hlsli"

Texture2D environment : register(ENVIRONMENT);

// From 0 to 1 across a tile. The direction need not be of unit length.
float2 octahedral(float3 direction) {
  float3 d = environment_axes(direction);
  float2 p = d.xz / max(abs(d.x) + abs(d.y) + abs(d.z), 1e-12);
  float2 folded = (1 - abs(p.yx)) * float2(p.x >= 0 ? 1.0 : -1.0, p.y >= 0 ? 1.0 : -1.0);
  return (d.y < 0 ? folded : p) * 0.5 + 0.5;
}

// `tile` is x, y and size, in texels.
float3 tile_radiance(float3 tile, float2 at) {
  float2 uv = (tile.xy + 0.5 + at * (tile.z - 1)) / float2(512, 768);
  return environment.SampleLevel(smooth_filter, uv, 0).rgb * environment_intensity;
}

float3 specular_tile(float level) {
  float3 small_tile = level < 7 ? float3(64 + 64 * level, 640, 64) : float3(64 * level - 192, 704, 64);
  float3 large_tile = level < 1 ? float3(0, 0, 512) : float3(256 * level - 256, 512, 384 - 128 * level);
  return level < 3 ? large_tile : small_tile;
}

// Mean radiance under the GGX lobe of a roughness.
float3 lobe_radiance(float3 direction, float roughness) {
  float2 at = octahedral(direction);
  float level = min(floor(roughness * 8), 7);
  return lerp(tile_radiance(specular_tile(level), at), tile_radiance(specular_tile(level + 1), at),
              roughness * 8 - level);
}

// Mean radiance under the cosine lobe.
float3 diffuse_radiance(float3 normal) { return tile_radiance(float3(384, 704, 64), octahedral(normal)); }
