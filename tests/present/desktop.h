// What the tests of real windows need from the operating system.
#pragma once

#include <cstdint>

namespace offstage::test {

// On Linux the first call starts Xvfb, on a display number that is free, with a window manager. This process and its
// children then use that and no other. Call it from the main thread.
void use_test_desktop();

// The memory that this process holds.
int64_t memory_bytes();

}  // namespace offstage::test
