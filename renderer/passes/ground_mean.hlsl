// The mean of the 4x4 texels around each texel's far corner, which weighs all sixteen kinds of texel equally.
#include "renderer/passes/ground.hlsli"
#include "renderer/shaders/screen.hlsli"

Texture2D traced : register(TRACED);

float4 pixel_main(ScreenPoint p) : SV_Target {
  float4 sum = 0;
  [unroll] for (int i = 0; i < 4; ++i) {
    sum += traced.SampleLevel(smooth_filter, (p.position.xy + 2 * float2(i % 2, i / 2) - 0.5) / kGroundSize, 0);
  }
  return sum / 4;
}
