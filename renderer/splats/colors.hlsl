// A splat's sRGB levels, premultiplied.
#include "renderer/splats/sprite.hlsli"

float4 pixel_main(Fragment f) : SV_Target {
  float alpha = min(alpha_of(f), 0.99);
  return float4(f.value.rgb, 1) * (alpha < CUTOFF ? 0.0 : alpha);
}
