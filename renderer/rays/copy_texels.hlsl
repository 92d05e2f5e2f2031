// Copies one level of a texture into the heap, as the bytes that it was made from.
cbuffer Level : register(b1) {
  uint2 size;
  uint level;
  uint first;
  uint srgb;
};

Texture2D source : register(SOURCE);
RWByteAddressBuffer heap : register(HEAP);

[numthreads(8, 8, 1)] void compute_main(uint3 thread : SV_DispatchThreadID) {
  float4 texel = source.Load(int3(min(thread.xy, size - 1), level));
  float3 curve = 1.055 * pow(max(texel.rgb, 1e-6), 1 / 2.4) - 0.055;
  if (srgb != 0) texel.rgb = lerp(curve, 12.92 * texel.rgb, step(texel.rgb, 0.0031308));
  uint4 bytes = (uint4)(texel * 255 + 0.5);
  uint word = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
  if (all(thread.xy < size)) heap.Store(4 * (first + thread.y * size.x + thread.x), word);
}
