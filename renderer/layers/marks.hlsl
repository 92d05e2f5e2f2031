// Marks the pixels that need a ray through their centre and, once those are traced, the ones that need more.
#include "renderer/layers/sight.hlsli"
#include "renderer/shaders/samples.hlsli"

RWTexture2D<uint> marks : register(MARKS);

#ifdef COVERAGE

SAMPLED<float4> coverage : register(COVERAGE);

#define ADD_BIT(n, dx, dy) bits |= LOAD(coverage, int2(pixel), n).xy > 0 ? 1u << n : 0;

uint mark(uint2 pixel) {
  uint2 bits = 0;
  EACH_SAMPLE(ADD_BIT)
  bits.y &= bits.x;
#ifdef LINES_ALONE
  bits.x = bits.y;
#endif
  return bits.x | bits.y << kLineBits;
}

#else

// Roughly in the steps that a display shows.
float contrast(Sight own, uint2 pixel, float2 offset) {
  Sight other = at_centre((uint2)clamp(pixel + offset, area_start, area_end - 1));
  float3 light = abs(sqrt(compress(own.light.rgb)) - sqrt(compress(other.light.rgb)));
  return max(max3(max(light, abs(own.through - other.through))), abs(own.light.a - other.light.a));
}

uint mark(uint2 pixel) {
  uint bits = covered.Load(int3(pixel, 0));
  Sight own = at_centre(pixel);
  float most = max(max(contrast(own, pixel, float2(1, 0)), contrast(own, pixel, float2(-1, 0))),
                   max(contrast(own, pixel, float2(0, 1)), contrast(own, pixel, float2(0, -1))));
  return bits != 0 && (bits != (1u << SAMPLES) - 1 || most > 0.06) ? 1 : 0;
}

#endif

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 pixel = pixel_of(thread);
  uint marked = mark(min(pixel, uint2(area_end) - 1));
  if (all(pixel < uint2(area_end))) marks[pixel] = marked;
}
