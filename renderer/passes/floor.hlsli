// The floor on which the ground's shadow is traced, as ground.cpp describes it.
#include "renderer/rays/shadow.hlsli"
#include "renderer/passes/ground.hlsli"

cbuffer Floor : register(b1) {
  float3 floor_center;
  float floor_radius;
  float4 traced_area;
  float2 traced_size;
  float opacity;
  uint fitted;
};

// What a pixel shows of it. Its width is 0 if the pixel's ray never meets it from above.
Launch on_floor(float2 pixel) {
  Launch launch = (Launch)0;
  float3 beside;
  float3 below;
  bool seen = meets_level(pixel, floor_center.y, launch.origin);
  bool whole = meets_level(pixel + float2(1, 0), floor_center.y, beside);
  whole = meets_level(pixel + float2(0, 1), floor_center.y, below) && whole;
  launch.facing = float3(0, 1, 0);
  launch.dx = whole ? beside - launch.origin : 0.0;
  launch.dy = whole ? below - launch.origin : 0.0;
  launch.width = seen ? pixel_width(launch.origin) : 0.0;
  return launch;
}

// The environment's part fades out towards the disc's rim.
float within_disc(float3 position) {
  return 1 - smoothstep(0.5, 1, length(position.xz - floor_center.xz) / floor_radius);
}
