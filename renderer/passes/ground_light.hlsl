// For each point of the floor, the environment's light that the scene blocks (x) and all that would arrive (y).
// The scene is taken to be solid between its lowest and highest surface. Each texel of a 4x4 block traces its own
// sixteenth of the directions, so the block's mean is free of noise.
#include "renderer/passes/ground.hlsli"
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/screen.hlsli"

cbuffer Ground : register(b1) { Floor ground; };
Texture2D<float> heights : register(HEIGHTS);  // Seen from above, and beside that from below.

static const int kDirections = 12;
static const int kSteps = 12;

// Whether the scene has anything between two heights at a place. All are relative to the box's centre.
bool solid(float2 place, float bottom, float top) {
  float2 texel = min(saturate(place * (0.5 / ground.half_width) + 0.5) * kGroundSize, kGroundSize - 1);
  // Both maps have +z up; the one from above has -x to its right.
  float above = heights.Load(int3(kGroundSize - 1 - floor(texel), 0));
  float below = heights.Load(int3(kGroundSize + floor(texel.x), kGroundSize - 1 - floor(texel.y), 0));
  return above > 0 && (2 * above - 1) * ground.half_height >= bottom && (1 - 2 * below) * ground.half_height <= top;
}

float blocked(float3 origin, float3 direction, float jitter) {
  float3 box = float3(ground.half_width, ground.half_height, ground.half_width);
  float3 pace = 1 / (direction + 1e-6);
  float enter = max(max3(-origin * pace - box * abs(pace)), 0);
  float leave = min3(-origin * pace + box * abs(pace));
  float hit = 0;
  [loop] for (int i = 0; i < kSteps && hit == 0 && leave > enter; ++i) {
    // The steps lengthen, since contact matters most.
    float3 fractions = float3(i, i + 1, i + jitter) / kSteps;
    float3 t = lerp(enter, leave, fractions * fractions);
    hit = solid(origin.xz + direction.xz * t.z, origin.y + direction.y * t.x, origin.y + direction.y * t.y) ? 1.0 : 0.0;
  }
  return hit;
}

float4 pixel_main(ScreenPoint p) : SV_Target {
  float2 place = (p.uv * 2 - 1) * ground.radius;
  uint2 cell = uint2(p.position.xy) % 4;
  float first = cell.x + 4 * cell.y + 0.5;
  float usual = max(luminance(diffuse_radiance(float3(0, 1, 0))), 1e-12);
  float2 sums = 0;
  [loop] for (int i = 0; i < kDirections; ++i) {
    float index = first * kDirections + i;
    float sine2 = frac(index * 0.618034);
    float angle = 2 * kPi * (i + first / 16) / kDirections;
    float3 direction = float3(cos(angle) * sqrt(sine2), sqrt(1 - sine2), sin(angle) * sqrt(sine2));
    float weight = luminance(tile_radiance(specular_tile(3), octahedral(direction))) / usual + 1e-3;
    sums += weight * float2(blocked(float3(place.x, ground.level, place.y), direction, frac(index * 0.754878)), 1);
  }
  return float4(min(sums / kDirections, kLargestHalf), 0, 0);
}
