// Where each chunk's and each bin's items start. A thread has one of each.
#include "renderer/visibility/band.hlsli"

ByteAddressBuffer cells : register(CELLS);
Buffer<uint4> bin_cells : register(BIN_CELLS);
RWByteAddressBuffer starts : register(STARTS);

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint index = index_of(thread);
  uint2 span = uint2(bin_cells.Load(min(index, bins)).x, bin_cells.Load(min(index + 1, bins)).x);
  uint3 before = uint3(span >> chunk_shift, index);
  uint3 sums = uint3(cells.Load(4 * span.x), cells.Load(4 * span.y), 0);
  [loop] for (uint chunk = 0; chunk < chunks; ++chunk) sums += cells.Load(chunk_sum_at(chunk)) * uint3(chunk < before);

  if (index < chunks) starts.Store(chunk_start_at(index), sums.z);
  if (index < bins) {
    uint items = sums.y - sums.x;
    uint groups = (items + 63) / 64;
    uint rows = (groups + kGroupsAcross - 1) / kGroupsAcross;
    starts.Store4(bin_start_at(index), uint4(min(groups, kGroupsAcross), rows, 1, sums.x));
    starts.Store(bin_start_at(index) + 16, items);
  }
}
