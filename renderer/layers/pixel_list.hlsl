// A thread walks an eighth of a row: once to count its marks, and again to list them after those of all earlier
// threads.
#include "renderer/shaders/list.hlsli"

cbuffer Band : register(b1) {
  uint2 band_corner;
  uint2 band_size;
  uint threads;
};

Texture2D<uint> marks : register(MARKS);
#ifdef NEW_COUNTS
RWByteAddressBuffer new_counts : register(NEW_COUNTS);
#else
Buffer<uint4> counts : register(COUNTS);
RWByteAddressBuffer pixels : register(PIXELS);
RWByteAddressBuffer groups : register(GROUPS);
#endif

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  if (thread.y >= band_size.y) return;
  uint run = 8 * thread.y + thread.x;
  uint count = 0;
#ifndef NEW_COUNTS
  [loop] for (uint row = 0; 4 * row < run; ++row) {
    uint4 earlier = 4 * row + uint4(0, 1, 2, 3) < run ? counts.Load(row) : 0;
    count += earlier.x + earlier.y + earlier.z + earlier.w;
  }
#endif
  uint length = (band_size.x + 7) / 8;
  [loop] for (uint x = thread.x * length; x < min((thread.x + 1) * length, band_size.x); ++x) {
    uint2 pixel = band_corner + uint2(x, thread.y);
    if (marks.Load(int3(pixel, 0)) != 0) {
#ifndef NEW_COUNTS
      pixels.Store(4 * count, pixel.x | pixel.y << 16);
#endif
      count += 1;
    }
  }
#ifdef NEW_COUNTS
  new_counts.Store(4 * run, count);
#else
  uint needed = (count * threads + 63) / 64;
  if (run == 8 * band_size.y - 1) {
    groups.Store4(0, uint4(min(needed, kGroupsAcross), (needed + kGroupsAcross - 1) / kGroupsAcross, 1, count));
  }
#endif
}
