// What one ray finds among the translucent surfaces, and where that is kept. Its light is exposed.
#include "renderer/shaders/view.hlsli"

cbuffer Band : register(b1) {
  uint2 band_corner;
  uint2 band_size;
  uint by_sample;
};

struct Sight {
  float4 light;    // In w, the share of the pixel that is left open.
  float3 through;  // The share of the canvas that shows.
  float unlit;
  float4 frosted;  // As `light`, but of what rough glass blurs, which neighbours share.
  float3 tint;     // The weight that that has.
};

uint2 halves_of(float4 values) {
  uint4 halves = f32tof16(min(values, kLargestHalf));
  return halves.xz | halves.yw << 16;
}

float4 floats_of(uint2 words) {
  return f16tof32(uint4(words.x & 0xFFFF, words.x >> 16, words.y & 0xFFFF, words.y >> 16));
}

Sight sight_from(uint4 first, uint4 second) {
  Sight sight;
  sight.light = floats_of(first.xy);
  sight.through = floats_of(first.zw).rgb;
  sight.unlit = floats_of(first.zw).a;
  sight.frosted = floats_of(second.xy);
  sight.tint = floats_of(second.zw).rgb;
  return sight;
}

// Each takes two rows.
uint centre_row(uint2 pixel) { return 2 * (pixel.y * (uint)view_size.x + pixel.x); }

uint sample_row(uint2 pixel, uint number) {
  uint2 place = pixel - band_corner;
  return 2 * ((place.y * band_size.x + place.x) * SAMPLES + number);
}

// A pixel has a bit for each sample that something translucent covers. Above them, it has one for each of those that
// shows a line or a point.
static const uint kLineBits = 16;

#ifdef COVERED
Texture2D<uint> covered : register(COVERED);
#endif

#ifdef CENTRES
Buffer<uint4> centres : register(CENTRES);

Sight clear_sight() {
  Sight sight = (Sight)0;
  sight.through = 1;
  return sight;
}

Sight at_centre(uint2 pixel) {
  Sight sight = sight_from(centres.Load(centre_row(pixel)), centres.Load(centre_row(pixel) + 1));
  if (covered.Load(int3(pixel, 0)) == 0) sight = clear_sight();
  return sight;
}
#endif
