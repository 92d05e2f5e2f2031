// The outputs that are a value at each pixel's centre.
#include "renderer/shaders/mesh.hlsli"
#include "renderer/shaders/outputs.hlsli"

uint element_of(uint drawn) {
#ifdef SIDES
  drawn /= SIDES - 2;
#endif
  return first_triangle + drawn;
}

Targets pixel_main(Fragment f, bool front : SV_IsFrontFace DRAWN) {
  MeshPoint p = point_of(f, front);
  Targets targets;
  EACH_OUTPUT(WRITE)
  cut_out_holes(f);
  return targets;
}
