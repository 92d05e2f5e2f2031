// The viewer in real windows, on the system's own swap chain and in checked mode.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <deque>
#include <future>

#include "renderer/present/viewer.h"
#include "tests/present/desktop.h"
#include "tests/present/eventually.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

using present::Clock;
using present::Size;
using present::Viewer;

constexpr Size kSize{160, 96};  // Windows makes no window with a title bar much narrower.

frame::Request box_request(Size size, double degrees = 0) {
  static const scene::Object box = object_of(shape(scene::ShapeKind::kBox), lambert({0.8, 0.4, 0.1}));
  scene::Object turned = box;
  turned.world_from_object = rotated({0, 1, 0}, degrees);
  return plain_request({turned}, pinhole_camera(size.width, size.height, size.height));
}

std::shared_ptr<present::Clip> box_clip(uint32_t steps = 1, double steps_per_second = 30) {
  const auto moment = [](Size size, uint32_t step) { return present::Moment{.request = box_request(size, step)}; };
  return std::make_shared<present::Clip>(
      present::Clip{.moment = moment, .steps = steps, .steps_per_second = steps_per_second});
}

template <typename Condition>
bool run_until(Viewer& viewer, const Condition& condition) {
  const Clock::time_point deadline = Clock::now() + kPatience;
  while (!condition() && Clock::now() < deadline) {
    viewer.wait();
    const Viewer::Events events = viewer.update();
    if (events.problem) throw Error(*events.problem);
  }
  return condition();
}

bool shows(Viewer& viewer, Size size) {
  return run_until(viewer, [&] { return viewer.status().window == size && !viewer.status().fullscreen; });
}

void run_for(Viewer& viewer, std::chrono::milliseconds time) {
  run_until(viewer, [end = Clock::now() + time] { return Clock::now() > end; });
}

class WindowTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!device_options().d3d12_library.empty()) GTEST_SKIP() << "another runtime's device cannot present";
    use_test_desktop();
  }
};

TEST_F(WindowTest, ResizesAndFullscreenChangesDoNotGrowMemory) {
  Viewer viewer(renderer(), {.title = "resizes", .size = kSize});
  viewer.play(box_clip());
  ASSERT_TRUE(shows(viewer, kSize));

  // No size comes twice, so anything that is kept for each would pile up.
  uint32_t resizes = 0;
  const auto churn = [&](uint32_t count) {
    for (const uint32_t end = resizes + count; resizes < end; ++resizes) {
      const uint32_t shuffled = resizes * 77 % 240;
      const Size size{kSize.width + 1 + (shuffled % 20), kSize.height + (shuffled / 20)};
      viewer.resize(size);
      ASSERT_TRUE(shows(viewer, size)) << "at resize " << resizes;
      ASSERT_EQ(viewer.status().shown.moment.request.camera.width, size.width);
      if (resizes % 20 != 0) continue;
      viewer.set_fullscreen(true);
      ASSERT_TRUE(run_until(viewer, [&] { return viewer.status().fullscreen && viewer.status().window != size; }));
      viewer.set_fullscreen(false);
      ASSERT_TRUE(shows(viewer, size)) << fmt::format("after fullscreen at resize {}, it is {}x{}", resizes,
                                                      viewer.window().size().width, viewer.window().size().height);
    }
  };
  ASSERT_NO_FATAL_FAILURE(churn(40));
  const int64_t before = memory_bytes();
  ASSERT_NO_FATAL_FAILURE(churn(200));
  const int64_t growth = memory_bytes() - before;
  // Losing just one buffer at each resize would be 13 MiB. A sanitizer holds on to what is freed.
  if (std::getenv("ASAN_OPTIONS") == nullptr && std::getenv("TSAN_OPTIONS") == nullptr) {
    EXPECT_LT(growth, 4 << 20);
  }
  fmt::print("Memory went from {} KiB to {} KiB\n", before >> 10, (before + growth) >> 10);

  viewer.set_fullscreen(true);  // Checked mode throws if it is released like this.
}

TEST_F(WindowTest, EveryKindOfChainPresentsWithinItsLimit) {
  const std::vector<std::pair<present::PresentOptions, uint32_t>> limits{
      {{}, 2},
      {{.buffers = 2, .effect = present::SwapEffect::kFlipSequential}, 1},
      {{.buffers = 16, .frames_in_flight = 3}, 3},
      {{.tearing = true}, 2}};
  for (const auto& [options, limit] : limits) {
    Viewer viewer(renderer(), {.size = kSize, .present = options});
    viewer.play(box_clip(360, 10'000));
    ASSERT_TRUE(run_until(viewer, [&] { return viewer.status().frames_presented >= 20; }));
    EXPECT_THAT(viewer.status().peak_frames_in_flight, testing::AllOf(testing::Ge(1U), testing::Le(limit)));
    EXPECT_EQ(viewer.notices().size(), options.tearing && !viewer.tearing() ? 1U : 0U);
    EXPECT_TRUE(options.tearing || !viewer.tearing());
  }
}

TEST_F(WindowTest, DrawsOnlyWhenSomethingChanges) {
  Viewer viewer(renderer(), {.size = kSize});
  const uint64_t before = renderer().counters().frames;
  viewer.play(box_clip());
  ASSERT_TRUE(shows(viewer, kSize));
  run_for(viewer, std::chrono::milliseconds(400));
  EXPECT_EQ(renderer().counters().frames, before + 1);

  viewer.play(box_clip(100'000, 50));
  ASSERT_TRUE(run_until(viewer, [&] { return viewer.status().shown.step >= 5; }));
  viewer.set_paused(true);
  const uint32_t step = viewer.shown().step;
  const uint64_t paused = renderer().counters().frames;
  EXPECT_LE(paused, before + 2 + step);  // No step was drawn twice.
  run_for(viewer, std::chrono::milliseconds(400));
  EXPECT_EQ(renderer().counters().frames, paused);
  EXPECT_EQ(viewer.status().shown.step, step);
  EXPECT_TRUE(viewer.status().paused);
}

TEST_F(WindowTest, AClipThatCannotBeDrawnGivesWayToTheLast) {
  Viewer viewer(renderer(), {.size = kSize});
  const auto good = box_clip();
  viewer.play(good);
  ASSERT_TRUE(shows(viewer, kSize));

  const auto bad = box_clip();
  bad->moment = [](Size, uint32_t) -> present::Moment { throw Error(Reason::kInvalidJob, "no camera"); };
  viewer.play(bad);
  viewer.wait();
  const Viewer::Events events = viewer.update();
  ASSERT_TRUE(events.problem);
  EXPECT_STREQ(events.problem->what(), "no camera");
  viewer.resize({200, 100});
  ASSERT_TRUE(shows(viewer, {200, 100}));
  EXPECT_EQ(viewer.status().shown.clip, good);
}

// None of the three ever rests, and none stops until each has got well along.
TEST_F(WindowTest, TwoWindowsAndABatchAllGetOn) {
  constexpr uint64_t kEnough = 30;
  const frame::Request request = box_request({64, 64}, 30);
  const frame::Result alone = render(request);

  std::array<std::atomic<uint64_t>, 3> frames{};
  const auto enough = [&] { return frames[0] >= kEnough && frames[1] >= kEnough && frames[2] >= kEnough; };
  const auto window = [&](std::atomic<uint64_t>& count) {
    Viewer viewer(renderer(), {.size = kSize});
    viewer.play(box_clip(360, 10'000));
    return run_until(viewer, [&] {
      count = viewer.status().frames_presented;
      return enough();
    });
  };
  std::future<bool> first = std::async(std::launch::async, window, std::ref(frames[0]));
  std::future<bool> second = std::async(std::launch::async, window, std::ref(frames[1]));

  std::deque<std::future<frame::Result>> batch;
  for (const Clock::time_point deadline = Clock::now() + kPatience; !enough() && Clock::now() < deadline;) {
    while (batch.size() < 8) batch.push_back(renderer().render(request));
    ASSERT_EQ(batch.front().get().color, alone.color);
    batch.pop_front();
    if (frames[0] > 0 && frames[1] > 0) ++frames[2];  // Only those beside both windows count.
  }
  EXPECT_TRUE(first.get());
  EXPECT_TRUE(second.get());
}

}  // namespace
}  // namespace offstage::test
