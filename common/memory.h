// What the operating system says of main memory.
#pragma once

#include <cstdint>
#include <filesystem>

namespace offstage {

struct MemoryState {
  uint64_t allowed = UINT64_MAX;    // The least of the machine's, a cgroup's, a job object's and the process's limits.
  uint64_t available = UINT64_MAX;  // What is left under the tightest, with whatever other processes hold taken off.

  void bound(uint64_t limit, uint64_t used) {
    allowed = limit < allowed ? limit : allowed;
    const uint64_t left = used < limit ? limit - used : 0;
    available = left < available ? left : available;
  }
};

// On Linux, /proc and /sys are read under `root`.
MemoryState measure_memory(const std::filesystem::path& root = "/");

// This process's share of main memory.
uint64_t resident_bytes();

// Gives the system what the allocator keeps for later.
void release_free_memory();

}  // namespace offstage
