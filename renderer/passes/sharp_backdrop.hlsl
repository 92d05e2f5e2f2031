#include "renderer/shaders/samples.hlsli"
#include "renderer/shaders/screen.hlsli"
#include "renderer/shaders/sharp_backdrop.hlsli"

SAMPLED<float4> color_samples : register(COLOR_SAMPLES);

float4 pixel_main(ScreenPoint p) : SV_Target {
  float4 sum = 0;
  // Blending can add up to more than a half float holds.
  [unroll] for (int i = 0; i < SAMPLES; ++i) sum += onto_sharp_curve(min(LOAD(color_samples, int2(p.position.xy), i), 65000));
  return sum / SAMPLES;
}
