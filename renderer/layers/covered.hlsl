// Marks the samples in which a translucent triangle is in front of all that is opaque, and those of lines and points.
#include "renderer/shaders/mesh.hlsli"

float4 pixel_main(Fragment f) : SV_Target {
#ifdef TRIANGLES
  return float4(1, 0, 0, 0);
#else
  return float4(0, 1, 0, 0);
#endif
}
