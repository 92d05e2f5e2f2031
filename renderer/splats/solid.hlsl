// Where a splat is solid: it adds MARK to green, and may write depth.
#include "renderer/splats/sprite.hlsli"

float4 pixel_main(Fragment f) : SV_Target {
  if (alpha_of(f) < CUTOFF) discard;
  return float4(0, MARK, 0, 0);
}
