// Depth, and no colour.
#include "renderer/shaders/mesh.hlsli"

ColorTargets pixel_main(Fragment f) {
  cut_out_holes(f);
  return color_targets(float3(0, 0, 0), 0, 0);
}
