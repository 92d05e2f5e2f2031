// The blended splats, made linear, as one unlit layer.
#include "renderer/shaders/view.hlsli"
#include "renderer/shaders/samples.hlsli"
#include "renderer/shaders/screen.hlsli"

SAMPLED<float4> levels : register(LEVELS);

#if SAMPLES > 1
ColorTargets pixel_main(ScreenPoint p, uint which : SV_SampleIndex) {
#else
ColorTargets pixel_main(ScreenPoint p) {
#endif
  float4 sum = LOAD(levels, int2(p.position.xy), which);
  float3 color = from_srgb(saturate(sum.rgb / max(sum.a, 1e-6)));
  return color_targets(color * sum.a, sum.a, 1);
}
