// Lays what the rays found over each sample of the canvas, and averages those into the film.
#include "renderer/layers/sight.hlsli"
#include "renderer/passes/film.hlsli"
#include "renderer/shaders/samples.hlsli"

SAMPLED<float4> color_samples : register(COLOR_SAMPLES);
#ifdef UNLIT_SAMPLES
SAMPLED<float4> unlit_samples : register(UNLIT_SAMPLES);
#endif
#ifdef EDGES
Texture2D<uint> edges : register(EDGES);
Buffer<uint4> sample_sights : register(SAMPLE_SIGHTS);
#endif

// The centres of a 4x4 block have each sent their rays through rough glass in other directions.
Sight around(uint2 pixel) {
  Sight sum = (Sight)0;
#ifdef FROSTED
  float2 corner = max(min(pixel - 1.0, area_end - 4), area_start);
  [loop] for (uint i = 0; i < 16; ++i) {
    Sight other = at_centre((uint2)min(corner + float2(i & 3, i >> 2), area_end - 1));
    sum.frosted += other.frosted;
    sum.tint += other.tint;
  }
#endif
  return sum;
}

struct Sums {
  float4 curved;
  float4 linear_color;
  float unlit;
};

void add_sample(inout Sums sums, uint2 pixel, uint number, Sight sight, Sight block, float4 canvas, float unlit) {
#ifdef EDGES
  uint row = sample_row(pixel, number);
  if (edges.Load(int3(pixel, 0)) != 0) sight = sight_from(sample_sights.Load(row), sample_sights.Load(row + 1));
#endif
  if ((covered.Load(int3(pixel, 0)) & 1u << number) == 0) sight = clear_sight();
  float4 color =
      sight.light + float4(sight.through * canvas.rgb, 0) + showing_background(sight.through * saturate(1 - canvas.a));
#ifdef FROSTED
  float4 weights = float4(sight.tint, luminance(sight.tint));
  color += weights * (block.frosted + 0.01 * sight.frosted) /
           max(float4(block.tint, luminance(block.tint)) + 0.01 * weights, 1e-9);
#endif
  color = float4(min(color.rgb, kLargestHalf), saturate(1 - color.a));
  sums.curved += on_curve(color) / SAMPLES;
  sums.linear_color += color / SAMPLES;
  sums.unlit += (sight.unlit + luminance(sight.through) * unlit) / SAMPLES;
}

#ifdef UNLIT_SAMPLES
#define UNLIT_AT(n) LOAD(unlit_samples, int2(pixel), n).x
#else
#define UNLIT_AT(n) 0
#endif
#define ADD_SAMPLE(n, dx, dy) \
  add_sample(sums, pixel, n, centre, block, min(LOAD(color_samples, int2(pixel), n), kLargestHalf), UNLIT_AT(n));

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 pixel = band_corner + min(thread.xy, band_size - 1);
  Sight centre = at_centre(pixel);
  Sight block = around(pixel);
  Sums sums = (Sums)0;
  EACH_SAMPLE(ADD_SAMPLE)
  if (all(thread.xy < band_size)) write_film(pixel, sums.curved, sums.linear_color, sums.unlit);
}
