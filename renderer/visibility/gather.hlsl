// Averages a pixel's items into the film, over the sky and the ground's shadow, for a frame that has nothing else.
#include "renderer/passes/ground.hlsli"
#ifdef SKY_FILTER
#include "renderer/passes/sky.hlsli"
#endif
#define AFTER_BAND Floor ground;
#include "renderer/visibility/band.hlsli"

ByteAddressBuffer coverage : register(COVERAGE);
Buffer<float4> colors : register(COLORS);
RWTexture2D<float4> film : register(FILM);
#ifdef UNLIT_FILM
RWTexture2D<float> unlit_film : register(UNLIT_FILM);
#endif
#ifdef LINEAR_FILM
RWTexture2D<float4> linear_film : register(LINEAR_FILM);
#endif

#define COUNT(n, dx, dy) share += (samples & 1u << n) != 0 ? 1.0 / SAMPLES : 0.0;

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 place = min(thread.xy, band_size - 1);
  uint left = coverage.Load(4 * (place.y * band_size.x + place.x));
  float4 sum = 0;
  float3 linear_sum = 0;
  float unlit = 0;
  [loop] while (left != 0) {
    float4 color = colors.Load(color_at(place, left));
    uint samples = (uint)abs(color.a);
    left &= ~(samples | lowest_bit(left));
    float share = 0;
    EACH_SAMPLE(COUNT)
    sum += float4(compress(exposed(color.rgb)), 1) * share;
    linear_sum += exposed(color.rgb) * share;
    unlit += color.a < 0 ? share : 0.0;
    if (left == 0) break;  // See filtering.hlsli.
  }

  float2 pixel = band_corner + place + 0.5;
  float3 sky = 0;
  float2 behind = 0;  // The share of the pixel that shows the sky, and that shows anything.
#ifdef SKY_FILTER
  sky = exposed(sky_radiance(pixel));
  behind = 1;
#endif
#ifdef GROUND_LIGHT
  float3 position;
  behind = lerp(behind, float2(0, 1), ground_shadow(ground, pixel, position));
#endif
  behind *= 1 - sum.a;

  if (all(thread.xy < band_size)) {
    film[band_corner + place] = sum + float4(compress(sky) * behind.x, behind.y);
#ifdef LINEAR_FILM
    linear_film[band_corner + place] = float4(linear_sum + sky * behind.x, sum.a + behind.y);
#endif
#ifdef UNLIT_FILM
    unlit_film[band_corner + place] = unlit;
#endif
  }
}
