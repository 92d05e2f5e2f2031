// Finds the distinct triangles in each pixel of a block. It runs twice: to count them in their cells, and then, once
// the counts have become places, to list them there.
#include "renderer/shaders/samples.hlsli"
#include "renderer/visibility/band.hlsli"
#include "renderer/visibility/ids.hlsli"

SAMPLED<Id> visibility : register(VISIBILITY);
#ifdef DEPTHS
SAMPLED<float> depths : register(DEPTHS);
#define IS_DRAWN(n) (LOAD(depths, pixel, n) > 0)
#else
#define IS_DRAWN(n) true
#endif
Buffer<uint4> instance_table : register(INSTANCE_TABLE);
Buffer<uint4> bin_cells : register(BIN_CELLS);
RWBuffer<uint> cells : register(CELLS);
#ifdef ITEMS
ByteAddressBuffer starts : register(STARTS);
RWBuffer<uint4> items : register(ITEMS);
#else
RWByteAddressBuffer coverage : register(COVERAGE);  // For each pixel, the samples that an item covers.
#endif

#define READ(n, dx, dy)                                            \
  Id seen##n = IS_DRAWN(n) ? LOAD(visibility, pixel, n) : (Id)0u; \
  left |= seen##n.x != 0 ? 1u << n : 0u;
#define PICK(n, dx, dy) id = lowest == 1u << n ? seen##n : id;
#define MATCH(n, dx, dy) samples |= all(seen##n == id) ? 1u << n : 0u;

void sort_pixel(uint2 block, uint2 place) {
  bool inside = all(place < band_size);
  int2 pixel = int2(band_corner + min(place, band_size - 1));
  uint left = 0;
  EACH_SAMPLE(READ)
  left = inside ? left : 0;
  uint covered = 0;
  [loop] while (left != 0) {
    uint lowest = lowest_bit(left);
    Id id = id_of(0, 0);
    EACH_SAMPLE(PICK)
    uint samples = 0;
    EACH_SAMPLE(MATCH)
    left &= ~samples;

    uint2 shown = numbers_in(id);
    uint4 own = bin_cells.Load(instance_table.Load(5 * shown.x - 1).w);
    uint2 within = block - uint2(own.y & 0xFFFF, own.y >> 16);
    if (all(within < own.zw)) {
      uint cell = own.x + within.y * own.z + within.x;
      uint count = cells[cell];
      cells[cell] = count + 1;
      covered |= samples;
#ifdef ITEMS
      items[starts.Load(chunk_start_at(cell >> chunk_shift)) + count] = uint4(place.x | place.y << 16, shown, samples);
#endif
    }
    if (left == 0) break;  // See filtering.hlsli.
  }
#ifdef COVERAGE
  if (inside) coverage.Store(4 * (place.y * band_size.x + place.x), covered);
#endif
}

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint index = index_of(thread);
  uint across = (band_size.x + 3) / 4;
  uint2 block = uint2(index % across, index / across);
  uint pixels = 4 * block.y < band_size.y ? 16 : 0;
  [loop] for (uint i = 0; i < pixels; ++i) sort_pixel(block, 4 * block + uint2(i & 3, i >> 2));
}
