// Develops the film. The background is laid under the picture after the tone map, so it keeps its exact colour.
#include "renderer/shaders/view.hlsli"

Texture2D film : register(FILM);
#ifdef UNLIT_FILM
Texture2D<float> unlit_film : register(UNLIT_FILM);
#endif
#ifdef SMOOTH_FILTER
cbuffer Settings : register(b1) {
  float2 background_step;  // Of the image's coordinates, from pixel to pixel.
  float bloom_strength;
};
SamplerState smooth_filter : register(SMOOTH_FILTER);
#endif
#ifdef GLOW
Texture2D glow : register(GLOW);
#endif
#ifdef BACKGROUND_IMAGE
Texture2D background_image : register(BACKGROUND_IMAGE);  // sRGB levels.
#endif
RWTexture2D<unorm float4> picture : register(PICTURE);

// Each takes exposed colour to linear display colour.
#if defined(NEUTRAL)

// Khronos PBR Neutral.
float3 tone_map(float3 color) {
  const float start = 0.76;
  float darkest = min(min3(color), 0.08);
  color -= darkest - 6.25 * square(darkest);
  float peak = max(max3(color), start);
  float new_peak = 1 - square(1 - start) / (peak + 1 - 2 * start);
  return lerp(new_peak, color * (new_peak / peak), 1 / (0.15 * (peak - new_peak) + 1));
}

#elif defined(ACES)

// Stephen Hill's fit of the ACES reference and sRGB output transforms.
float3 tone_map(float3 color) {
  const float3x3 into = float3x3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
  const float3x3 back = float3x3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
  float3 v = mul(into, color / 0.6);
  return mul(back, (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081));
}

#elif defined(AGX)

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its contrast curve.
float3 tone_map(float3 color) {
  const float3x3 into = float3x3(0.842479, 0.078434, 0.079224, 0.042328, 0.878469, 0.079166, 0.042376, 0.078434, 0.879143);
  const float3x3 back = float3x3(1.196879, -0.098021, -0.099030, -0.052897, 1.151903, -0.098961, -0.052972, -0.098043, 1.151074);
  float3 x = saturate((log2(max(mul(into, color), 1e-10)) + 12.47393) / 16.5);
  float3 curve = ((((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x) - 0.00232;
  return pow(max(mul(back, curve), 1e-10), 2.2);
}

#else

float3 tone_map(float3 color) { return color; }

#endif

// A fit to within 0.03 of a level. On a CPU, pow() took most of this shader's time.
float3 to_srgb(float3 color) {
  float3 r = sqrt(sqrt(max(color, 0)));
  float3 curve = (((0.0732861 * r - 0.3139751) * r + 1.1022268) * r + 0.2042183) * r - 0.0657172;
  return lerp(curve, 12.92 * color, step(color, 0.0031308));
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  thread.xy = pixel_of(thread);
  if (any(thread.xy >= uint2(area_end))) return;
  float4 texel = film.Load(int3(thread.xy, 0));
  float covered = max(texel.a, 1e-6);
  float3 color = expand(texel.rgb / covered);
#ifdef GLOW
  float3 added = glow.SampleLevel(smooth_filter, (thread.xy + tile_origin + 0.5) / picture_size, 0).rgb * bloom_strength;
  color += added;
#endif
  float3 shown = saturate(tone_map(color));
#ifdef UNLIT_FILM
  shown = lerp(shown, saturate(color), saturate(unlit_film.Load(int3(thread.xy, 0)) / covered));
#endif

  float4 behind = float4(background, background_alpha);
#ifdef BACKGROUND_IMAGE
  float2 uv = 0.5 + (thread.xy + tile_origin + 0.5 - picture_size / 2) * background_step;
  float4 image = background_image.SampleLevel(smooth_filter, uv, 0);
  float3 level = lerp(to_srgb(background), image.rgb, image.a);
  behind.rgb = from_srgb(level);
#endif
#ifdef GLOW
  // Over nothing, the glow is the most transparent layer that has its colour.
  float3 halo = saturate(tone_map(added));
  behind = float4(halo, max3(halo)) + behind * (1 - max3(halo));
#endif
  float alpha = saturate(texel.a);
#ifdef ON_BACKGROUND
  // It is blended in sRGB levels, as a browser lays a picture over its page.
  picture[thread.xy] = float4(lerp(to_srgb(behind.rgb), to_srgb(shown), alpha), 1);
#else
  float4 layers = lerp(behind, float4(shown, 1), alpha);
  picture[thread.xy] = layers.a < 0.5 / 255 ? float4(0, 0, 0, 0) : float4(to_srgb(layers.rgb / layers.a), layers.a);
#endif
}
