// The plans of real frames, and what checked mode says when one of them is spoilt.
#include <atomic>
#include <thread>
#include <utility>

#include "common/memory_gate.h"
#include "renderer/gpu/runtime/hresult.h"
#include "tests/gpu/fixture.h"
#include "tests/plan/summary.h"
#include "tests/support/expect.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

using plan::Begin;
using plan::End;
using testing::Contains;
using testing::HasSubstr;
using Lines = std::vector<std::string>;
using Change = std::function<void(plan::Plan&)>;

constexpr uint32_t kSize = 16;
constexpr uint64_t kPixels = kSize * kSize;

frame::Request request_for(const std::vector<scene::Object>& objects, const std::vector<scene::Light>& lights = {}) {
  frame::Request request = plain_request(objects, pinhole_camera(kSize, kSize, 24), lights);
  request.look.samples = 4;
  return request;
}

scene::Object ball() { return object_of(shape(scene::ShapeKind::kSphere), lambert({0.2F, 0.4F, 0.8F})); }

// The ball pokes through the pane, so the picture depends on the opaque pass's depth as well as on its colour.
scene::Object pane() {
  scene::Material glass = dielectric({1, 0.5F, 0.25F}, 0.2F);
  glass.transmission = 1;
  return object_of(quad(0.9F, 0.9F), glass, translated({0, 0, 0.3}));
}

frame::Request opaque_frame() { return request_for({ball()}); }
frame::Request glass_frame() { return request_for({ball(), pane()}); }

// Shadows, ambient occlusion, glass, bloom and every output.
frame::Request full_frame() {
  frame::Request request = request_for({ball(), pane()}, {scene::Light{}});
  request.look.ambient_occlusion = true;
  request.look.bloom = 0.1F;
  request.outputs = {.linear_color = true, .depth = true, .normal = true, .id = true};
  return request;
}

std::vector<plan::Access*> accesses_of(plan::Plan& plan) {
  std::vector<plan::Access*> all;
  for (plan::Batch& batch : plan.batches) {
    for (plan::Step& step : batch.steps) {
      for (plan::Access& color : step.colors) all.push_back(&color);
      if (step.depth) all.push_back(&*step.depth);
    }
  }
  return all;
}

// Holds the direct queue still for as long as it lives.
class Gate {
 public:
  explicit Gate(gpu::Device& device) : device_(device) {
    gpu::check_result(device.native()->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence_)), "CreateFence");
    gpu::check_result(device.direct_queue().native()->Wait(fence_.Get(), 1), "Wait");
  }
  ~Gate() {
    fence_->Signal(1);
    device_.wait(device_.direct_queue().signal());  // The fence has to outlive the wait for it.
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

 private:
  gpu::Device& device_;
  ComPtr<ID3D12Fence> fence_;
};

class Frames : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    gpu::DeviceOptions device = options_reporting_to(violations);
    device.shading = gpu::Shading::kForward;  // As on a tile-based GPU, for which the accesses matter.
    shared.emplace(frame::RendererOptions{.device = device, .on_plan = [](plan::Plan& plan) {
                                            last_plan = plan;
                                            if (next_change) std::exchange(next_change, nullptr)(plan);
                                          }});
  }
  static void TearDownTestSuite() { shared.reset(); }
  void TearDown() override { violations = nullptr; }

  static frame::Result draw(const frame::Request& request, Change change = nullptr) {
    next_change = std::move(change);
    return shared->render(request).get();
  }

  static plan::Plan plan_of(const frame::Request& request) {
    draw(request);
    return last_plan;
  }

  static testing::AssertionResult caught(const frame::Request& request, const Change& change, std::string_view words) {
    return fails([&] { draw(request, change); }, Reason::kRuleViolation, words);
  }

  static inline std::optional<frame::Renderer> shared;
  static inline std::vector<std::string>* violations = nullptr;
  static inline Change next_change;
  static inline plan::Plan last_plan;
};

TEST_F(Frames, AnOpaqueOneResolvesAndStoresNeitherDepthNorSamples) {
  const frame::Result result = draw(opaque_frame());
  const plan::Report& report = result.statistics.plan;
  EXPECT_EQ(summary(report),
            (Lines{"opaque: color CLEAR/RESOLVE, depth CLEAR/DISCARD", "tone map (compute)", "readback (compute)"}));
  EXPECT_EQ(report.loaded_bytes, 0U);
  EXPECT_EQ(report.stored_bytes, kPixels * 8);
  EXPECT_EQ(report.preserve_all_bytes, (2 * kPixels * 4 * (8 + 4)) + (kPixels * 8));
  EXPECT_EQ(color_at(result, 8, 8).a, 255);
  EXPECT_EQ(color_at(result, 0, 0).a, 0);
}

TEST_F(Frames, ASkyboxTakesThePlaceOfTheClear) {
  frame::Request request = opaque_frame();
  request.lighting.skybox = true;
  const frame::Result result = draw(request);
  EXPECT_EQ(summary(result.statistics.plan).at(0), "opaque+sky: color DISCARD/RESOLVE, depth CLEAR/DISCARD");
  EXPECT_EQ(color_at(result, 0, 0), glm::ivec4(255));
}

TEST_F(Frames, GlassKeepsTheSamplesAndReloadsOnlyDepth) {
  const plan::Report report = draw(glass_frame()).statistics.plan;
  EXPECT_THAT(summary(report),
              testing::IsSupersetOf({"opaque: color CLEAR/PRESERVE, depth CLEAR/PRESERVE",
                                     "layer coverage: layer coverage CLEAR/PRESERVE, depth PRESERVE/PRESERVE"}));
  EXPECT_EQ(report.loaded_bytes, kPixels * 4 * 4);
}

TEST_F(Frames, DepthAndIdsAloneNeedNoColorPassAndNoComputeQueue) {
  frame::Request request = glass_frame();
  request.outputs = {.color = false, .depth = true, .id = true};
  EXPECT_EQ(summary(draw(request).statistics.plan),
            (Lines{"geometry: depth output CLEAR/PRESERVE, id output CLEAR/PRESERVE, geometry depth CLEAR/DISCARD",
                   "readback"}));
}

// So the plan stores nothing that it does not need.
TEST_F(Frames, EachStoreTurnedIntoADiscardIsCaught) {
  const frame::Request request = full_frame();
  plan::Plan original = plan_of(request);
  const std::vector<plan::Access*> accesses = accesses_of(original);
  int tried = 0;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i]->end != End::kPreserve && !accesses[i]->preserve_source) continue;
    ++tried;
    const auto discard = [&](plan::Plan& plan) {
      plan::Access& access = *accesses_of(plan)[i];
      access.preserve_source = false;
      if (access.end == End::kPreserve) access.end = End::kDiscard;
    };
    EXPECT_TRUE(caught(request, discard, "is read, but was discarded")) << "access " << i;
  }
  EXPECT_GE(tried, 7);
}

// No rule says that a pass must cover what it discards. The poison shows that it did not.
TEST_F(Frames, EachLoadOrClearTurnedIntoADiscardSpoilsThePicture) {
  const frame::Request request = glass_frame();
  const frame::Result right = draw(request);
  plan::Plan original = last_plan;
  const std::vector<plan::Access*> accesses = accesses_of(original);
  int tried = 0;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i]->begin == Begin::kDiscard) continue;
    ++tried;
    const auto discard = [&](plan::Plan& plan) { accesses_of(plan)[i]->begin = Begin::kDiscard; };
    EXPECT_GT(largest_difference(draw(request, discard), right), 15) << "access " << i;
  }
  EXPECT_EQ(tried, 4);
}

TEST_F(Frames, AWrongDiscardThatIsLetThroughSpoilsThePicture) {
  const frame::Request request = glass_frame();
  const frame::Result right = draw(request);
  Lines said;
  violations = &said;
  const frame::Result wrong = draw(request, [](plan::Plan& plan) { accesses_of(plan)[0]->end = End::kDiscard; });
  EXPECT_THAT(said, Contains(HasSubstr("\"color\" is read, but was discarded")));
  EXPECT_GT(largest_difference(wrong, right), 30);
}

// Direct3D 12 promotes a shared texture or a buffer from COMMON to any state without a barrier, so those are left out.
TEST_F(Frames, EachBarrierRemovedInTurnIsCaught) {
  const frame::Request request = full_frame();
  const plan::Plan original = plan_of(request);
  int tried = 0;
  for (std::size_t batch = 0; batch < original.batches.size(); ++batch) {
    for (std::size_t step = 0; step < original.batches[batch].steps.size(); ++step) {
      const std::vector<plan::Barrier>& barriers = original.batches[batch].steps[step].barriers;
      for (std::size_t i = 0; i < barriers.size(); ++i) {
        if (original.shared[barriers[i].id] || barriers[i].before == D3D12_RESOURCE_STATE_COMMON) continue;
        ++tried;
        const auto remove = [&](plan::Plan& plan) {
          std::vector<plan::Barrier>& list = plan.batches[batch].steps[step].barriers;
          list.erase(list.begin() + static_cast<std::ptrdiff_t>(i));
        };
        EXPECT_TRUE(caught(request, remove, "barrier")) << "batch " << batch << ", step " << step << ", barrier " << i;
      }
    }
  }
  EXPECT_GE(tried, 15);
}

TEST_F(Frames, AStateLeftWrongIsCaughtInTheNextFrame) {
  const frame::Request request = opaque_frame();
  draw(request, [](plan::Plan& plan) { plan.batches.back().closing_barriers.clear(); });
  EXPECT_TRUE(caught(request, nullptr, "\"picture\" is used as UNORDERED_ACCESS while in state COPY_SOURCE"));
}

TEST_F(Frames, EachWaitRemovedInTurnIsCaughtAndTheNextFrameIsRight) {
  frame::Request occluded = opaque_frame();
  occluded.look.ambient_occlusion = true;
  for (const auto& [request, waits] : {std::pair(opaque_frame(), 1), {occluded, 2}, {full_frame(), 2}}) {
    const frame::Result right = draw(request);
    const plan::Plan original = last_plan;
    int tried = 0;
    for (std::size_t i = 0; i < original.batches.size(); ++i) {
      if (!original.batches[i].wait_for) continue;
      ++tried;
      const bool direct = original.batches[i].queue == plan::Queue::kDirect;
      EXPECT_TRUE(caught(
          request, [&](plan::Plan& plan) { plan.batches[i].wait_for.reset(); },
          direct ? "on the direct queue with no Wait" : "on the compute queue with no Wait"))
          << "batch " << i;
      EXPECT_EQ(draw(request).color, right.color);
    }
    EXPECT_EQ(tried, waits);
  }
}

// The two waits that are not in the plan: the present queue's for the picture, and the next frame's for that queue.
TEST_F(Frames, EachWaitAroundAWindowsPictureRemovedInTurnIsCaught) {
  gpu::Device& device = shared->device();
  const frame::Request request = opaque_frame();
  const std::vector<uint8_t> expected = draw(request).color;
  gpu::Texture picture(device, "window",
                       {.width = kSize, .height = kSize, .usage = gpu::Usage::kStorage, .shared = true},
                       D3D12_RESOURCE_STATE_COMMON);
  gpu::Readback readback;
  gpu::CommandList list(device, device.present_queue());
  const auto show = [&] {
    list.begin();
    readback.record(list, picture);
    return list.submit();
  };

  {
    // Once the renderer's own thread has seen the frame finish, all that follows is in order with no Wait.
    const Gate gate(device);
    const gpu::SyncPoint drawn = shared->draw(request, picture, {});
    EXPECT_TRUE(
        fails(show, Reason::kRuleViolation, "on the present queue with no Wait for its use on the compute queue"));
    device.present_queue().wait(drawn);
  }
  const gpu::SyncPoint shown = show();
  EXPECT_TRUE(fails([&] { shared->draw(request, picture, {}); }, Reason::kRuleViolation,
                    "on the compute queue with no Wait for its use on the present queue"));

  device.present_queue().wait(shared->draw(request, picture, shown));
  device.wait(show());
  EXPECT_EQ(readback.read<uint8_t>(), expected);
}

TEST_F(Frames, AWarmOneAllocatesNothingAndBuildsNoPipeline) {
  frame::Request high = opaque_frame();
  high.look.quality = frame::Quality::kHigh;
  for (frame::Request request : {opaque_frame(), full_frame(), high}) {
    request.camera.width += 5;  // A size that no other test has warmed.
    EXPECT_GT(draw(request).statistics.gpu_allocations, 0U);
    for (uint32_t i = 1; i < frame::RendererOptions().frames_in_flight; ++i) draw(request);

    const uint64_t allocations = shared->device().allocations();
    const uint64_t uploads = shared->counters().uploads;
    std::vector<std::future<frame::Result>> in_flight;
    for (int i = 0; i < 6; ++i) {
      request.camera.world_from_camera = translated({0.01 * i, 0, 2});
      in_flight.push_back(shared->render(request));
    }
    for (std::future<frame::Result>& each : in_flight) {
      const frame::Statistics statistics = each.get().statistics;
      EXPECT_EQ(statistics.gpu_allocations, 0U);
      EXPECT_EQ(statistics.pipelines_built, 0U);
    }
    EXPECT_EQ(shared->device().allocations(), allocations);
    EXPECT_EQ(shared->counters().uploads, uploads);
  }
}

TEST_F(Frames, LargeOnesAreTakenInARowUpToOneThatFails) {
  std::vector requests(5, plain_request({ball()}, pinhole_camera(400, 300, 300)));
  std::vector<const frame::Request*> all;
  for (frame::Request& request : requests) {
    request.look.exposure = -static_cast<float>(all.size());
    all.push_back(&request);
  }
  requests[3].look.samples = 3;
  for (const std::size_t likely : {1, 2, 5}) {
    auto results = shared->render_some(all, {.pace = passes::Pace{}, .likely_taken = likely});
    ASSERT_EQ(results.size(), 3U);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const frame::Result result = results[i].get();
      EXPECT_EQ(result.statistics.together, 1U);
      EXPECT_TRUE(result.color == draw(requests[i]).color) << i;
    }
  }
  EXPECT_THROW(shared->render_some(std::span(all).subspan(3), {.likely_taken = 2}), Error);
  EXPECT_EQ(shared->render_some(all, {.pace = passes::Pace{.pixel_seconds = 1e-5}, .likely_taken = 3}).size(), 1U);
}

TEST(Rows, AreCutToOneFrameWhereMemoryHoldsNoMore) {
  std::atomic<uint64_t> allowed = UINT64_MAX / 2;
  MemoryGate gate([&] { return MemoryState{.allowed = allowed, .available = allowed}; }, [] {});
  frame::Renderer renderer({.device = device_options(), .residency = {.memory = &gate}});
  if (!renderer.info().adapter().software) GTEST_SKIP() << "a GPU's targets take no main memory";
  frame::Request request = plain_request({ball()}, pinhole_camera(640, 480, 300));
  request.look.samples = 1;
  const std::vector<const frame::Request*> all(4, &request);
  const auto taken = [&] {
    auto results = renderer.render_some(all, {.pace = passes::Pace{}});
    for (auto& result : results) result.get();
    return results.size();
  };
  EXPECT_EQ(taken(), 4U);
  allowed = (96 + 32) << 20;  // The gate's headroom, and one frame's targets and outputs.
  std::this_thread::sleep_for(std::chrono::milliseconds(150));  // Until it measures again.
  EXPECT_EQ(taken(), 1U);
}

TEST_F(Frames, ThoseInFlightTogetherEachGetTheirOwnPixels) {
  std::vector<frame::Request> requests(frame::RendererOptions().frames_in_flight, full_frame());
  std::vector<std::vector<uint8_t>> alone;
  for (frame::Request& request : requests) {
    request.look.exposure = -static_cast<float>(alone.size());
    alone.push_back(draw(request).color);
  }
  ASSERT_NE(alone.at(0), alone.at(1));

  std::optional<Gate> gate(shared->device());
  std::vector<std::future<frame::Result>> in_flight;
  in_flight.reserve(requests.size());
  for (const frame::Request& request : requests) in_flight.push_back(shared->render(request));
  EXPECT_EQ(in_flight[0].wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  gate.reset();
  for (std::size_t i = 0; i < requests.size(); ++i) EXPECT_EQ(in_flight[i].get().color, alone[i]) << i;
}

}  // namespace
}  // namespace offstage::test
