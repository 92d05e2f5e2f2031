// The sky, in the samples that nothing covers.
#include "renderer/passes/sky.hlsli"
#include "renderer/shaders/screen.hlsli"

ColorTargets pixel_main(ScreenPoint p) { return color_targets(sky_radiance(p.position.xy), 1, 0); }
