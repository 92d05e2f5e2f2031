#include <windows.h>

// It needs windows.h first.
#include <malloc.h>
#include <psapi.h>

#include <algorithm>

#include "common/memory.h"

namespace offstage {
namespace {

PROCESS_MEMORY_COUNTERS own_counters() {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters;
}

}  // namespace

MemoryState measure_memory(const std::filesystem::path& /*root*/) {
  MemoryState state;
  if (MEMORYSTATUSEX machine{.dwLength = sizeof machine}; GlobalMemoryStatusEx(&machine)) {
    state.bound(machine.ullTotalPhys, machine.ullTotalPhys - machine.ullAvailPhys);
  }

  // With no handle, these ask of the job object that this process is in. Its limits are on committed memory.
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  if (!QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr)) return state;
  const uint64_t own = own_counters().PagefileUsage;
  if ((job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_PROCESS_MEMORY) != 0)
    state.bound(job.ProcessMemoryLimit, own);
  if ((job.BasicLimitInformation.LimitFlags & JOB_OBJECT_LIMIT_JOB_MEMORY) != 0) {
    JOBOBJECT_LIMIT_VIOLATION_INFORMATION usage{};
    QueryInformationJobObject(nullptr, JobObjectLimitViolationInformation, &usage, sizeof usage, nullptr);
    state.bound(job.JobMemoryLimit, std::max<uint64_t>(usage.JobMemory, own));
  }
  return state;
}

uint64_t resident_bytes() { return own_counters().WorkingSetSize; }

void release_free_memory() { _heapmin(); }

}  // namespace offstage
