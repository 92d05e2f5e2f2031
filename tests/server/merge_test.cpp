// The one rule by which a view, a preview's change or an option changes a job.
#include "proto/merge.h"

#include <gmock/gmock.h>

#include "tests/server/harness.h"

namespace offstage::test {
namespace {

std::string merged(const std::string& base, const std::string& change) {
  v1::View view = view_of(base);
  merge(view, view_of(change));
  return view.DebugString();
}

std::string view(const std::string& members) { return view_of(members).DebugString(); }

TEST(Merge, OneWayOfPlacingACameraReplacesTheOthersAndTheRestStays) {
  EXPECT_EQ(merged(R"("camera": {"width": 9, "eye": [1, 2, 3]})", R"("camera": {"orbit": {"theta": 5}})"),
            view(R"("camera": {"width": 9, "orbit": {"theta": 5}})"));
  EXPECT_EQ(merged(R"("camera": {"orbit": {"phi": 7}})", R"("camera": {"orbit": {"theta": 5}})"),
            view(R"("camera": {"orbit": {"theta": 5, "phi": 7}})"));
}

TEST(Merge, ListsAndIntrinsicsAreReplacedWhole) {
  EXPECT_EQ(merged(R"("camera": {"eye": [1, 2, 3], "intrinsics": {"fx": 1, "cx": 2}})",
                   R"("camera": {"eye": [4, 5, 6], "intrinsics": {"fx": 3}})"),
            view(R"("camera": {"eye": [4, 5, 6], "intrinsics": {"fx": 3}})"));
}

}  // namespace
}  // namespace offstage::test
