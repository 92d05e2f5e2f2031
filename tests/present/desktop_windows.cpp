// clang-format off
#include <windows.h>
#include <psapi.h>
// clang-format on

#include <system_error>

#include "tests/present/desktop.h"

namespace offstage::test {

void use_test_desktop() {}

int64_t memory_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  if (GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters) == FALSE) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), "GetProcessMemoryInfo");
  }
  return static_cast<int64_t>(counters.PagefileUsage);
}

}  // namespace offstage::test
