// Compares renders with the pictures in tests/golden/images. Run it from the repository's root.
//
//   OFFSTAGE_TEST_GOLDENS=update           rewrites the goldens that fail or are missing
//   OFFSTAGE_TEST_GOLDENS=record-adapter   also gives this adapter, such as WARP, a set of its own
//   OFFSTAGE_TEST_FAILURES=FOLDER          where a failure leaves its pictures; build/golden-failures by default
//
// tests/support/rendering.h lists the variables that choose the adapter, the runtime and the render passes.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "client/golden/store.h"
#include "common/error.h"
#include "common/files.h"
#include "tests/golden/scenes.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

constexpr const char* kFolder = "tests/golden/images";

golden::Mode mode() {
  const std::string value = environment_variable("OFFSTAGE_TEST_GOLDENS");
  if (value.empty()) return golden::Mode::kCheck;
  if (value == "update") return golden::Mode::kUpdate;
  if (value == "record-adapter") return golden::Mode::kRecordAdapter;
  throw Error(Reason::kInvalidJob,
              fmt::format("OFFSTAGE_TEST_GOLDENS is \"{}\"; it must be update or record-adapter", value));
}

golden::Store store() {
  const gpu::DeviceInfo& device = renderer().info();
  return {.folder = kFolder,
          .provenance = {device.adapter().name, device.adapter().driver, device.runtime, OFFSTAGE_VERSION}};
}

golden::Picture picture_of(const frame::Request& request) {
  frame::Result result = render(request);
  return {result.width, result.height, std::move(result.color)};
}

// How the comparison would come out under other limits, from which another adapter's tolerance can be chosen.
void print_differences(const golden::CaseResult& result, const golden::Picture& actual) {
  if (result.difference_png.empty()) return;
  const golden::Picture expected = golden::decode_picture(result.name, result.expected_png);
  for (uint32_t limit = 1; limit < result.comparison.largest_difference; limit *= 2) {
    const golden::Comparison over = golden::compare(expected, actual, {.channel = limit});
    fmt::print("        {} over {:3}: {:7.3f}% of pixels, longest streak {}\n", result.name, limit,
               100 * over.failing_share, over.longest_streak);
  }
}

std::set<std::string> names() {
  std::set<std::string> all;
  for (const auto& [name, scene] : golden_scenes()) all.insert(name);
  return all;
}

class Golden : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(, Golden, testing::ValuesIn(names()), [](const auto& test) { return test.param; });

TEST_P(Golden, Matches) {
  golden::Store goldens = store();
  goldens.mode = mode();
  const std::string failures = environment_variable("OFFSTAGE_TEST_FAILURES");
  goldens.failures = path_from_utf8(failures.empty() ? "build/golden-failures" : failures);

  const golden::Picture actual = picture_of(golden_scenes().at(GetParam())());
  const golden::CaseResult result = golden::check(goldens, GetParam(), actual);
  fmt::print("{}\n", golden::describe(result));
  print_differences(result, actual);
  EXPECT_TRUE(result.ok()) << "If the new picture is right, run again with OFFSTAGE_TEST_GOLDENS=update.";
}

TEST(Store, EachHasAScene) {
  int found = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(kFolder)) {
    if (entry.path().extension() != ".png") continue;
    ++found;
    EXPECT_TRUE(names().contains(to_utf8(entry.path().stem()))) << to_utf8(entry.path());
  }
  EXPECT_GT(found, 0);
}

TEST(Store, AWrongExposureOrAMissingPictureDoesNotPass) {
  frame::Request request = golden_scenes().at("roughness")();
  request.look.exposure = 1;
  const golden::Picture brighter = picture_of(request);
  EXPECT_EQ(golden::check(store(), "roughness", brighter).outcome, golden::Outcome::kFailed);
  EXPECT_EQ(golden::check(store(), "absent", brighter).outcome, golden::Outcome::kMissing);
}

TEST(Store, AFailureUnderAnotherDriverSaysSo) {
  golden::Store goldens = store();
  goldens.provenance.driver = "a later driver";
  frame::Request request = golden_scenes().at("roughness")();
  request.look.exposure = 1;
  EXPECT_THAT(golden::describe(golden::check(goldens, "roughness", picture_of(request))),
              testing::AllOf(testing::StartsWith("FAILED"), testing::HasSubstr("a later driver")));
}

}  // namespace
}  // namespace offstage::test
