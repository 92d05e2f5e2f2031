#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <sstream>
#include <string>

#include "common/memory.h"

namespace offstage {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kKibibyte = 1024;

// Of a file with a name and a number on each line.
std::map<std::string, uint64_t> read_table(const fs::path& path) {
  std::map<std::string, uint64_t> table;
  std::ifstream file(path);
  for (std::string line, name; std::getline(file, line);) {
    if (uint64_t value = 0; std::istringstream(line) >> name >> value) table[name] = value;
  }
  return table;
}

// What one version of cgroups calls things.
struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* statistics_prefix;
};

// A limit on any group above this one holds too. In a container, only the top of the path is there.
void bound_by_cgroup(const fs::path& root, const CgroupFiles& files, fs::path group, uint64_t machine,
                     MemoryState& state) {
  for (group = group.relative_path();; group = group.parent_path()) {
    const fs::path folder = root / files.mount / group;
    uint64_t limit = 0;
    uint64_t used = 0;
    if (std::ifstream(folder / files.limit) >> limit && limit < machine &&
        std::ifstream(folder / files.usage) >> used) {
      std::map<std::string, uint64_t> statistics = read_table(folder / "memory.stat");
      // The kernel drops the file cache before it kills anything.
      for (const char* name : {"inactive_file", "active_file"}) {
        used -= std::min(used, statistics[std::string(files.statistics_prefix) + name]);
      }
      state.bound(limit, used);
    }
    if (group.empty()) return;
  }
}

}  // namespace

MemoryState measure_memory(const fs::path& root) {
  MemoryState state;
  std::map<std::string, uint64_t> machine = read_table(root / "proc/meminfo");
  const uint64_t total = machine["MemTotal:"] * kKibibyte;
  if (total > 0) state.bound(total, total - machine["MemAvailable:"] * kKibibyte);

  const uint64_t whole = state.allowed;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, group;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group);) {
    if (controllers.empty()) {
      bound_by_cgroup(root, {"sys/fs/cgroup", "memory.max", "memory.current", ""}, group, whole, state);
    } else if (controllers.find("memory") != std::string::npos) {
      bound_by_cgroup(root, {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}, group,
                      whole, state);
    }
  }

  for (const auto& [resource, name] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      state.bound(limit.rlim_cur, read_table(root / "proc/self/status")[name] * kKibibyte);
    }
  }
  return state;
}

uint64_t resident_bytes() {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
}

void release_free_memory() { malloc_trim(0); }

}  // namespace offstage
