#include "renderer/shaders/screen.hlsli"

Texture2DMS<float4> source : register(SOURCE);

float4 pixel_main(ScreenPoint p) : SV_Target {
  float4 sum = 0;
  [unroll] for (int i = 0; i < SAMPLES; ++i) sum += source.Load(int2(p.position.xy), i);
  return sum / SAMPLES;
}
