// The numbers that paths draw: pairs from Sobol's sequence, shuffled and scrambled anew for each pixel and each use
// (Burley 2020). Any run of a power of 2 of a pixel's paths is well spread.

uint hashed(uint x) {
  x = (x ^ x >> 16) * 0x7FEB352Du;
  x = (x ^ x >> 15) * 0x846CA68Bu;
  return x ^ x >> 16;
}

uint2 reversed(uint2 x) {
  x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
  x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
  x = (x & 0x0F0F0F0Fu) << 4 | (x >> 4 & 0x0F0F0F0Fu);
  x = (x & 0x00FF00FFu) << 8 | (x >> 8 & 0x00FF00FFu);
  return x << 16 | x >> 16;
}

// No bit changes a lower one (Laine and Karras 2011).
uint2 scrambled(uint2 x, uint2 seed) {
  x += seed;
  x ^= x * 0x6C50B47Cu;
  x ^= x * 0xB82F1E52u;
  x ^= x * 0xC7AFE638u;
  return x ^ x * 0x8D22F6E6u;
}

struct Draws {
  uint path;  // With its bits reversed.
  uint seed;
};

Draws draws_for(uint2 pixel, uint path) {
  Draws draws;
  draws.path = reversed(path).x;
  draws.seed = hashed(pixel.x | pixel.y << 16);
  return draws;
}

// Both are below 1. Each choice that a path makes has a `use` of its own.
float2 draw(Draws draws, uint use) {
  uint seed = hashed(draws.seed + use * 0x9E3779B9u);
  uint index = reversed(scrambled(draws.path, seed)).x;
  // The second dimension's matrix is Pascal's triangle.
  uint second = index ^ (index >> 1 & 0x55555555u);
  second ^= second >> 2 & 0x33333333u;
  second ^= second >> 4 & 0x0F0F0F0Fu;
  second ^= second >> 8 & 0x00FF00FFu;
  second ^= second >> 16;
  uint2 bits = reversed(scrambled(uint2(index, second), uint2(hashed(seed ^ 1), hashed(seed ^ 2))));
  // By its bits, since Microsoft's compiler takes a scaled integer to be whole, and drops a floor() of it.
  return asfloat(bits >> 9 | 0x3F800000u) - 1;
}
