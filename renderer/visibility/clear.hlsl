// Zeroes a chunk of cells.
#include "renderer/visibility/band.hlsli"

RWBuffer<uint> cells : register(CELLS);

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint chunk = index_of(thread);
  uint end = min(chunk + 1, chunks) << chunk_shift;
  [loop] for (uint cell = chunk << chunk_shift; cell < end; ++cell) cells[cell] = 0;
}
