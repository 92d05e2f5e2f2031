// For a dispatch that is a list and not a picture. It goes on in another row beyond this many groups.
static const uint kGroupsAcross = 32768;
uint index_of(uint3 thread) {
  return ((thread.y >> 3) * kGroupsAcross + (thread.x >> 3)) * 64 + (thread.y & 7) * 8 + (thread.x & 7);
}
