// Lights and their shadow maps, as lights.cpp and shadows.cpp lay them out.
#include "renderer/shaders/view.hlsli"

struct Light {
  float3 position;
  float inverse_range;
  float3 direction;
  float local;
  float3 color;
  float first_tile;
  float3 right;
  float tiles;
  float2 cone;
  float map_scale;
  float depth_scale;
};

Light unpack_light(float4 a, float4 b, float4 c, float4 d, float4 e) {
  Light light;
  light.position = a.xyz;
  light.inverse_range = a.w;
  light.direction = b.xyz;
  light.local = b.w;
  light.color = c.xyz;
  light.first_tile = c.w;
  light.right = d.xyz;
  light.tiles = d.w;
  light.cone = e.xy;
  light.map_scale = e.z;
  light.depth_scale = e.w;
  return light;
}

// A loop reads its lights from a buffer, because vkd3d copies the whole of an array of constants at each variable
// index. A few lights are unrolled, and read from the constants.
#ifdef LIGHT_TABLE
Buffer<float4> light_table : register(LIGHT_TABLE);
#define LIGHT_ROW(i, row) light_table.Load(5 * (i) + row)
#else
#define LIGHT_ROW(i, row) light_data[5 * (i) + row]
#endif
#define LIGHT(i) unpack_light(LIGHT_ROW(i, 0), LIGHT_ROW(i, 1), LIGHT_ROW(i, 2), LIGHT_ROW(i, 3), LIGHT_ROW(i, 4))

// Where a point falls in an atlas of grid.xy tiles, each grid.z texels wide: texture coordinates and depth. The point
// is first lifted off its surface by `lift` texels, so that the surface does not shadow itself.
float3 shadow_point(Light light, float3 position, float3 normal, float3 grid, float lift) {
  float3 offset = position - light.position;
  offset += normal * (lift * 2 / (light.map_scale * grid.z) * lerp(1, length(offset), light.local));
  float3 p = float3(dot(offset, light.right), dot(offset, cross(light.right, light.direction)),
                    dot(offset, light.direction));
  float tile = light.first_tile;
  if (light.tiles > 1) {
    float3 size = abs(p);
    if (size.x > size.z && size.x >= size.y) {
      p = p.zyx;
      tile += 2;
    } else if (size.y > size.z) {
      p = p.xzy;
      tile += 4;
    }
    tile += p.z < 0 ? 1.0 : 0.0;
    p.z = abs(p.z);
  }
  float w = lerp(1, max(p.z, light.depth_scale), light.local);
  float depth = lerp(0.5 - p.z * light.depth_scale, light.depth_scale / w, light.local);
  float2 in_tile = clamp(p.xy * float2(0.5, -0.5) * (light.map_scale / w) + 0.5, 2 / grid.z, 1 - 2 / grid.z);
  float row = floor((tile + 0.5) / grid.x);
  return float3((float2(tile - row * grid.x, row) + in_tile) / grid.xy, depth);
}

#ifdef COMPARISON
SamplerComparisonState comparison : register(COMPARISON);
#endif
#ifdef LIGHT_SHADOWS
Texture2D<float> light_shadows : register(LIGHT_SHADOWS);
#endif

// The light that reaches a point, as illuminance on a surface that faces it, and the direction it comes from.
float3 incoming(Light light, float3 position, float3 normal, out float3 toward_light) {
  float3 offset = light.position - position;
  float distance2 = max(dot(offset, offset), 1e-12);
  toward_light = light.local > 0 ? offset * rsqrt(distance2) : -light.direction;
  float window = saturate(1 - square(distance2 * square(light.inverse_range)));
  float cone = square(saturate(dot(light.direction, -toward_light) * light.cone.x + light.cone.y));
  float3 illuminance = light.color * (light.local > 0 ? window * cone / distance2 : 1.0);
#ifdef LIGHT_SHADOWS
  float3 grid = LIGHT_SHADOW_GRID;
  float3 p = shadow_point(light, position, normal, grid, 1.5);
  float2 half_texel = 0.5 / (grid.xy * grid.z);
  float lit = light_shadows.SampleCmpLevelZero(comparison, p.xy + half_texel, p.z) +
              light_shadows.SampleCmpLevelZero(comparison, p.xy - half_texel, p.z) +
              light_shadows.SampleCmpLevelZero(comparison, p.xy + half_texel * float2(1, -1), p.z) +
              light_shadows.SampleCmpLevelZero(comparison, p.xy + half_texel * float2(-1, 1), p.z);
  illuminance *= light.tiles > 0 ? lit / 4 : 1.0;
#endif
  return illuminance;
}
