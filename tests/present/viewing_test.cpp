// What the mouse does to a camera, and what the clock does to an animation. Neither needs a GPU.
#include <gtest/gtest.h>

#include "renderer/present/geometry.h"
#include "renderer/present/orbit.h"
#include "renderer/present/pacing.h"
#include "tests/support/expect.h"
#include "tests/support/models.h"

namespace offstage::test {
namespace {

using present::Orbit;
using std::chrono::milliseconds;

const present::Clock::time_point kStart{std::chrono::hours(1)};

// It stands at (0, 0, 2), where a pixel at the origin is a centimetre.
scene::Camera lens() { return pinhole_camera(200, 100, 200); }
Orbit front() { return present::orbit_of(lens(), {0, 0, 0}); }
glm::dvec3 eye(const Orbit& orbit) { return present::placed(lens(), orbit).world_from_camera[3]; }

TEST(Orbit, TheSceneFollowsADrag) {
  // Half the picture's height is a quarter turn. The scene turns to the right, so the camera goes left.
  EXPECT_TRUE(within(eye(present::moved(front(), {.turn = {50, 0}}, lens(), 1)), {-2, 0, 0}, 1e-9));
  EXPECT_TRUE(within(eye(present::moved(front(), {.turn = {0, 5000}}, lens(), 1)), {0, 2, 0}, 1e-9));

  const Orbit panned = present::moved(front(), {.pan = {30, 10}}, lens(), 1);
  EXPECT_TRUE(within(panned.target, {-0.3, 0.1, 0}, 1e-9));
  EXPECT_TRUE(within(eye(panned), {-0.3, 0.1, 2}, 1e-9));
}

TEST(Orbit, ScrollingZoomsWithinLimits) {
  EXPECT_DOUBLE_EQ(present::moved(front(), {.zoom = 1}, lens(), 1).distance, 1.76);
  EXPECT_NEAR(present::moved(front(), {.zoom = 1e6}, lens(), 1).distance, 1e-5, 1e-8);
  EXPECT_NEAR(present::moved(front(), {.zoom = -1e6}, lens(), 1).distance, 1e5, 100);

  const scene::Camera flat = ortho_camera(100, 100, 4);
  const Orbit nearer = present::moved(present::orbit_of(flat, {0, 0, 0}), {.zoom = 1}, flat, 1);
  EXPECT_DOUBLE_EQ(nearer.distance, 2);
  EXPECT_DOUBLE_EQ(present::placed(flat, nearer).focal.y, 100 / 3.52);
}

TEST(Orbit, SurvivesARoundTripEvenFromStraightAbove) {
  for (const double phi : {0.0, 35.0, 180.0}) {
    const Orbit orbit{.target = {1000, -2, 3}, .theta = -140, .phi = phi, .distance = 7};
    const Orbit again = present::orbit_of(present::placed(lens(), orbit), orbit.target);
    EXPECT_TRUE(within({again.theta, again.phi, again.distance}, {-140, phi, 7}, 1e-9));
  }
}

TEST(Orbit, ADragInARotatedWindowIsTurnedBack) {
  // After a quarter turn clockwise, the picture's top is on the window's right.
  const present::Drag drag = present::unrotated({.x = 5}, present::Rotation::k90);
  EXPECT_EQ(drag.x, 0);
  EXPECT_EQ(drag.y, -5);
}

TEST(Playback, StepsFollowTheClockAndNotTheFrames) {
  present::Playback playback;
  playback.set_clip(8, 10, kStart);
  EXPECT_EQ(playback.step(kStart + milliseconds(99)), 0U);
  EXPECT_EQ(playback.step(kStart + milliseconds(101)), 1U);
  EXPECT_EQ(playback.step(kStart + milliseconds(101)), 1U);
  EXPECT_EQ(playback.step(kStart + milliseconds(1150)), 3U);  // A slow frame skips steps, and the clip loops.
  const auto next = playback.next_change(kStart + milliseconds(250), kStart + milliseconds(900));
  EXPECT_EQ(std::chrono::round<milliseconds>(next - kStart), milliseconds(300));
}

TEST(Playback, APauseHoldsTheStepOnShow) {
  present::Playback playback;
  playback.set_clip(8, 10, kStart);
  playback.pause(5);
  const auto later = kStart + milliseconds(60'000);
  EXPECT_EQ(playback.step(later), 5U);
  EXPECT_EQ(playback.next_change(kStart, later), later);
  playback.resume(later);
  EXPECT_EQ(playback.step(later + milliseconds(150)), 6U);
}

TEST(RateMeter, CountsTheLastSecond) {
  present::RateMeter meter;
  EXPECT_EQ(meter.rate(), 0);
  for (int frame = 0; frame < 10; ++frame) meter.count(kStart + milliseconds(200 * frame));
  for (int frame = 0; frame <= 60; ++frame) meter.count(kStart + milliseconds(2000 + (20 * frame)));
  EXPECT_NEAR(meter.rate(), 50, 1e-9);
  EXPECT_FALSE(meter.idle(kStart + milliseconds(4000)));
  EXPECT_TRUE(meter.idle(kStart + milliseconds(4300)));
}

}  // namespace
}  // namespace offstage::test
