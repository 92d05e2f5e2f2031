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

// Many fringes may lie in one pixel, and each is faint.
float shadow_rays_for(float share) {
#if defined(COVERAGE_MAP) && !defined(FILLED_PIXELS)
  return 16 * share * exposure;
#else
  return kAllRays;
#endif
}

ColorTargets pixel_main(Fragment f, bool front : SV_IsFrontFace) {
  Surface s = read_surface(kOwnMaterial, point_of(f, front));
  bool kept = cut_out(s.alpha);
  Layers layers = share_light(s);
  float3 radiance = lit_color(s, layers, f.pixel.xy, kept ? shadow_rays_for(s.alpha) : 0.0);
  float4 color = float4(radiance, 1 - luminance(layers.transmitted));
#ifdef BLENDED
  color *= saturate(s.alpha);
#endif
  return covering(color_targets(color.rgb, color.a, 0), s.alpha);
}

#endif
