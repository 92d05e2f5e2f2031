// The outputs that are a value at each pixel's centre.
#include "renderer/shaders/mesh.hlsli"
#include "renderer/shaders/outputs.hlsli"

Targets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  MeshPoint p = point_of(f, front);
  Targets targets;
  EACH_OUTPUT(WRITE)
  cut_out_holes(f);
  return targets;
}
