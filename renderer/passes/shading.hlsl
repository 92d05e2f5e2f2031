// Shades a mesh as it is drawn.
#define MIP_BIAS mip_bias
#include "renderer/shaders/mesh.hlsli"
#include "renderer/shaders/lighting.hlsli"

// A cut-out that covers part of a pixel counts as that share of its samples would.
ColorTargets covering(ColorTargets targets, float share) {
#if defined(COVERAGE_MAP) && !defined(FILLED_PIXELS)
  targets.color *= share;
#ifdef UNLIT_SHARE
  targets.unlit *= share;
#endif
#endif
  return targets;
}

#ifdef UNLIT

ColorTargets pixel_main(Fragment f) {
  float4 color = unlit_color(kOwnMaterial, point_of(f, true));
  cut_out(color.a);
#ifdef BLENDED
  return color_targets(color.rgb * saturate(color.a), saturate(color.a), 1);
#else
  return covering(color_targets(color.rgb, 1, 1), color.a);
#endif
}

#else

ColorTargets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  Surface s = read_surface(kOwnMaterial, point_of(f, front));
  cut_out(s.alpha);
  float4 color = lit_color(s, f.pixel.xy);
#ifdef BLENDED
  color *= saturate(s.alpha);
#endif
  return covering(color_targets(color.rgb, color.a, 0), s.alpha);
}

#endif
