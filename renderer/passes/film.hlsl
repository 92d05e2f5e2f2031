// Averages a linear canvas's samples, each put on the curve first, into the film.
#include "renderer/shaders/samples.hlsli"
#include "renderer/shaders/screen.hlsli"
#include "renderer/shaders/view.hlsli"

SAMPLED<float4> color_samples : register(COLOR_SAMPLES);
#ifdef UNLIT_SAMPLES
SAMPLED<float4> unlit_samples : register(UNLIT_SAMPLES);
#endif

struct Targets {
  float4 color : SV_Target0;
#ifdef WRITES_UNLIT
  float4 unlit : WRITES_UNLIT;
#endif
#ifdef WRITES_LINEAR
  float4 linear_color : WRITES_LINEAR;
#endif
};

Targets pixel_main(ScreenPoint p) {
  int2 pixel = int2(p.position.xy);
  float share = 1.0 / SAMPLES;
  Targets targets = (Targets)0;
  [unroll] for (int i = 0; i < SAMPLES; ++i) {
    // Blending can add up to more than a half float holds.
    float4 color = min(LOAD(color_samples, pixel, i), kLargestHalf);
    targets.color += on_curve(color) * share;
#ifdef WRITES_UNLIT
    targets.unlit += LOAD(unlit_samples, pixel, i).x * share;
#endif
#ifdef WRITES_LINEAR
    targets.linear_color += color * share;
#endif
  }
  return targets;
}
