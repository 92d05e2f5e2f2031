// The outputs that are a value at each pixel's centre. geometry.cpp lists those wanted in EACH_OUTPUT, from their rows
// of renderer/outputs/table.h.
#include "renderer/shaders/mesh.hlsli"

#define DECLARE(type, name, target, value) type name : target;
#define WRITE(type, name, target, value) targets.name = value;

struct Targets {
  EACH_OUTPUT(DECLARE)
};

Targets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  MeshPoint p = point_of(f, front);
  Targets targets;
  EACH_OUTPUT(WRITE)
  cut_out_holes(f);
  return targets;
}
