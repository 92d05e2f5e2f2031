// The comparison and the golden store, on drawn pictures.
#include <gmock/gmock.h>

#include <span>

#include "client/golden/store.h"
#include "tests/client/scratch.h"

namespace offstage::golden {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

Picture flat(uint32_t side, uint8_t value) { return {side, side, std::vector<uint8_t>(side * side * 4, value)}; }

uint8_t& at(Picture& picture, uint32_t x, uint32_t y, int channel = 0) {
  return picture.rgba[(y * picture.width + x) * 4 + channel];
}

TEST(Compare, LimitAppliesToEachChannelAlphaIncluded) {
  for (int channel = 0; channel < 4; ++channel) {
    Picture actual = flat(8, 100);
    at(actual, 3, 3, channel) = 102;
    EXPECT_TRUE(compare(flat(8, 100), actual).passed);
    at(actual, 3, 3, channel) = 97;
    const Comparison result = compare(flat(8, 100), actual);
    EXPECT_FALSE(result.passed);
    EXPECT_EQ(result.failing_pixels, 1U);
    EXPECT_EQ(result.largest_difference, 3U);
  }
}

TEST(Compare, ColourCountsWhereverEitherAlphaIsAboveZero) {
  Picture expected = flat(4, 0), actual = flat(4, 0);
  at(actual, 1, 1) = 255;
  EXPECT_TRUE(compare(expected, actual).passed);
  at(expected, 1, 1, 3) = at(actual, 1, 1, 3) = 1;
  EXPECT_FALSE(compare(expected, actual).passed);
}

TEST(Compare, ScatteredPixelsMayFailUpToTheShare) {
  Picture actual = flat(200, 100);
  for (uint32_t i = 0; i < 4; ++i) at(actual, 10 * i, 5) = 0;
  EXPECT_TRUE(compare(flat(200, 100), actual).passed);
  at(actual, 199, 199) = 0;
  EXPECT_FALSE(compare(flat(200, 100), actual).passed);
}

TEST(Compare, ShortThinCrackInALargePictureFailsInEveryDirection) {
  const Picture expected = flat(2048, 200);
  for (const auto& [dx, dy] : {std::pair{1, 0}, std::pair{0, 1}, std::pair{1, 1}, std::pair{-1, 1}}) {
    Picture actual = expected;
    for (int i = 0; i < 20; ++i) at(actual, 900 + dx * i, 700 + dy * i) = 190;
    const Comparison result = compare(expected, actual);
    EXPECT_LT(result.failing_share, Tolerance().failing_share);
    EXPECT_EQ(result.longest_streak, 20U);
    EXPECT_FALSE(result.passed);
    EXPECT_THAT(result.summary, HasSubstr("from x 900, y 700"));
  }
}

TEST(Compare, TheDifferenceMarksTheSurroundingsOfAFailedPixel) {
  Picture actual = flat(480, 0);
  at(actual, 479, 479, 3) = 255;
  at(actual, 0, 0, 3) = 1;
  Picture difference = difference_picture(flat(480, 0), actual);
  const auto rgb = [&](uint32_t xy) { return std::vector<int>(&at(difference, xy, xy), &at(difference, xy, xy, 3)); };
  EXPECT_THAT(rgb(479), testing::ElementsAre(255, 0, 0));
  EXPECT_THAT(rgb(475), testing::ElementsAre(255, 220, 60));
  EXPECT_THAT(rgb(0), testing::ElementsAre(130, 180, 255));
  EXPECT_THAT(rgb(1), testing::ElementsAre(255, 255, 255));
}

TEST(Compare, StreakDoesNotWrapRoundARow) {
  Picture actual = flat(16, 9);
  at(actual, 15, 2) = at(actual, 0, 3) = 99;
  EXPECT_EQ(compare(flat(16, 9), actual).longest_streak, 1U);
}

TEST(Compare, AnotherSizeFailsUnderAnyTolerance) {
  const CaseResult result = compare_case("a", flat(4, 0), flat(5, 0), {255, 1, kMaxSide});
  EXPECT_EQ(result.outcome, Outcome::kFailed);
  EXPECT_THAT(result.message, AllOf(HasSubstr("5x5"), HasSubstr("4x4")));
}

TEST(Picture, PngKeepsEveryValueAndATruncatedOneIsRefused) {
  Picture picture = flat(8, 0);
  for (std::size_t i = 0; i < picture.rgba.size(); ++i) picture.rgba[i] = static_cast<uint8_t>(i * 7);
  const std::string png = encode_png(picture);
  EXPECT_EQ(decode_picture("a", png).rgba, picture.rgba);
  for (std::size_t size = 0; size < png.size() / 2; ++size) {
    EXPECT_THAT(error_of([&] { decode_picture("cut.png", png.substr(0, size)); }), HasSubstr("cut.png"));
  }
}

TEST(AdapterKey, OnlyWarpIsCalledWarp) {
  EXPECT_EQ(adapter_key("Microsoft Basic Render Driver"), "warp");
  EXPECT_EQ(adapter_key("llvmpipe (LLVM 15.0.6, 256 bits)"), "lavapipe");
  EXPECT_EQ(adapter_key("Intel(R) UHD Graphics 630"), "intel-uhd-graphics-630");
  EXPECT_EQ(adapter_key("../.."), "unknown");
}

class StoreTest : public testing::Test {
 protected:
  CaseResult run(const Provenance& provenance, uint8_t value, Mode mode = Mode::kCheck) const {
    return check({scratch.folder(), provenance, mode, scratch / "failures"}, "café 1", flat(8, value));
  }

  Scratch scratch;
  const Provenance lavapipe{"llvmpipe (LLVM 15)", "Mesa 22", "vkd3d"};
  const Provenance warp{"Microsoft Basic Render Driver", "10.0", "Windows"};
  const Provenance gpu{"NVIDIA H200", "570", "vkd3d"};
};

TEST_F(StoreTest, MissingGoldenFailsAndIsNotMade) {
  EXPECT_EQ(run(lavapipe, 100).outcome, Outcome::kMissing);
  EXPECT_FALSE(scratch.has("café 1.png"));
  EXPECT_TRUE(scratch.has("failures/café 1.actual.png"));
}

TEST_F(StoreTest, UpdateRewritesOnlyWhatFailsAndKeepsTolerances) {
  scratch.write("café 1.check.json", "\xEF\xBB\xBF{\r\n\"tolerance\": {\"channel\": 5}}\r\n");
  EXPECT_EQ(run(lavapipe, 100, Mode::kUpdate).outcome, Outcome::kUpdated);
  const std::string first = scratch.read("café 1.png");
  EXPECT_EQ(run(lavapipe, 105, Mode::kUpdate).outcome, Outcome::kPassed);
  EXPECT_EQ(scratch.read("café 1.png"), first);
  EXPECT_EQ(run(lavapipe, 106, Mode::kUpdate).outcome, Outcome::kUpdated);
  EXPECT_EQ(run(lavapipe, 106).message, "identical");
  EXPECT_THAT(scratch.read("café 1.check.json"),
              AllOf(HasSubstr("\"version\": 1"), HasSubstr("\"channel\": 5"), HasSubstr("Mesa 22")));
}

TEST_F(StoreTest, FailureLeavesThreePicturesUntilItPasses) {
  run(lavapipe, 100, Mode::kUpdate);
  EXPECT_EQ(run(lavapipe, 110).outcome, Outcome::kFailed);
  EXPECT_EQ(decode_picture("", scratch.read("failures/café 1.expected.png")).rgba[0], 100);
  EXPECT_EQ(decode_picture("", scratch.read("failures/café 1.actual.png")).rgba[0], 110);
  const Picture difference = decode_picture("", scratch.read("failures/café 1.difference.png"));
  EXPECT_THAT(std::span(difference.rgba).first(4), testing::ElementsAre(255, 0, 0, 255));
  EXPECT_TRUE(run(lavapipe, 100).ok());
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "failures"));
}

TEST_F(StoreTest, DriftIsReported) {
  run(lavapipe, 100, Mode::kUpdate);
  EXPECT_THAT(run(lavapipe, 100).notes, IsEmpty());
  EXPECT_THAT(run({lavapipe.adapter, "Mesa 25", "vkd3d"}, 110).notes,
              Contains(AllOf(HasSubstr("Mesa 22"), HasSubstr("Mesa 25"))));
}

TEST_F(StoreTest, AnotherAdapterGetsItsOwnSet) {
  run(lavapipe, 100, Mode::kUpdate);
  EXPECT_EQ(run(gpu, 110).outcome, Outcome::kFailed);
  run(gpu, 110, Mode::kUpdate);
  EXPECT_TRUE(scratch.has("adapters/nvidia-h200/café 1.png"));
  EXPECT_TRUE(run(gpu, 110).ok());
  EXPECT_FALSE(run(gpu, 100).ok());
  EXPECT_TRUE(run(lavapipe, 100).ok());
}

TEST_F(StoreTest, WarpIsProvisionalUntilItsSetIsRecorded) {
  run(lavapipe, 100, Mode::kRecordAdapter);
  EXPECT_FALSE(scratch.has("adapters"));
  const CaseResult provisional = run(warp, 104);
  EXPECT_TRUE(provisional.ok());
  EXPECT_THAT(provisional.notes, Contains(HasSubstr("provisional")));
  EXPECT_FALSE(run(warp, 101 + kProvisionalWarpTolerance.channel).ok());
  EXPECT_EQ(run(warp, 104, Mode::kRecordAdapter).outcome, Outcome::kUpdated);
  EXPECT_TRUE(scratch.has("adapters/warp/café 1.png"));
  EXPECT_THAT(run(warp, 104).notes, IsEmpty());
  EXPECT_FALSE(run(warp, 100).ok());
}

TEST_F(StoreTest, AdapterToleranceOverridesTheCommonOne) {
  scratch.write("café 1.check.json", R"({"adapters": {"nvidia-h200": {"tolerance": {"channel": 20}}}})");
  run(lavapipe, 100, Mode::kUpdate);
  EXPECT_TRUE(run(gpu, 120).ok());
  EXPECT_FALSE(run(lavapipe, 120).ok());
}

TEST_F(StoreTest, MistakesInTheCheckFileAreNamedAndNeverOverwritten) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"version": 2, "new": 1})", "version: expected 1"},
           {R"({"tolerence": {}})", "tolerence: unknown field"},
           {R"({"tolerance": {"channel": -1}})", "tolerance.channel: expected a whole number from 0 to 255"},
           {R"({"tolerance": {"failing_share": "1%"}})", "tolerance.failing_share"},
           {R"({"adapters": {"NVIDIA H200": {}}})", "nvidia-h200"},
           {R"({"tolerance": {"channel": 9}, "tolerance": {}})", "tolerance: given twice"},
           {"[]", "expected an object"},
           {"{", "line 1"}}) {
    scratch.write("café 1.check.json", text);
    const CaseResult result = run(lavapipe, 100, Mode::kUpdate);
    EXPECT_EQ(result.outcome, Outcome::kError);
    EXPECT_THAT(result.message, AllOf(HasSubstr("café 1.check.json"), HasSubstr(cause)));
    EXPECT_EQ(scratch.read("café 1.check.json"), text);
  }
}

}  // namespace
}  // namespace offstage::golden
