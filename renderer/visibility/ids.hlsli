// A sample of the visibility target holds its instance plus 1 and its triangle, or 0. Where they fit, that is one word.
#ifdef NARROW_IDS
#define Id uint
uint id_of(uint instance, uint index) { return (instance + 1) << TRIANGLE_BITS | index; }
uint2 numbers_in(uint id) { return uint2(id >> TRIANGLE_BITS, id & ((1u << TRIANGLE_BITS) - 1)); }
#else
#define Id uint2
uint2 id_of(uint instance, uint index) { return uint2(instance + 1, index); }
uint2 numbers_in(uint2 id) { return id; }
#endif
