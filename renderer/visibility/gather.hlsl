// Averages a pixel's items into the film, over the sky and the ground's shadow, for a frame that has nothing else.
#include "renderer/passes/ground.hlsli"
#ifdef SKY_FILTER
#include "renderer/passes/sky.hlsli"
#endif
#include "renderer/passes/film.hlsli"
#include "renderer/visibility/band.hlsli"

ByteAddressBuffer coverage : register(COVERAGE);
Buffer<float4> colors : register(COLORS);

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
  float3 far_off = 0;
  float4 shown = float4(0, 0, 0, 1);
#ifdef GROUND_SHADOW
  shown = showing_background(through_ground(pixel));
#endif
  float alpha = 1 - shown.a;
#ifdef SKY_FILTER
  far_off = exposed(sky_radiance(pixel));
  alpha = 1;
#endif
  float4 curved = sum + float4(compress(far_off) * shown.a + shown.rgb, alpha) * (1 - sum.a);
  float3 linear_color = linear_sum + (far_off * shown.a + shown.rgb) * (1 - sum.a);
  if (all(thread.xy < band_size)) write_film(band_corner + place, curved, float4(linear_color, curved.a), unlit);
}
