// Opening a device, and mistakes in real command lists.
#include "renderer/gpu/runtime/adapter.h"
#include "tests/gpu/fixture.h"
#include "tests/support/expect.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

using gpu::Texture;
using plan::Begin;
using plan::End;

TEST(AdapterChoice, GoesByKindOrIndexAndNeverFallsBack) {
  const gpu::AdapterInfo software{.name = "Soft", .software = true};
  const std::vector<gpu::AdapterInfo> all{{.name = "Big"}, {.name = "Small"}, software};
  EXPECT_EQ(gpu::choose_adapter(all, "auto"), 0U);
  EXPECT_EQ(gpu::choose_adapter(all, "hardware"), 0U);
  EXPECT_EQ(gpu::choose_adapter(all, "1"), 1U);
  EXPECT_EQ(gpu::choose_adapter(all, "software"), 2U);
  EXPECT_EQ(gpu::choose_adapter({software}, "auto"), 0U);
  EXPECT_TRUE(
      fails([&] { gpu::choose_adapter({software}, "hardware"); }, Reason::kAdapterNotFound, "0: Soft (software)"));
  EXPECT_TRUE(fails([&] { gpu::choose_adapter(all, "3"); }, Reason::kAdapterNotFound,
                    "0: Big (hardware); 1: Small (hardware); 2: Soft (software)"));
  EXPECT_TRUE(fails([&] { gpu::choose_adapter({}, "auto"); }, Reason::kAdapterNotFound, "this machine has none"));
}

TEST(Device, AnAdapterThatDoesNotExistIsAnErrorThatListsThoseThatDo) {
  gpu::DeviceOptions options = device_options();
  const gpu::DeviceInfo info = gpu::Device(options).info();
  ASSERT_FALSE(info.adapter().name.empty());
  options.adapter = "99";
  for (const gpu::AdapterInfo& adapter : info.adapters) {
    EXPECT_TRUE(fails([&] { const gpu::Device device(options); }, Reason::kAdapterNotFound, adapter.name));
  }
}

TEST(Device, ALibraryThatIsNotThereIsAnErrorThatNamesIt) {
  gpu::DeviceOptions options = device_options();
  options.d3d12_library = "no-such-runtime";
  EXPECT_TRUE(fails([&] { const gpu::Device device(options); }, Reason::kAdapterNotFound, "no-such-runtime"));
}

TEST(Device, NativeRenderPassesAreGivenOrRefusedButNeverFaked) {
  const auto open = [](gpu::RenderPasses choice) {
    gpu::DeviceOptions options = device_options();
    options.render_passes = choice;
    const gpu::Device device(options);
    EXPECT_EQ(dynamic_cast<const gpu::NativeExecutor*>(&device.pass_executor()) != nullptr,
              device.info().native_render_passes);
    return device.info();
  };
  EXPECT_FALSE(open(gpu::RenderPasses::kLowered).native_render_passes);
  const gpu::DeviceInfo automatic = open(gpu::RenderPasses::kAuto);
  if (automatic.native_render_passes) {
    EXPECT_NE(automatic.runtime, "vkd3d 1.14") << "its BeginRenderPass draws nothing";
    EXPECT_TRUE(open(gpu::RenderPasses::kNative).native_render_passes);
  } else {
    EXPECT_TRUE(fails([&] { open(gpu::RenderPasses::kNative); }, Reason::kUnsupportedByAdapter,
                      "native render passes were asked for, but " + automatic.runtime));
  }
}

// Checked mode stops each of these lists before it reaches the GPU.
class Mistakes : public GpuTest {
 protected:
  testing::AssertionResult caught(std::string_view words, const std::function<void()>& record) {
    return fails([&] { run(record); }, Reason::kRuleViolation, words);
  }
  testing::AssertionResult caught_in(
      const gpu::RenderPass& pass, std::string_view words, const std::function<void()>& draws = [] {}) {
    return fails([&] { run_pass(pass, draws); }, Reason::kRuleViolation, words);
  }

  static constexpr gpu::PassAccess kClears{Begin::kClear, End::kPreserve};
  const Texture& target = color_target();
  const gpu::RenderPass clear{.colors = {{&target, 0, kClears, {1, 0, 0, 1}}}};
};

TEST_F(Mistakes, AMissingBarrierIsCaughtAndTheListWorksAgain) {
  run_pass(clear);
  EXPECT_TRUE(caught("is used as COPY_SOURCE while in state RENDER_TARGET", [&] { readback.record(list, target); }));
  EXPECT_TRUE(caught_in({.colors = {{&color_target(), 0, kClears}}}, "is used as PIXEL_SHADER_RESOURCE while", [&] {
    list.draw_screen({.program = {kPaint, "#define ADDS\n"}},
                     {.constants = {list.constants(Paint{})}, .textures = {target.view()}});
  }));
  EXPECT_TRUE(caught_in({.colors = {{&color_target(4), 0, {Begin::kClear, End::kResolve, &target}}}},
                        "is used as RESOLVE_DEST while in state RENDER_TARGET"));
  EXPECT_EQ(read(target), Row(kWidth, 0xFF0000FF));
}

TEST_F(Mistakes, OtherWorkInsideAPassIsCaught) {
  const Texture& storage = texture({.usage = gpu::Usage::kStorage}, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
  EXPECT_TRUE(caught_in(clear, "a copy inside a render pass", [&] { readback.record(list, storage); }));
  EXPECT_TRUE(caught_in(clear, "a dispatch inside a render pass", [&] {
    list.dispatch({kPaint}, {.constants = {list.constants(Paint{})}, .storage = {storage.target()}}, kWidth, 1);
  }));
  EXPECT_TRUE(caught_in(clear, "a barrier inside a render pass", [&] {
    list.barrier(storage, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_COPY_SOURCE);
  }));
}

TEST_F(Mistakes, APassLeftOpenIsCaught) {
  EXPECT_TRUE(caught("Close inside a render pass", [&] { list.begin_pass(clear); }));
}

TEST_F(Mistakes, ADrawWithNoPassIsCaught) {
  EXPECT_TRUE(caught("a draw outside a render pass", [&] {
    list.begin_pass(clear);
    list.end_pass();
    paint(kWholeRow, 0);
  }));
}

TEST_F(Mistakes, AccessesThatDoNotGoTogetherAreCaught) {
  EXPECT_TRUE(caught_in({.colors = {{&target, 0, {Begin::kPreserve, End::kPreserve}}}}, "never written"));
  EXPECT_TRUE(caught_in({.colors = {{&target, 0, {Begin::kClear, End::kNoAccess}}}}, "NO_ACCESS goes on both ends"));
  EXPECT_TRUE(caught_in({.depth = gpu::DepthTarget{&depth_target(), kClears, {Begin::kPreserve, End::kPreserve}}},
                        "a plane that the format lacks"));
}

TEST_F(Mistakes, NoAccessForAPlaneThatTheListHasUsedIsCaught) {
  const Texture& planes = depth_target(DXGI_FORMAT_D32_FLOAT_S8X24_UINT);
  EXPECT_TRUE(caught("that an earlier pass of the list used", [&] {
    for (const gpu::PassAccess& stencil : {kClears, gpu::PassAccess{}}) {
      list.begin_pass({.depth = gpu::DepthTarget{&planes, kClears, stencil}});
      list.end_pass();
    }
  }));
}

TEST_F(Mistakes, APipelineThatDoesNotFitIsCaught) {
  EXPECT_TRUE(caught_in(clear, "the pipeline's formats are not those of the pass", [&] {
    list.bind(*device.pipelines().build({{.program = {kPaint}}, {.colors = {DXGI_FORMAT_R16G16B16A16_FLOAT}}}), {});
  }));
  EXPECT_TRUE(caught_in(clear, "the bindings do not fill the pipeline's tables", [&] {
    list.bind(*list.pipeline({.program = {.shader = kPaint, .layout = {.textures = 1}}}), {});
  }));
}

TEST_F(Mistakes, ReadingBackWithoutWaitingIsCaught) {
  run_pass(clear);
  list.begin();
  list.barrier(target, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_COPY_SOURCE);
  readback.record(list, target);
  const gpu::SyncPoint done = list.submit();
  EXPECT_TRUE(fails([&] { readback.read<uint32_t>(); }, Reason::kRuleViolation, "no wait for the direct queue"));
  device.wait(done);
  EXPECT_EQ(readback.read<uint32_t>(), Row(kWidth, 0xFF0000FF));
}

TEST(Lines, AreDrawnAsQuadsOnlyOnMultisampledTargets) {
  const gpu::GraphicsDesc lines{.topology = D3D_PRIMITIVE_TOPOLOGY_LINELIST};
  EXPECT_TRUE(gpu::rasterizer_desc({lines, {.samples = 4}}).MultisampleEnable);
  EXPECT_FALSE(gpu::rasterizer_desc({lines, {.samples = 1}}).MultisampleEnable);
}

using Buffers = GpuTest;

// The debug layer reports a readback buffer that stays mapped while the GPU writes it.
TEST_F(Buffers, OneForReadbackIsMappedOnlyWhileItIsRead) {
  const gpu::Buffer buffer(device, "readback", 256, D3D12_HEAP_TYPE_READBACK);
  EXPECT_EQ(buffer.data(), nullptr);
  EXPECT_NE(buffer.read(16), nullptr);
}

TEST_F(Buffers, AViewBeyondThirtyTwoBitsIsRefusedAndNotCut) {
  EXPECT_TRUE(
      fails([] { gpu::BufferRange{.size = (uint64_t{1} << 32) + 16}.view_size(); }, Reason::kLimitExceeded, ""));
}

}  // namespace
}  // namespace offstage::test
