// Files and threads.
#include <fmt/format.h>

#include <atomic>
#include <iterator>
#include <random>

#include "common/files.h"
#include "common/thread_pool.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  std::ptrdiff_t entries() const { return std::distance(fs::recursive_directory_iterator(folder), {}); }

  const fs::path folder = fs::temp_directory_path() / fmt::format("offstage-test-{:08x}", std::random_device()());
};

TEST_F(Files, KeepEveryByteUnderAnyNameAndAreReplacedWhole) {
  const fs::path path = folder / path_from_utf8("new folder/café 模型.bin");
  EXPECT_EQ(to_utf8(path.filename()), "café 模型.bin");
  for (const std::string& bytes : {std::string("a\r\n\0\x1A\xFF\n", 7), std::string("b"), std::string()}) {
    write_file(path, bytes);
    EXPECT_EQ(read_file(path), bytes);
  }
  EXPECT_EQ(entries(), 2);
}

TEST_F(Files, AFailureNamesTheFileAndLeavesNothingBehind) {
  write_file(folder / "taken" / "file", "kept");
  EXPECT_TRUE(fails([&] { read_file(folder / "absent"); }, Reason::kFileAccess, "absent"));
  EXPECT_TRUE(fails([&] { read_file(folder / "taken"); }, Reason::kFileAccess, "taken"));
  EXPECT_TRUE(fails([&] { write_file(folder / "taken", "x"); }, Reason::kFileAccess, "taken"));
  EXPECT_TRUE(fails([&] { write_file(folder / "taken" / "file" / "under", "x"); }, Reason::kFileAccess, "under"));
  EXPECT_EQ(read_file(folder / "taken" / "file"), "kept");
  EXPECT_EQ(entries(), 2);
}

TEST(ThreadPool, KeepsItsOrderCarriesErrorsAndFinishesWhatIsQueued) {
  std::vector<int> done;
  std::future<void> failed;
  {
    ThreadPool pool(1);
    failed = pool.submit([] { throw Error(Reason::kInternal, "from a task"); });
    for (int i = 0; i < 4; ++i) pool.submit([&done, i] { done.push_back(i); });
  }
  EXPECT_EQ(done, (std::vector{0, 1, 2, 3}));
  EXPECT_TRUE(fails([&] { failed.get(); }, Reason::kInternal, "from a task"));
}

TEST(ParallelFor, CallsEachIndexOnceAndReportsTheFirstFailure) {
  std::vector<std::atomic<int>> calls(1000);
  parallel_for(0, [&](std::size_t i) { ++calls[i]; });
  parallel_for(calls.size(), [&](std::size_t i) { ++calls[i]; });
  for (const std::atomic<int>& count : calls) ASSERT_EQ(count, 1);

  const auto fail_from_seven = [](std::size_t i) {
    if (i >= 7) throw Error(Reason::kInvalidAsset, fmt::format("index {}.", i));
  };
  EXPECT_TRUE(fails([&] { parallel_for(1000, fail_from_seven); }, Reason::kInvalidAsset, "index 7."));
}

}  // namespace
}  // namespace offstage::test
