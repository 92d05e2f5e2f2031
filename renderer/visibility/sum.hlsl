// Turns a chunk's counts into where each cell starts within the chunk, and notes their sum.
#include "renderer/visibility/band.hlsli"

RWBuffer<uint> cells : register(CELLS);

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint chunk = index_of(thread);
  uint end = min(chunk + 1, chunks) << chunk_shift;
  uint sum = 0;
  [loop] for (uint cell = chunk << chunk_shift; cell < end; cell += 4) {
    uint4 counts = uint4(cells[cell], cells[cell + 1], cells[cell + 2], cells[cell + 3]);
    cells[cell] = sum;
    cells[cell + 1] = sum + counts.x;
    cells[cell + 2] = sum + counts.x + counts.y;
    cells[cell + 3] = sum + counts.x + counts.y + counts.z;
    sum += counts.x + counts.y + counts.z + counts.w;
  }
  if (chunk < chunks) cells[chunk_sum_at(chunk) / 4] = sum;
}
