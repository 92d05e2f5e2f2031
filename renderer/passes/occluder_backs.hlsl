// The far side of what each pixel shows. Another piece's would make a sheet as thick as the gap behind it.
#include "renderer/shaders/mesh.hlsli"

Texture2D fronts : register(FRONTS);

float pixel_main(Fragment f) : SV_Target {
  cut_out_holes(f);
  if (fronts.Load(int3(f.pixel.xy, 0)).y != f.piece.x) discard;
  return dot(f.position.xyz, view_forward);
}
