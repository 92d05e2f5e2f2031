// Checked mode's rules for states, queues and swap chains, with no GPU. Each test breaks a rule, then keeps it.
#include "renderer/check/checker.h"

#include <gmock/gmock.h>

#include <utility>

#include "tests/support/expect.h"

namespace offstage::check {
namespace {

using testing::HasSubstr;
using Kind = Event::Kind;
using Handle = std::shared_ptr<Resource>;

constexpr uint32_t kDirect = 0, kCompute = 1, kPresent = 2;
constexpr auto kCommon = D3D12_RESOURCE_STATE_COMMON;
constexpr auto kTarget = D3D12_RESOURCE_STATE_RENDER_TARGET;
constexpr auto kUnordered = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
constexpr auto kPixel = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
constexpr auto kNonPixel = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;
constexpr auto kCopyDest = D3D12_RESOURCE_STATE_COPY_DEST;
constexpr auto kCopySource = D3D12_RESOURCE_STATE_COPY_SOURCE;

Handle texture(D3D12_RESOURCE_STATES state, D3D12_RESOURCE_FLAGS more = D3D12_RESOURCE_FLAG_NONE) {
  return make_resource(
      "it",
      {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
       .MipLevels = 2,
       .SampleDesc = {.Count = 1},
       .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET | D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS | more},
      D3D12_HEAP_TYPE_DEFAULT, state);
}
Handle shared_texture() { return texture(kCommon, D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS); }
Handle buffer(D3D12_HEAP_TYPE heap, D3D12_RESOURCE_STATES state) {
  return make_resource("it", {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER, .MipLevels = 1}, heap, state);
}

Event reads(const Handle& it, D3D12_RESOURCE_STATES state, uint32_t mip = 0) { return {Kind::kRead, it, mip, state}; }
Event writes(const Handle& it, D3D12_RESOURCE_STATES state, uint32_t mip = 0) { return {Kind::kWrite, it, mip, state}; }
Event moves(const Handle& it, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
  return {Kind::kTransition, it, 0, before, after};
}

Trace trace_of(uint32_t queue, const std::vector<Event>& events) {
  Trace trace(queue == kCompute ? D3D12_COMMAND_LIST_TYPE_COMPUTE : D3D12_COMMAND_LIST_TYPE_DIRECT);
  for (const Event& event : events) trace.add(event);
  return trace;
}

class Rules : public testing::Test {
 protected:
  // These give what checked mode said, a line for each violation.
  std::string said() { return std::exchange(said_, ""); }
  std::string run(uint32_t queue, const std::vector<Event>& events) {
    checker.submit(queue, ++fence[queue], trace_of(queue, events));
    return said();
  }

  void wait(uint32_t queue, uint32_t other) { checker.queue_waits(queue, other, fence[other]); }

  Checker checker{[this](const std::string& violation) { said_ += violation + "\n"; }};
  Clock fence{};

 private:
  std::string said_;
};

TEST_F(Rules, AUseNeedsItsState) {
  const Handle it = texture(kTarget);
  EXPECT_EQ(run(kDirect, {writes(it, kTarget), reads(it, kPixel)}),
            "\"it\" is used as PIXEL_SHADER_RESOURCE while in state RENDER_TARGET: a barrier is missing\n");
  EXPECT_EQ(run(kDirect, {moves(it, kTarget, kPixel | kCopySource), reads(it, kPixel), reads(it, kCopySource)}), "");
  EXPECT_EQ(run(kDirect, {writes(it, kTarget, 1)}), "") << "each mip has a state of its own";
}

TEST_F(Rules, ABarrierStartsFromTheRealStateEvenAcrossLists) {
  const Handle it = texture(kTarget);
  EXPECT_EQ(run(kDirect, {moves(it, kTarget, kPixel)}), "");
  EXPECT_THAT(run(kDirect, {moves(it, kTarget, kCopySource)}),
              HasSubstr("is in state PIXEL_SHADER_RESOURCE, but a barrier takes it from RENDER_TARGET"));
}

TEST_F(Rules, ABarrierChangesTheStateToOneThatTheResourceAllows) {
  EXPECT_THAT(run(kDirect, {moves(texture(kTarget), kTarget, kTarget)}), HasSubstr("leaves \"it\" in state"));
  for (const D3D12_RESOURCE_STATES state :
       {D3D12_RESOURCE_STATE_DEPTH_WRITE, D3D12_RESOURCE_STATE_RESOLVE_SOURCE, kTarget | kPixel, kTarget | kCopyDest}) {
    EXPECT_THAT(run(kDirect, {moves(texture(kCommon), kCommon, state)}),
                HasSubstr("cannot be in state " + state_name(state)));
  }
  EXPECT_THAT(run(kDirect, {moves(buffer(D3D12_HEAP_TYPE_READBACK, kCopyDest), kCopyDest, kCommon)}),
              HasSubstr("its state is fixed"));
}

TEST_F(Rules, AComputeListKeepsOutOfGraphicsStates) {
  EXPECT_THAT(run(kCompute, {moves(texture(kTarget), kTarget, kNonPixel)}),
              HasSubstr("a compute list cannot have \"it\" in state RENDER_TARGET"));
  EXPECT_THAT(run(kCompute, {moves(texture(kCommon), kCommon, kNonPixel | kPixel)}),
              HasSubstr("a compute list cannot have"));
  EXPECT_EQ(run(kCompute, {moves(texture(kCommon), kCommon, kNonPixel | kCopySource)}), "");
}

TEST_F(Rules, DependentDispatchesNeedABarrier) {
  const Handle it = texture(kUnordered);
  const Event write = writes(it, kUnordered);
  EXPECT_THAT(run(kCompute, {write, write}), HasSubstr("after an unordered write with no barrier"));
  EXPECT_EQ(run(kCompute, {write, {Kind::kUnorderedBarrier, it, 0, kUnordered, kUnordered}, write}), "");
}

TEST_F(Rules, OnlyWhatWasWrittenAndKeptMayBeRead) {
  const Handle it = texture(kTarget);
  const std::string undefined = "\"it\" is read, but was discarded or never written\n";
  EXPECT_EQ(run(kDirect, {reads(it, kTarget)}), undefined);
  EXPECT_EQ(run(kDirect, {writes(it, kTarget), reads(it, kTarget)}), "");
  EXPECT_EQ(run(kDirect, {{.kind = Kind::kRead, .resource = it, .state = kTarget, .stencil = true}}), undefined);
  EXPECT_EQ(run(kDirect, {{Kind::kDiscard, it, 0, kTarget}}), "");
  EXPECT_EQ(run(kDirect, {reads(it, kTarget)}), undefined);
}

TEST_F(Rules, AnOrdinaryTextureIsPromotedOnlyToCopyAndShaderStates) {
  EXPECT_THAT(run(kDirect, {writes(texture(kCommon), kTarget)}), HasSubstr("a barrier is missing"));
  EXPECT_EQ(run(kDirect, {writes(shared_texture(), kTarget)}), "");

  const Handle it = texture(kCommon);
  EXPECT_EQ(run(kDirect, {writes(it, kCopyDest)}), "");
  EXPECT_THAT(run(kDirect, {reads(it, kPixel)}), HasSubstr("while in state COPY_DEST")) << "a write does not decay";
  EXPECT_EQ(run(kDirect, {moves(it, kCopyDest, kCommon), reads(it, kPixel), reads(it, kCopySource)}), "");
  EXPECT_EQ(run(kDirect, {moves(it, kCommon, kTarget)}), "") << "promoted reads do";
}

TEST_F(Rules, BuffersAndSharedTexturesDecayToCommon) {
  for (const Handle& it : {buffer(D3D12_HEAP_TYPE_DEFAULT, kCommon), shared_texture()}) {
    EXPECT_THAT(run(kDirect, {writes(it, kCopyDest), reads(it, kCopySource)}), HasSubstr("a barrier is missing"));
    EXPECT_THAT(run(kDirect, {moves(it, kCopyDest, kCopySource)}), HasSubstr("is in state COMMON"));
    EXPECT_EQ(run(kDirect, {reads(it, kPixel)}), "");
  }
}

TEST_F(Rules, AHandOverNeedsAWaitEachWay) {
  const Handle it = shared_texture();
  EXPECT_EQ(run(kDirect, {writes(it, kTarget)}), "");
  EXPECT_EQ(run(kCompute, {reads(it, kNonPixel)}),
            "\"it\" is used on the compute queue with no Wait for its use on the direct queue\n");
  wait(kCompute, kDirect);
  EXPECT_EQ(run(kCompute, {reads(it, kNonPixel)}), "");
  EXPECT_EQ(run(kDirect, {reads(it, kPixel)}), "") << "many queues may read at once";
  EXPECT_THAT(run(kDirect, {writes(it, kTarget)}), HasSubstr("no Wait for its use on the compute queue"));
  wait(kDirect, kCompute);
  EXPECT_EQ(run(kDirect, {writes(it, kTarget)}), "");
}

TEST_F(Rules, AWaitForAnEarlierSignalIsNotEnough) {
  const Handle it = shared_texture();
  EXPECT_EQ(run(kDirect, {}), "");
  wait(kCompute, kDirect);
  EXPECT_EQ(run(kDirect, {writes(it, kTarget)}), "");
  EXPECT_THAT(run(kCompute, {reads(it, kNonPixel)}), HasSubstr("no Wait"));
}

TEST_F(Rules, OrderPassesThroughAThirdQueueAndThroughTheHost) {
  const Handle it = shared_texture();
  EXPECT_EQ(run(kDirect, {writes(it, kTarget)}), "");
  wait(kCompute, kDirect);
  EXPECT_EQ(run(kCompute, {}), "");
  wait(kPresent, kCompute);
  EXPECT_EQ(run(kPresent, {reads(it, kPixel)}), "");
  checker.host_waited(kPresent, fence[kPresent]);
  EXPECT_EQ(run(kCompute, {writes(it, kUnordered)}), "");
}

TEST_F(Rules, AWaitComesAfterItsSignal) {
  checker.queue_waits(kCompute, kDirect, 1);
  EXPECT_THAT(said(), HasSubstr("waits for a signal that the direct queue has not been given"));
}

TEST_F(Rules, TheHostWaitsBeforeItReads) {
  const Handle it = buffer(D3D12_HEAP_TYPE_READBACK, kCopyDest);
  EXPECT_EQ(run(kCompute, {writes(it, kCopyDest)}), "");
  checker.require_idle(*it, "read");
  EXPECT_EQ(said(), "\"it\" is read with no wait for the compute queue\n");
  checker.host_waited(kCompute, fence[kCompute]);
  checker.require_idle(*it, "read");
  EXPECT_EQ(said(), "");
}

TEST_F(Rules, ABackBufferIsWrittenOnItsQueueInItsTurn) {
  const Handle it = texture(D3D12_RESOURCE_STATE_PRESENT);
  const std::vector frame{moves(it, kCommon, kTarget), writes(it, kTarget), moves(it, kTarget, kCommon)};
  checker.set_back_buffer(*it, kPresent, true);
  checker.presents(*it, false);
  EXPECT_THAT(said(), HasSubstr("is presented, but was discarded or never written"));
  EXPECT_EQ(run(kPresent, frame), "");
  checker.presents(*it, false);
  checker.presents(*it, true);
  EXPECT_EQ(said(), "");
  checker.presents(*it, true);
  EXPECT_THAT(said(), HasSubstr("is presented, but was discarded")) << "FLIP_DISCARD gives up the contents";

  checker.set_back_buffer(*it, kPresent, false);
  EXPECT_THAT(run(kPresent, frame), HasSubstr("is not the current back buffer"));
  checker.set_back_buffer(*it, kPresent, true);
  wait(kDirect, kPresent);
  EXPECT_THAT(run(kDirect, {frame[0]}), HasSubstr("a back buffer of the present queue, but the direct queue uses it"));
  checker.presents(*it, false);
  EXPECT_THAT(said(), HasSubstr("is presented in state RENDER_TARGET"));
}

TEST_F(Rules, APassIsOnADirectListAndHoldsNoOtherWork) {
  Trace trace(D3D12_COMMAND_LIST_TYPE_COMPUTE);
  trace.end_pass();
  trace.begin_pass(0);
  trace.add(moves(texture(kCommon), kCommon, kCopyDest));
  trace.add({Kind::kUnorderedBarrier, texture(kUnordered), 0, kUnordered, kUnordered});
  trace.begin_pass(1);
  EXPECT_EQ(trace.violations(),
            (std::vector<std::string>{"EndRenderPass outside a render pass", "a render pass needs a direct list",
                                      "a render pass needs an attachment", "a barrier inside a render pass",
                                      "a UAV barrier inside a render pass", "BeginRenderPass inside a render pass",
                                      "a render pass needs a direct list"}));
}

TEST_F(Rules, AResolveIsFromManySamplesToTheSameSizeAndFormat) {
  const D3D12_RESOURCE_DESC single{.Width = 4, .Height = 4, .Format = DXGI_FORMAT_R8_UNORM, .SampleDesc = {.Count = 1}};
  const auto allowed = [&](const std::function<void(D3D12_RESOURCE_DESC&)>& change) {
    Resource source{.desc = single};
    source.desc.SampleDesc.Count = 4;
    change(source.desc);
    Trace trace(D3D12_COMMAND_LIST_TYPE_DIRECT);
    trace.resolve(source, {.desc = single});
    return trace.violations().empty();
  };
  EXPECT_TRUE(allowed([](auto& /*desc*/) {}));
  EXPECT_FALSE(allowed([](auto& desc) { desc.SampleDesc.Count = 1; }));
  EXPECT_FALSE(allowed([](auto& desc) { desc.Width = 8; }));
  EXPECT_FALSE(allowed([](auto& desc) { desc.Height = 8; }));
  EXPECT_FALSE(allowed([](auto& desc) { desc.Format = DXGI_FORMAT_R16_FLOAT; }));
}

TEST_F(Rules, WithNoHandlerAViolationIsThrownAndTheListCountsForNothing) {
  Checker strict(nullptr);
  const Handle it = texture(kTarget);
  const Trace wrong = trace_of(kDirect, {moves(it, kTarget, kPixel), writes(it, kTarget)});
  EXPECT_TRUE(test::fails([&] { strict.submit(kDirect, 1, wrong); }, Reason::kRuleViolation, "a barrier is missing"));
  EXPECT_NO_THROW(strict.submit(kDirect, 1, trace_of(kDirect, {writes(it, kTarget)})));
}

}  // namespace
}  // namespace offstage::check
