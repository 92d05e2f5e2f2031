// Puts the path tracer's picture together as a film.
#include "renderer/passes/film.hlsli"
#include "renderer/shaders/view.hlsli"

cbuffer Margin : register(b1) { int2 margin; };  // Of the traced picture, above and left of the view.

Texture2D lights : register(NOISY);
Texture2D<float> openings : register(OPEN);
Texture2D albedos : register(ALBEDO);
Texture2D clean_lights : register(CLEAN);
Texture2D curved_lights : register(CURVED);
#ifdef LINES
Texture2D line_colors : register(LINES);
#endif
#ifdef UNLIT_LINES
Texture2D<float> unlit_lines : register(UNLIT_LINES);
#endif

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 pixel = pixel_of(thread);
  if (any(pixel >= uint2(area_end))) return;
  int3 at = int3(int2(pixel) + margin, 0);
  float3 noisy = lights.Load(at).rgb * albedos.Load(at).rgb;
  float4 clean = clean_lights.Load(at);
  float4 curved = curved_lights.Load(at);
  float alpha = saturate(1 - clean.a - openings.Load(at));
  if (alpha < 1e-3 && max3(noisy + clean.rgb) == 0) alpha = 0;

  // Only what has no noise can be averaged on the curve, which keeps the edges of bright emitters smooth.
  float covered = max(alpha, 1e-4);
  float4 color = on_curve(float4(noisy + expand(curved.rgb / covered) * covered, alpha));
  float4 linear_color = float4(noisy + clean.rgb, alpha);
  float unlit = curved.a;
#ifdef LINES
  float4 over = line_colors.Load(int3(pixel, 0));
  color = on_curve(over) + color * (1 - over.a);
  linear_color = over + linear_color * (1 - over.a);
  unlit *= 1 - over.a;
#endif
#ifdef UNLIT_LINES
  unlit += unlit_lines.Load(int3(pixel, 0));
#endif
  write_film(pixel, color, min(linear_color, kLargestHalf), unlit);
}
