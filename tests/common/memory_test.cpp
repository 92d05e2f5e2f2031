// What the process may use, and who waits or is refused when it is short.
#include "common/memory.h"

#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <random>

#include "common/files.h"
#include "common/memory_gate.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

constexpr uint64_t kMiB = 1 << 20;

TEST(Memory, TheMachinesIsKnownAndTouchedPagesShow) {
  const MemoryState state = measure_memory();
  EXPECT_LT(state.allowed, uint64_t{1} << 46);
  EXPECT_LT(state.available, state.allowed);
  const uint64_t before = resident_bytes();
  const std::vector<char> held(64 * kMiB, 1);
  EXPECT_GT(resident_bytes(), before + (held.size() / 2));
}

#ifndef _WIN32
class Cgroups : public testing::Test {
 protected:
  Cgroups() { put("proc/meminfo", "MemTotal: 8388608 kB\nMemFree: 1 kB\nMemAvailable: 6291456 kB\n"); }
  ~Cgroups() override { std::filesystem::remove_all(root_); }

  void put(const std::string& name, const std::string& text) { write_file(root_ / name, text); }
  void put(const std::string& name, uint64_t mebibytes) { put(name, std::to_string(mebibytes * kMiB) + "\n"); }

  // Allowed, and available.
  std::pair<int, int> mebibytes() const {
    const MemoryState state = measure_memory(root_);
    return {state.allowed / kMiB, state.available / kMiB};
  }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("offstage-memory-" + std::to_string(std::random_device()()));
};

TEST_F(Cgroups, TheTightestGroupAboveTheProcessCountsAndTheFileCacheDoesNot) {
  put("proc/self/cgroup", "0::/pods/one\n");
  put("sys/fs/cgroup/pods/one/memory.max", "max\n");
  EXPECT_EQ(mebibytes(), std::pair(8192, 6144));
  put("sys/fs/cgroup/pods/memory.max", 1500);
  put("sys/fs/cgroup/pods/memory.current", 1400);
  put("sys/fs/cgroup/pods/memory.stat", "anon 1\ninactive_file " + std::to_string(900 * kMiB) + "\n");
  EXPECT_EQ(mebibytes(), std::pair(1500, 1000));
}

TEST_F(Cgroups, VersionOneInAContainerHasItsLimitAtTheTop) {
  put("proc/self/cgroup", "5:cpu:/docker/a\n4:memory:/docker/a\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", 2048);
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", 48);
  EXPECT_EQ(mebibytes(), std::pair(2048, 2000));
}
#endif

class Gate : public testing::Test {
 protected:
  std::atomic<uint64_t> cached = 0;
  std::atomic<uint64_t> others = 0;
  MemoryGate gate{[this] { return MemoryState{1000 * kMiB, (1000 - cached - others) * kMiB}; }, [this] { cached = 0; }};
};

TEST_F(Gate, RefusesWhatCanNeverFitWithoutEmptyingCaches) {
  cached = 100;
  EXPECT_TRUE(fails([&] { gate.require(uint64_t{5000} * kMiB, "a frame"); }, Reason::kLimitExceeded,
                    "a frame needs 5096 MiB of memory, but the server may use only 1000 MiB"));
  EXPECT_EQ(cached, 100U);
}

TEST_F(Gate, EmptiesCachesBeforeItGivesUp) {
  cached = 600;
  gate.require(600 * kMiB, "a model");
  EXPECT_EQ(cached, 0U);
  others = 600;
  EXPECT_TRUE(fails([&] { gate.require(600 * kMiB, "a model"); }, Reason::kOutOfMemory, "only 400 of the 1000 MiB"));
}

TEST_F(Gate, WhatIsReservedMakesOthersWaitUntilItIsReleasedOrTheyCancel) {
  MemoryGate::Reservation first = gate.reserve(600 * kMiB, "one");
  gate.require(10 * kMiB, "a small one");
  EXPECT_TRUE(fails([&] { first = gate.reserve(600 * kMiB, "two", [] { return true; }); }, Reason::kCancelled, ""));
  auto second = std::async(std::launch::async, [&] { gate.require(600 * kMiB, "two"); });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  first.reset();
  EXPECT_NO_THROW(second.get());
}

}  // namespace
}  // namespace offstage::test
