// What is seen through a surface: the opaque scene, refracted and blurred.
#include "renderer/shaders/environment.hlsli"
#include "renderer/shaders/sharp_backdrop.hlsli"
#include "renderer/materials/surface.hlsli"

Texture2D backdrop : register(BACKDROP);  // Exposed and premultiplied, with mips.
#ifdef SHARP_BACKDROP
Texture2D sharp_backdrop : register(SHARP_BACKDROP);
#endif
#ifdef OWN_BACKDROP
Texture2D own_backdrop : register(OWN_BACKDROP);
#endif

float4 refracted(Surface s, float index) {
  float3 leaves_at = s.position + unit(refract(-s.eye, s.normal, 1 / index)) * s.thickness;
  float4 projected = mul(clip_from_world, float4(leaves_at, 1));
  float2 pixel = (projected.xy / max(projected.w, 1e-12) * float2(0.5, -0.5) + 0.5) * view_size;
  float2 size = ceil(picture_size / BACKDROP_STEP) * BACKDROP_STEP;
  float2 uv = (pixel + tile_origin) / size;

  // The rays fan out by an angle that grows with the slopes and the bend. How far they then travel is not known, so it
  // is taken to be a fixed share of the picture.
  float blur = square(s.roughness) * (1 - 1 / index) * 0.25 * max(size.x, size.y);
  float level = log2(max(blur / BACKDROP_STEP, 1));
  float2 spread = 0.5 * blur / size;
  float2 across = spread * float2(0.92, 0.38);
  float2 down = spread * float2(-0.38, 0.92);
  float4 seen = (backdrop.SampleLevel(smooth_filter, uv + across, level) + backdrop.SampleLevel(smooth_filter, uv - across, level) +
                 backdrop.SampleLevel(smooth_filter, uv + down, level) + backdrop.SampleLevel(smooth_filter, uv - down, level)) / 4;
#ifdef SHARP_BACKDROP
  seen = lerp(off_sharp_curve(sharp_backdrop.SampleLevel(smooth_filter, uv, 0)), seen, saturate(level));
#endif
#ifdef OWN_BACKDROP
  // A sheet with no thickness shows the pixel right behind it, which the tile has in full detail.
  float4 own = off_sharp_curve(own_backdrop.SampleLevel(smooth_filter, pixel / view_size, 0));
  seen = lerp(own, seen, s.thickness > 0 ? 1.0 : saturate((blur - 1) / BACKDROP_STEP));
#endif
  return seen;
}

// The radiance that comes through, and in w the share of the pixel that is left open.
//
// Where the scene behind is empty, the grey part of the transmittance lowers alpha, which shows any background exactly.
// Alpha cannot tint, so the coloured rest is lit by the job's background, or by a light grey if that is transparent.
float4 transmitted_light(Surface s, float3 transmittance) {
  float4 behind = refracted(s, s.ior);
  float3 empty = 1 - behind.a;
#ifdef DISPERSION
  float half_spread = (s.ior - 1) * 0.025 * s.dispersion;
  float4 red = refracted(s, max(s.ior - half_spread, 1));
  float4 blue = refracted(s, s.ior + half_spread);
  behind.rb = float2(red.r, blue.b);
  empty.rb = 1 - float2(red.a, blue.a);
#endif
  float3 open = transmittance * saturate(empty);
  float3 stand_in = lerp(0.6, background, background_alpha);
  return float4((transmittance * behind.rgb + (open - min3(open)) * stand_in) / exposure, min3(open));
}
