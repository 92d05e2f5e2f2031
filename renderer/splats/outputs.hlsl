// The outputs that are a value at each pixel's centre, where a splat is solid.
#include "renderer/splats/sprite.hlsli"
#include "renderer/shaders/outputs.hlsli"

// What those values may read of a MeshPoint.
struct SplatPoint {
  float3 position;
  float3 normal;
};

Targets pixel_main(Fragment f) {
  SplatPoint p;
  p.position = world_from_view(view_point(f.pixel.xy, f.offset.z));
  p.normal = f.value.xyz;
  Targets targets;
  EACH_OUTPUT(WRITE)
  if (alpha_of(f) < CUTOFF) discard;
  return targets;
}
