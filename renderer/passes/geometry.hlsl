// Depth, normals and ids. Each WRITES_ macro names its target.
#include "renderer/materials/material.hlsli"

struct Targets {
#ifdef WRITES_DEPTH
  float depth : WRITES_DEPTH;
#endif
#ifdef WRITES_NORMAL
  float4 normal : WRITES_NORMAL;
#endif
#ifdef WRITES_ID
  uint id : WRITES_ID;
#endif
};

Targets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  Targets targets;
#ifdef WRITES_DEPTH
  targets.depth = dot(f.position.xyz, view_forward);
#endif
#ifdef WRITES_NORMAL
  targets.normal = float4(mesh_normal(f, front), 1);
#endif
#ifdef WRITES_ID
  targets.id = f.id.x;
#endif
#ifdef CUT_OUT
  cut_out(base_color(f).a);
#endif
  return targets;
}
