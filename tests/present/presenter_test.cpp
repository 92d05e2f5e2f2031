// The presenter, and checked mode's swap chain rules, against a swap chain double.
#include "renderer/present/presenter.h"

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>

#include <future>
#include <map>
#include <set>

#include "tests/present/eventually.h"
#include "tests/present/swap_chain_double.h"
#include "tests/support/expect.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

using present::Presenter;
using present::Rotation;
using present::Size;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Size kSize{48, 32};
const glm::ivec4 kBlack{0, 0, 0, 255};
const glm::ivec4 kRed{255, 0, 0, 255};
const glm::ivec4 kBlue{0, 0, 255, 255};

// Blue, with a red top left quarter.
frame::Request corner_request() {
  frame::Request request =
      plain_request({object_of(quad(0.75F, 0.5F), unlit({1, 0, 0, 1}), translated({-0.375, 0.25, 0}))},
                    ortho_camera(kSize.width, kSize.height));
  request.look.background = glm::vec3(0, 0, 1);
  return request;
}

class PresenterTest : public testing::Test {
 protected:
  // Returns the end of the frame's own work, which comes before the present queue's.
  static gpu::SyncPoint draw(Presenter& presenter, const frame::Request& request) {
    gpu::SyncPoint end;
    presenter.draw({request.camera.width, request.camera.height}, [&](gpu::Texture& target, gpu::SyncPoint free) {
      return end = renderer().draw(request, target, free);
    });
    return end;
  }

  frame::Result buffer(uint32_t index) const {
    return {{.width = chain.desc.size.width, .height = chain.desc.size.height, .color = chain.read(index)}};
  }

  frame::Result show(Presenter& presenter, const frame::Request& request, Size window = kSize,
                     Rotation rotation = Rotation::k0) const {
    draw(presenter, request);
    presenter.present(window, rotation);
    presenter.finish_one();
    return buffer(chain.presents.back().index);
  }

  gpu::Device& device = renderer().device();
  SwapChainDouble chain{device};
};

TEST_F(PresenterTest, ShowsTheOffscreenPicture) {
  frame::Request request =
      plain_request({object_of(shape(scene::ShapeKind::kSphere), dielectric({0.8, 0.3, 0.1}, 0.3F))},
                    pinhole_camera(kSize.width, kSize.height, 50));
  request.look = {.background = glm::vec3(0.1, 0.2, 0.3)};
  Presenter presenter(device, chain.factory(), kSize);
  const frame::Result shown = show(presenter, request);
  EXPECT_EQ(shown.color, render(request).color);
  EXPECT_NE(color_at(shown, 24, 16), color_at(shown, 0, 0));
}

TEST_F(PresenterTest, AChequerboardShowsThroughWhatIsTransparent) {
  frame::Request request = corner_request();
  request.look.background.reset();
  Presenter presenter(device, chain.factory(), kSize);
  const frame::Result shown = show(presenter, request);
  EXPECT_EQ(color_at(shown, 4, 4), kRed);
  EXPECT_EQ(color_at(shown, 4, 20), glm::ivec4(80, 80, 80, 255));
  EXPECT_EQ(color_at(shown, 20, 20), glm::ivec4(72, 72, 72, 255));
}

TEST_F(PresenterTest, WritesTheBufferThatTheChainNamesAndNoOther) {
  for (const present::SwapEffect effect : {present::SwapEffect::kFlipDiscard, present::SwapEffect::kFlipSequential}) {
    for (const uint32_t buffers : {2U, 4U}) {
      chain.presents.clear();
      chain.fetches = 0;
      Presenter presenter(device, chain.factory(), kSize, {.buffers = buffers, .effect = effect});
      EXPECT_EQ(chain.desc.effect, effect);
      std::map<uint32_t, int> levels;  // What each buffer was last given.
      frame::Request request = corner_request();
      for (int level = 10; level <= 120; level += 10) {
        request.look.background = glm::vec3(level / 255.0);
        show(presenter, request);
        levels[chain.presents.back().index] = level;
        for (const auto& [index, expected] : levels) EXPECT_EQ(color_at(buffer(index), 40, 30).r, expected);
      }
      EXPECT_EQ(levels.size(), buffers);
      EXPECT_EQ(chain.fetches, buffers);
    }
  }
  // No counter could have followed these.
  std::set<uint32_t> strides;
  for (std::size_t i = 1; i < chain.presents.size(); ++i) {
    strides.insert((chain.presents[i].index + 4 - chain.presents[i - 1].index) % 4);
  }
  EXPECT_THAT(strides, ElementsAre(1, 2, 3));
}

TEST_F(PresenterTest, AWarmFrameAllocatesNothing) {
  Presenter presenter(device, chain.factory(), kSize);
  const frame::Request request = corner_request();
  const auto present_some = [&] {
    for (int frame = 0; frame < 6; ++frame) {
      draw(presenter, request);
      presenter.present(kSize);
    }
    return device.allocations();
  };
  const uint64_t warm = present_some();
  EXPECT_EQ(present_some(), warm);
}

TEST_F(PresenterTest, AFenceLimitsFramesInFlightThoughPresentNeverBlocks) {
  const std::vector<std::pair<present::PresentOptions, uint32_t>> limits{
      {{}, 2}, {{.buffers = 2}, 1}, {{.buffers = 5}, 4}, {{.buffers = 5, .frames_in_flight = 2}, 2}};
  for (const auto& [options, limit] : limits) {
    constexpr uint32_t kFrames = 7;
    SwapChainDouble slow(device);
    slow.holds_frames = true;
    Presenter presenter(device, slow.factory(), kSize, options);
    std::future<void> presenting = std::async(std::launch::async, [&] {
      for (uint32_t frame = 0; frame < kFrames; ++frame) {
        draw(presenter, corner_request());
        presenter.present(kSize);
      }
    });
    for (uint32_t finished = 0; finished < 2; ++finished) {
      slow.let_through(finished);
      EXPECT_TRUE(eventually([&] { return slow.present_count >= finished + limit; }));
      std::this_thread::sleep_for(std::chrono::milliseconds(100));  // Time to overrun, were it going to.
      EXPECT_EQ(slow.present_count, finished + limit) << "with " << options.buffers << " buffers";
    }
    slow.let_through(kFrames);
    presenting.get();
    presenter.close();
    EXPECT_EQ(presenter.frames_presented(), kFrames);
    EXPECT_EQ(presenter.peak_frames_in_flight(), limit);
  }
}

TEST_F(PresenterTest, TheOtherQueuesGoOnWhileThePresentQueueIsStalled) {
  chain.holds_frames = true;
  Presenter presenter(device, chain.factory(), kSize);
  draw(presenter, corner_request());
  presenter.present(kSize);
  const gpu::SyncPoint second = draw(presenter, corner_request());
  EXPECT_EQ(second.queue, device.compute_queue().index());
  EXPECT_TRUE(eventually([&] { return device.finished(second); }));
  presenter.poll();
  EXPECT_EQ(presenter.frames_in_flight(), 1U);
  chain.let_through(1);
}

TEST_F(PresenterTest, TearsOnlyWhenAskedAndSupported) {
  for (const bool asked : {false, true}) {
    for (const bool supported : {false, true}) {
      chain.supports_tearing = supported;
      Presenter presenter(device, chain.factory(), kSize, {.tearing = asked});
      show(presenter, corner_request());
      EXPECT_EQ(chain.presents.back().tear, asked && supported);
      EXPECT_EQ(chain.presents.back().sync_interval, asked && supported ? 0U : 1U);
      if (asked && !supported) {
        EXPECT_THAT(presenter.notices(), ElementsAre(HasSubstr("tearing is not supported")));
      } else {
        EXPECT_THAT(presenter.notices(), IsEmpty());
      }
    }
  }
}

TEST_F(PresenterTest, RotatesClockwise) {
  Presenter presenter(device, chain.factory(), kSize);
  struct Case {
    Rotation rotation;
    Size window;
    bool right;  // Where the picture's top left quarter goes.
    bool bottom;
  };
  for (const Case& each : {Case{Rotation::k0, {48, 32}, false, false}, Case{Rotation::k90, {32, 48}, true, false},
                           Case{Rotation::k180, {48, 32}, true, true}, Case{Rotation::k270, {32, 48}, false, true}}) {
    const frame::Result shown = show(presenter, corner_request(), each.window, each.rotation);
    for (uint32_t y = 0; y < shown.height; ++y) {
      for (uint32_t x = 0; x < shown.width; ++x) {
        const bool red = (x >= shown.width / 2) == each.right && (y >= shown.height / 2) == each.bottom;
        ASSERT_EQ(color_at(shown, x, y), red ? kRed : kBlue) << x << ", " << y << " at " << 90 * int(each.rotation);
      }
    }
  }
}

TEST_F(PresenterTest, StretchesBetweenBlackBars) {
  Presenter presenter(device, chain.factory(), kSize);
  // Twice the size, in columns 12 to 107.
  const frame::Result large = show(presenter, corner_request(), {120, 64});
  EXPECT_EQ(color_at(large, 11, 10), kBlack);
  EXPECT_EQ(color_at(large, 12, 10), kRed);
  EXPECT_EQ(color_at(large, 58, 10), kRed);
  EXPECT_EQ(color_at(large, 59, 10), glm::ivec4(191, 0, 64, 255));  // A quarter of the way to the next texel.
  EXPECT_EQ(color_at(large, 107, 10), kBlue);
  EXPECT_EQ(color_at(large, 108, 10), kBlack);

  // Half the size and a quarter turn, in rows 3 to 26.
  const frame::Result reduced = show(presenter, corner_request(), {16, 30}, Rotation::k90);
  EXPECT_EQ(color_at(reduced, 12, 2), kBlack);
  EXPECT_EQ(color_at(reduced, 8, 3), kRed);
  EXPECT_EQ(color_at(reduced, 7, 3), kBlue);
  EXPECT_EQ(color_at(reduced, 12, 14), kRed);
  EXPECT_EQ(color_at(reduced, 12, 15), kBlue);
  EXPECT_EQ(color_at(reduced, 12, 27), kBlack);
}

TEST_F(PresenterTest, OnlyAChangeOfTheWindowResizesTheBuffers) {
  Presenter presenter(device, chain.factory(), kSize);
  draw(presenter, corner_request());
  presenter.resize_target({96, 64});
  presenter.present(kSize);
  presenter.present(kSize);
  EXPECT_EQ(chain.target, (Size{96, 64}));
  EXPECT_EQ(chain.resizes, 0U);

  presenter.present({96, 64});  // With two frames in flight.
  presenter.finish_one();
  EXPECT_EQ(chain.resizes, 1U);
  EXPECT_EQ(chain.fetches, 6U);
  EXPECT_EQ(color_at(buffer(chain.presents.back().index), 95, 63), kBlue);
}

TEST_F(PresenterTest, EachFullscreenChangeResizesTheBuffersEvenAtTheSameSize) {
  Presenter presenter(device, chain.factory(), kSize);
  const auto resizes_after_a_frame = [&] {
    const std::size_t presents = chain.presents.size();
    EXPECT_EQ(color_at(show(presenter, corner_request()), 0, 0), kRed);
    EXPECT_EQ(chain.presents.size(), presents + 1);
    return chain.resizes;
  };
  presenter.set_fullscreen(true);
  EXPECT_EQ(resizes_after_a_frame(), 1U);
  EXPECT_EQ(resizes_after_a_frame(), 1U);
  chain.fullscreen = false;
  EXPECT_EQ(resizes_after_a_frame(), 2U);
  presenter.set_fullscreen(true);
  EXPECT_EQ(resizes_after_a_frame(), 3U);
  chain.leaves_fullscreen_at_present = true;
  EXPECT_EQ(resizes_after_a_frame(), 4U);

  presenter.set_fullscreen(true);
  presenter.close();  // The double fails the test if it is still in fullscreen.
  EXPECT_TRUE(chain.released);
}

TEST_F(PresenterTest, ADrawThatFailsLeavesTheLastPicture) {
  Presenter presenter(device, chain.factory(), kSize, {.buffers = 2});
  const frame::Result good = show(presenter, corner_request());
  frame::Request bad = corner_request();
  bad.camera = ortho_camera(20, 20);
  bad.look.samples = 3;
  EXPECT_TRUE(fails([&] { draw(presenter, bad); }, Reason::kUnsupportedByAdapter, "msaa"));
  presenter.present(kSize);
  presenter.finish_one();
  EXPECT_EQ(buffer(chain.presents.back().index).color, good.color);
}

TEST_F(PresenterTest, RefusesChainsThatCannotExist) {
  const auto refuses = [&](const present::PresentOptions& options, std::string_view words) {
    return fails([&] { const Presenter presenter(device, chain.factory(), kSize, options); }, Reason::kInvalidJob,
                 words);
  };
  EXPECT_TRUE(refuses({.buffers = 1}, "from 2 to 16"));
  EXPECT_TRUE(refuses({.buffers = 17}, "from 2 to 16"));
  EXPECT_TRUE(refuses({.frames_in_flight = 0}, "frames_in_flight is 0"));
  EXPECT_TRUE(refuses({.frames_in_flight = 4}, "frames_in_flight is 4"));
}

// Each test makes one mistake that the presenter does not. The device throws nothing, so that the chain can be
// released.
class SwapChainRules : public testing::Test {
 protected:
  static gpu::DeviceOptions collecting(std::vector<std::string>& violations) {
    gpu::DeviceOptions options = device_options();
    options.on_violation = [&violations](const std::string& violation) { violations.push_back(violation); };
    return options;
  }

  void TearDown() override {
    device.wait(device.present_queue().signal());
    chain.fullscreen = false;
  }

  void clear(const gpu::Texture& buffer, gpu::CommandList& on, bool back_to_present = true) {
    on.begin();
    on.barrier(buffer, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
    on.begin_pass({.colors = {{.texture = &buffer, .access = {plan::Begin::kClear, plan::End::kPreserve}}}});
    on.end_pass();
    if (back_to_present) on.barrier(buffer, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
    device.wait(on.submit());
  }

  void frame(uint32_t sync_interval = 1, bool tear = false) {
    clear(flip.current(), list);
    device.wait(flip.present(sync_interval, tear).done);
  }

  std::vector<std::string> violations;
  gpu::Device device{collecting(violations)};
  SwapChainDouble chain{device};
  present::FlipChain flip{device, chain.factory(), {.size = kSize, .buffers = 2, .frame_latency = 1, .tearing = true}};
  gpu::CommandList list{device, device.present_queue()};
};

TEST_F(SwapChainRules, ACorrectLifeBreaksNone) {
  frame();
  flip.set_fullscreen(true);
  list.retire();
  flip.resize_buffers({20, 20});
  frame();
  flip.set_fullscreen(false);
  list.retire();
  flip.release();
  EXPECT_THAT(violations, IsEmpty());
}

TEST_F(SwapChainRules, OnlyThePresentQueueTouchesABuffer) {
  gpu::CommandList direct(device, device.direct_queue());
  clear(flip.current(), direct);
  EXPECT_THAT(violations, Contains(HasSubstr("is a back buffer of the present queue, but the direct queue uses it")));
}

TEST_F(SwapChainRules, OnlyTheCurrentBufferIsWritten) {
  const gpu::Texture& first = flip.current();
  frame();
  clear(first, list);
  EXPECT_THAT(violations, Contains(HasSubstr("is not the current back buffer")));
}

TEST_F(SwapChainRules, TheIndexIsAskedForEachFrame) {
  frame();
  flip.present(1, false);
  EXPECT_THAT(violations, ElementsAre(HasSubstr("without asking for the current back buffer")));
}

TEST_F(SwapChainRules, ABufferIsPresentedInThePresentState) {
  clear(flip.current(), list, false);
  flip.present(1, false);
  EXPECT_THAT(violations, ElementsAre(HasSubstr("is presented in state RENDER_TARGET")));
}

TEST_F(SwapChainRules, FlipDiscardForgetsWhatWasPresented) {
  frame();
  frame();
  flip.current();
  flip.present(1, false);
  EXPECT_THAT(violations, ElementsAre(HasSubstr("was discarded or never written")));
}

TEST_F(SwapChainRules, FramesInFlightNeedAFence) {
  const gpu::Texture& first = flip.current();
  clear(first, list);
  flip.present(1, false);
  flip.current();
  flip.present(1, false);
  EXPECT_THAT(violations, Contains(HasSubstr("no fence wait to limit the frames in flight")));
}

TEST_F(SwapChainRules, TearingNeedsSupportAndAnIntervalOfZero) {
  frame(0, true);
  chain.supports_tearing = true;
  frame(0, true);
  frame(1, true);
  frame(5);
  EXPECT_THAT(violations, ElementsAre(HasSubstr("does not allow it"), HasSubstr("other than 0"), HasSubstr("0 to 4")));
}

TEST_F(SwapChainRules, AResizeFollowsADrainAndHoldsNoBuffer) {
  clear(flip.current(), list);
  list.retire();
  flip.present(1, false);
  flip.resize_buffers(kSize);
  EXPECT_THAT(violations, ElementsAre(HasSubstr("resized with no wait for a signal after the last Present")));

  violations.clear();
  frame();
  flip.release();
  EXPECT_THAT(violations, ElementsAre(HasSubstr("released while a command list holds")));
}

TEST_F(SwapChainRules, FullscreenNeedsAResizeAndIsLeftBeforeRelease) {
  flip.set_fullscreen(true);
  frame();
  list.retire();
  EXPECT_NONFATAL_FAILURE(flip.release(), "released in fullscreen");
  EXPECT_THAT(violations, ElementsAre(HasSubstr("with no ResizeBuffers"), HasSubstr("released in fullscreen")));
}

}  // namespace
}  // namespace offstage::test
