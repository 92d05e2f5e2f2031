// The planner, with no GPU.
#include "renderer/plan/plan.h"

#include <gtest/gtest.h>

#include "renderer/check/trace.h"
#include "tests/plan/summary.h"
#include "tests/support/expect.h"

namespace offstage::plan {
namespace {

using Lines = std::vector<std::string>;
using Waits = std::vector<int>;

constexpr ResourceId kColor = 0, kDepth = 1, kFilm = 2, kShadow = 3, kMask = 4, kGuide = 5, kPicture = 6, kGlow = 7;

class Planner : public testing::Test {
 protected:
  Plan plan() const { return make_plan(resources, passes); }
  Report report() const { return describe(plan(), resources, passes); }
  Lines accesses() const { return test::summary(report()); }

  // Those of each step in turn, with "close" for the ones that end a batch.
  Lines barriers() const {
    Lines lines;
    const auto add = [&](const std::string& when, const std::vector<Barrier>& barriers) {
      for (const Barrier& each : barriers) {
        lines.push_back(when + ": " + resources[each.id].name + " " + check::state_name(each.before) + " > " +
                        check::state_name(each.after));
      }
    };
    for (const Batch& batch : plan().batches) {
      for (const Step& step : batch.steps) add(passes[step.passes.front()].name, step.barriers);
      add("close", batch.closing_barriers);
    }
    return lines;
  }

  // For each batch, the one it waits for, or -1.
  Waits waits() const {
    Waits result;
    for (const Batch& batch : plan().batches) result.push_back(batch.wait_for ? static_cast<int>(*batch.wait_for) : -1);
    return result;
  }

  static Pass draw(const char* name, Load load = Load::kKeep, const std::vector<ResourceId>& reads = {}) {
    return {.name = name, .colors = {{kColor, load}}, .depth = DepthAttachment{kDepth}, .reads = reads};
  }
  static Pass compute(const char* name, const std::vector<ResourceId>& reads, ResourceId result) {
    return {.name = name, .queue = Queue::kCompute, .reads = reads, .writes = {result}};
  }
  static Pass read_back(ResourceId id, Queue queue = Queue::kDirect) {
    return {.name = "readback", .queue = queue, .reads_back = {id}};
  }
  static Pass masked(const char* name, ResourceId color, bool depth, bool stencil) {
    return {.name = name, .colors = {{color}}, .depth = DepthAttachment{kMask, Load::kKeep, depth, stencil}};
  }

  std::vector<Resource> resources{{.name = "color", .bytes = 8000},
                                  {.name = "depth", .kind = Kind::kDepth, .bytes = 400},
                                  {.name = "film", .bytes = 2000, .resolves_from = kColor},
                                  {.name = "shadow", .kind = Kind::kDepth, .bytes = 30},
                                  {.name = "mask", .kind = Kind::kDepthStencil, .bytes = 40, .stencil_bytes = 10},
                                  {.name = "guide", .bytes = 5},
                                  {.name = "picture", .kind = Kind::kStorage},
                                  {.name = "glow", .kind = Kind::kStorage}};
  std::vector<Pass> passes;
};

TEST_F(Planner, AnOpaqueFrameResolvesAndKeepsNothingElse) {
  passes = {draw("opaque"), compute("tone map", {kFilm}, kPicture), read_back(kPicture, Queue::kCompute)};
  EXPECT_EQ(accesses(),
            (Lines{"opaque: color CLEAR/RESOLVE, depth CLEAR/DISCARD", "tone map (compute)", "readback (compute)"}));
  EXPECT_EQ(plan().batches[0].steps[0].colors[0].resolve_to, kFilm);
  EXPECT_EQ(waits(), (Waits{-1, 0}));
  EXPECT_EQ(
      barriers(),
      (Lines{"opaque: film COMMON > RESOLVE_DEST", "close: film RESOLVE_DEST > COMMON",
             "tone map: film COMMON > NON_PIXEL_SHADER_RESOURCE", "readback: picture UNORDERED_ACCESS > COPY_SOURCE",
             "close: film NON_PIXEL_SHADER_RESOURCE > COMMON", "close: picture COPY_SOURCE > UNORDERED_ACCESS"}));
  EXPECT_EQ(plan().used, (std::vector{true, true, true, false, false, false, true, false}));
  EXPECT_EQ(plan().shared, (std::vector{false, false, true, false, false, false, false, false}));
}

TEST_F(Planner, APassThatWritesEveryPixelBeginsWithDiscard) {
  passes = {draw("sky", Load::kOverwrite), read_back(kFilm)};
  EXPECT_EQ(accesses(), (Lines{"sky: color DISCARD/RESOLVE, depth CLEAR/DISCARD", "readback"}));
}

TEST_F(Planner, TransmissionKeepsTheSamplesAndDepthForOnePassMore) {
  passes = {draw("opaque"),
            draw("glass", Load::kKeep, {kFilm}),
            {.name = "film", .colors = {{kGuide}}, .reads = {kColor}},
            read_back(kGuide)};
  EXPECT_EQ(accesses(), (Lines{"opaque: color CLEAR/RESOLVE+PRESERVE, depth CLEAR/PRESERVE",
                               "glass: color PRESERVE/PRESERVE, depth PRESERVE/DISCARD", "film: guide CLEAR/PRESERVE",
                               "readback"}));
  EXPECT_EQ(report().loaded_bytes, 8000U + 400);
  EXPECT_EQ(report().stored_bytes, (8000U + 2000 + 400) + 8000 + 5);
}

TEST_F(Planner, PassesOnTheSameAttachmentsMerge) {
  passes = {draw("opaque", Load::kOverwrite), draw("sky"), draw("blended"), read_back(kFilm)};
  EXPECT_EQ(accesses(), (Lines{"opaque+sky+blended: color DISCARD/RESOLVE, depth CLEAR/DISCARD", "readback"}));
  EXPECT_EQ(report().loaded_bytes, 0U);
  EXPECT_EQ(report().stored_bytes, 2000U);
  EXPECT_EQ(report().preserve_all_bytes, (3U * 2 * (8000 + 400)) + 2000);
}

TEST_F(Planner, AMergedPassHasItsInputsReadyBeforeTheFirst) {
  passes = {{.name = "shadows", .depth = DepthAttachment{kShadow}},
            draw("opaque"),
            draw("ground", Load::kKeep, {kShadow}),
            read_back(kFilm)};
  EXPECT_EQ(accesses(), (Lines{"shadows: shadow CLEAR/PRESERVE",
                               "opaque+ground: color CLEAR/RESOLVE, depth CLEAR/DISCARD", "readback"}));
  EXPECT_EQ(barriers().at(1), "opaque: shadow DEPTH_WRITE > PIXEL_SHADER_RESOURCE");
}

TEST_F(Planner, AClearEndsAMergeAndWhatItClearsIsNotStored) {
  passes = {draw("first"), draw("second", Load::kClear), read_back(kFilm)};
  EXPECT_EQ(accesses(), (Lines{"first: color CLEAR/DISCARD, depth CLEAR/PRESERVE",
                               "second: color CLEAR/RESOLVE, depth PRESERVE/DISCARD", "readback"}));
}

TEST_F(Planner, APassThatReadsTheResolvedPictureIsNotMergedWithOneThatResolvesAgain) {
  passes = {draw("opaque"), draw("glass", Load::kKeep, {kFilm}), draw("blended"), read_back(kFilm)};
  EXPECT_EQ(accesses(), (Lines{"opaque: color CLEAR/RESOLVE+PRESERVE, depth CLEAR/PRESERVE",
                               "glass: color PRESERVE/PRESERVE, depth PRESERVE/PRESERVE",
                               "blended: color PRESERVE/RESOLVE, depth PRESERVE/DISCARD", "readback"}));
  passes.erase(passes.begin() + 2);
  EXPECT_TRUE(test::fails([&] { plan(); }, Reason::kInternal, R"("glass" reads "film", which it also resolves to)"));
}

TEST_F(Planner, EachStretchOfASplitPassReadsTheSameResolvedPicture) {
  passes = {draw("opaque"), draw("glass", Load::kKeep, {kFilm}), draw("glass", Load::kKeep, {kFilm}), draw("blended"),
            read_back(kFilm)};
  passes[2].continues = true;
  EXPECT_EQ(accesses(), (Lines{"opaque: color CLEAR/RESOLVE+PRESERVE, depth CLEAR/PRESERVE",
                               "glass: color PRESERVE/PRESERVE, depth PRESERVE/PRESERVE",
                               "blended: color PRESERVE/RESOLVE, depth PRESERVE/DISCARD", "readback"}));
}

TEST_F(Planner, PassesThatNobodyReadsDropOut) {
  passes = {{.name = "shadows", .depth = DepthAttachment{kShadow}},
            {.name = "overwritten", .colors = {{kGuide}}, .reads = {kShadow}},
            {.name = "guide", .colors = {{kGuide, Load::kOverwrite}}},
            compute("bloom", {kGuide}, kGlow),
            read_back(kGuide),
            draw("late")};
  EXPECT_EQ(accesses(), (Lines{"guide: guide DISCARD/PRESERVE", "readback"}));
  EXPECT_EQ(plan().used, (std::vector{false, false, false, false, false, true, false, false}));

  passes.erase(passes.begin() + 4);
  EXPECT_TRUE(plan().batches.empty());
}

TEST_F(Planner, AnExportedResourceIsWantedAndLeftInCommon) {
  resources[kPicture].exported = true;
  passes = {compute("tone map", {}, kPicture)};
  EXPECT_EQ(barriers(),
            (Lines{"tone map: picture COMMON > UNORDERED_ACCESS", "close: picture UNORDERED_ACCESS > COMMON"}));
}

TEST_F(Planner, APlaneThatAPassLeavesAloneHasNoAccess) {
  passes = {masked("depth only", kGuide, true, false), read_back(kGuide)};
  const AttachmentReport stencil = report().passes.at(0).attachments.at(2);
  EXPECT_EQ(stencil.name + " " + stencil.begin + "/" + stencil.end, "mask stencil NO_ACCESS/NO_ACCESS");

  passes[0] = masked("stencil only", kGuide, false, true);
  EXPECT_EQ(accesses().at(0),
            "stencil only: guide CLEAR/PRESERVE, mask NO_ACCESS/NO_ACCESS, mask stencil CLEAR/DISCARD");
}

// Windows refuses a command list that leaves a plane as NO_ACCESS after using it.
TEST_F(Planner, AnIdlePlaneThatTheListHasUsedIsPreservedOrDiscarded) {
  passes = {masked("mark", kGuide, true, true), masked("between", kGuide, true, false),
            masked("test", kGuide, false, true), read_back(kGuide)};
  EXPECT_EQ(accesses(),
            (Lines{"mark: guide CLEAR/PRESERVE, mask CLEAR/PRESERVE, mask stencil CLEAR/PRESERVE",
                   "between: guide PRESERVE/PRESERVE, mask PRESERVE/DISCARD, mask stencil PRESERVE/PRESERVE",
                   "test: guide PRESERVE/PRESERVE, mask DISCARD/DISCARD, mask stencil PRESERVE/DISCARD", "readback"}));
}

TEST_F(Planner, EachChangeOfQueueWaitsForTheBatchThatItDependsOn) {
  passes = {{.name = "geometry", .colors = {{kGuide}}},
            compute("occlusion", {kGuide}, kGlow),
            draw("opaque", Load::kKeep, {kGlow}),
            compute("tone map", {kFilm}, kPicture),
            read_back(kPicture, Queue::kCompute)};
  EXPECT_EQ(waits(), (Waits{-1, 0, 1, 2}));

  passes[2].reads.clear();
  passes[3].reads.push_back(kGlow);
  EXPECT_EQ(waits(), (Waits{-1, 0, -1, 2}));
}

TEST_F(Planner, DrawingOverWhatTheOtherQueueReadsWaitsForIt) {
  passes = {{.name = "first", .colors = {{kGuide}}},
            compute("reader", {kGuide}, kPicture),
            read_back(kPicture, Queue::kCompute),
            {.name = "second", .colors = {{kGuide, Load::kClear}}},
            read_back(kGuide)};
  EXPECT_EQ(waits(), (Waits{-1, 0, 1}));
}

TEST_F(Planner, AQueueDoesNotWaitTwiceForOneBatch) {
  passes = {{.name = "guide", .colors = {{kGuide}}},
            draw("opaque"),
            compute("bloom", {kGuide}, kGlow),
            {.name = "shadows", .depth = DepthAttachment{kShadow}},
            read_back(kShadow),
            compute("tone map", {kFilm, kGlow}, kPicture),
            read_back(kPicture, Queue::kCompute)};
  EXPECT_EQ(waits(), (Waits{-1, 0, -1, -1}));
}

TEST_F(Planner, TwoUnorderedWritesInARowHaveABarrierBetween) {
  passes = {{.name = "both", .queue = Queue::kCompute, .writes = {kPicture, kGlow}},
            compute("again", {kGlow}, kPicture),
            read_back(kPicture, Queue::kCompute)};
  EXPECT_EQ(barriers().at(0), "again: picture UNORDERED_ACCESS > UNORDERED_ACCESS");
}

TEST_F(Planner, ReadingWhatIsNotThereIsAnError) {
  passes = {draw("opaque", Load::kKeep, {kShadow}), read_back(kFilm)};
  EXPECT_TRUE(
      test::fails([&] { plan(); }, Reason::kInternal, R"("opaque" reads "shadow", which no earlier pass writes)"));
  passes = {draw("opaque"), draw("feedback", Load::kKeep, {kColor}), read_back(kFilm)};
  EXPECT_TRUE(test::fails([&] { plan(); }, Reason::kInternal, R"("feedback" reads "color", which it also draws to)"));
}

}  // namespace
}  // namespace offstage::plan
