// The outputs that are a value at each pixel's centre, where a splat is solid.
#include "renderer/splats/sprite.hlsli"
#include "renderer/shaders/outputs.hlsli"

// What those values may read of a MeshPoint.
struct SplatPoint {
  float3 position;
  float3 normal;
  float3 levels;
};

static const uint kOwnMaterial = 0;

float4 base_color(uint material, SplatPoint p) { return float4(from_srgb(p.levels), 1); }

uint element_of(uint drawn) { return 0; }  // Splats move only as a whole.

Targets pixel_main(Fragment f DRAWN) {
  SplatPoint p;
  p.position = world_from_view(view_point(f.pixel.xy, f.offset.z));
  p.normal = f.value.xyz;
  p.levels = float3((f.id.yyy >> uint3(0, 10, 20)) & 1023) / 1023;
  Targets targets;
  EACH_OUTPUT(WRITE)
  if (alpha_of(f) < CUTOFF) discard;
  return targets;
}
