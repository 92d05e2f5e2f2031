// The share of the environment's light that the scene keeps from each point of the floor. Each texel of a 4x4 block
// traces its own sixteenth of the directions, so the block's mean is free of noise.
#include "renderer/passes/floor.hlsli"

Buffer<float4> directions : register(DIRECTIONS);
RWTexture2D<float4> result : register(RESULT);
RWTexture2D<float> distances : register(DISTANCES);

static const uint kRays = 16;

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  uint2 texel = pixel_of(in_blocks(thread));
  Launch launch = on_floor(texel + 0.5);
  float fade = within_disc(launch.origin);
  bool wanted = all(texel < uint2(area_end));
  uint first = kRays * ((texel.x & 3) + 4 * (texel.y & 3));

  float3 blocked = 0;
  float nearness = 0;
  uint done = wanted && launch.width > 0 && fade > 0 ? 0 : kRays;
  [loop] while (done < kRays) {
    Passage passage = passage_along(ray_from(launch, directions.Load(first + done).xyz), launch.width);
    blocked += 1 - passage.share;
    nearness += (1 - luminance(passage.share)) * launch.width / (passage.distance + launch.width);
    if (++done >= kRays) break;  // See filtering.hlsli.
  }
  if (wanted) {
    result[texel] = float4(blocked * (fade / kRays), 0);
    distances[texel] = nearness / kRays;
  }
}
