// The band of rows that is being sorted or shaded, as bands.h describes it.
//
// An item is one triangle in one pixel: the pixel's place in the band (y in the upper half), its instance plus 1, its
// triangle, and a bit for each sample that it covers.
#include "renderer/shaders/list.hlsli"

cbuffer Band : register(b1) {
  uint2 band_corner;
  uint2 band_size;
  uint chunk_shift;
  uint chunks;
  uint bins;
  uint bin;
};

// The starts are eight words for each bin: its groups in x, y and z, its first item and its number of items. After
// those comes each chunk's first item.
uint bin_start_at(uint index) { return 32 * index; }
uint chunk_start_at(uint chunk) { return 32 * bins + 4 * chunk; }
uint chunk_sum_at(uint chunk) { return 4 * ((chunks << chunk_shift) + chunk); }

uint lowest_bit(uint mask) { return mask & (~mask + 1); }

// An item's colour is kept under the first sample that it covers, with all of them in alpha, negated if it is unlit.
uint color_at(uint2 place, uint samples) {
  uint first = (asuint((float)lowest_bit(samples)) >> 23) - 127;
  return (first * band_size.y + place.y) * band_size.x + place.x;
}
