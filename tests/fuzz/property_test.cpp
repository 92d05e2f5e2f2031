// The fuzzers' targets on a fixed sequence of changes to their seeds. Any fault in them throws, or ends the program.
#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"

namespace offstage::test {
namespace {

void try_changes(const Target& target, int changes_a_seed) {
  int accepted = 0;
  int tried = 0;
  for (const std::string& seed : target.seeds()) {
    for (int i = 0; i < changes_a_seed; ++i, ++tried) {
      SCOPED_TRACE(tried);
      Random random(tried);
      std::string input = target.mutate(seed, random);
      while (random() % 2 == 0) input = target.mutate(input, random);
      ASSERT_NO_THROW(accepted += target.run(input) ? 1 : 0);
    }
  }
  // Otherwise the changes are too wild, or too mild, to show anything.
  EXPECT_GT(accepted, tried / 20);
  EXPECT_LT(accepted, tried - (tried / 20));
}

TEST(Property, AChangedModelIsRefusedOrSound) { try_changes(kModelTarget, 300); }

TEST(Property, AChangedPictureIsRefusedOrSound) { try_changes(kPictureTarget, 300); }

TEST(Property, AChangedAnswerIsRefusedOrSafeToUse) { try_changes(kAnswerTarget, 1500); }

TEST(Property, AChangedJobIsRefusedOrGivesSoundFrames) { try_changes(kJobTarget, 1000); }

TEST(Property, AChangedHttpRequestIsRefusedOrGivesASoundJob) { try_changes(kHttpTarget, 300); }

TEST(Property, EveryJobSeedIsAccepted) {
  for (const Target& target : {kJobTarget, kHttpTarget}) {
    for (const std::string& seed : target.seeds()) EXPECT_TRUE(target.run(seed)) << seed;
  }
}

}  // namespace
}  // namespace offstage::test
