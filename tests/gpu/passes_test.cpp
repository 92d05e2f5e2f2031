// Every beginning and ending access, by its pixels; and what each executor says to a command list.
#include <cstring>

#include "renderer/gpu/graph/checked_pass.h"
#include "renderer/gpu/graph/probe.h"
#include "renderer/gpu/runtime/hresult.h"
#include "renderer/gpu/runtime/runtime.h"
#include "tests/gpu/fixture.h"
#include "tests/gpu/recording_list.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

using gpu::PassAccess;
using gpu::Texture;
using plan::Begin;
using plan::End;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Ne;
using Lines = std::vector<std::string>;

constexpr uint32_t kRed = 0xFF0000FF, kGreen = 0xFF00FF00, kBlue = 0xFFFF0000;
constexpr uint32_t kPoison = 0x9FBF20DF;  // gpu::kPoisonColor in eight bits.
constexpr PassAccess kClears{Begin::kClear, End::kPreserve};
constexpr PassAccess kKeeps{Begin::kPreserve, End::kPreserve};
constexpr PassAccess kIdle{Begin::kNoAccess, End::kNoAccess};
constexpr auto kDepthWrite = D3D12_RESOURCE_STATE_DEPTH_WRITE;
constexpr auto kResolveDest = D3D12_RESOURCE_STATE_RESOLVE_DEST;

class Accesses : public GpuTest {
 protected:
  const Texture& filled(uint32_t pixel, uint32_t samples = 1) {
    const Texture& target = color_target(samples);
    run_pass({.colors = {{&target, 0, kClears, color_of(pixel)}}});
    return target;
  }

  const Texture& resolve_target() { return texture({.usage = gpu::Usage::kRenderTarget}, kResolveDest); }

  Row resolved(const Texture& samples) {
    const Texture& result = resolve_target();
    run_pass({.colors = {{&samples, 0, {Begin::kPreserve, End::kResolve, &result, true}}}});
    return read(result, kResolveDest);
  }

  // vkd3d copies neither plane of a texture that has both, so a depth test and a stencil test read them.
  bool holds(const Texture& planes, float depth, uint8_t stencil) {
    const Texture& result = color_target();
    ComPtr<ID3D12PipelineState> state;
    run_pass({.colors = {{&result, 0, kClears}}, .depth = gpu::DepthTarget{&planes, kKeeps, kKeeps}}, [&] {
      const gpu::Pipeline& painter = *list.pipeline({.program = {kPaint}});
      list.bind(painter, {.constants = {list.constants(Paint{color_of(kRed), {depth}})}});
      state = equality_tester(painter);
      list.native()->SetPipelineState(state.Get());
      list.native()->OMSetStencilRef(stencil);
      list.native()->DrawInstanced(3, 1, 0, 0);
    });
    return read(result) == Row(kWidth, kRed);
  }

  Lines said;

 private:
  ComPtr<ID3D12PipelineState> equality_tester(const gpu::Pipeline& painter) {
    const std::string vertex = gpu::compile_hlsl("paint", std::string(kPaint.source), "vertex_main", "vs_5_0");
    const std::string pixel = gpu::compile_hlsl("paint", std::string(kPaint.source), "pixel_main", "ps_5_0");
    constexpr D3D12_DEPTH_STENCILOP_DESC kEqual{D3D12_STENCIL_OP_KEEP, D3D12_STENCIL_OP_KEEP, D3D12_STENCIL_OP_KEEP,
                                                D3D12_COMPARISON_FUNC_EQUAL};
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc{
        .pRootSignature = painter.signature,
        .VS = {vertex.data(), vertex.size()},
        .PS = {pixel.data(), pixel.size()},
        .SampleMask = D3D12_DEFAULT_SAMPLE_MASK,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID, .CullMode = D3D12_CULL_MODE_NONE},
        .DepthStencilState = {TRUE, D3D12_DEPTH_WRITE_MASK_ZERO, D3D12_COMPARISON_FUNC_EQUAL, TRUE, 0xFF, 0, kEqual,
                              kEqual},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {painter.targets.colors[0]},
        .DSVFormat = painter.targets.depth,
        .SampleDesc = {.Count = 1}};
    desc.BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL;
    ComPtr<ID3D12PipelineState> state;
    gpu::check_result(device.native()->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&state)),
                      "CreateGraphicsPipelineState");
    return state;
  }
};

TEST_F(Accesses, ClearReplacesEveryPixelEvenWithNoDraw) {
  const Texture& target = filled(kRed);
  EXPECT_EQ(read(target), Row(kWidth, kRed));
  run_pass({.colors = {{&target, 0, kClears, color_of(0x80604020)}}}, [&] { paint(kLeftHalf, kGreen); });
  EXPECT_EQ(read(target), (Row{kGreen, kGreen, 0x80604020, 0x80604020}));
}

TEST_F(Accesses, PreserveKeepsWhatIsNotDrawnOver) {
  const Texture& target = filled(kRed);
  run_pass({.colors = {{&target, 0, kKeeps, color_of(kBlue)}}}, [&] { paint(kLeftHalf, kGreen); });
  EXPECT_EQ(read(target), (Row{kGreen, kGreen, kRed, kRed}));
}

TEST_F(Accesses, BeginningWithDiscardLeavesOnlyWhatIsDrawn) {
  const Texture& target = filled(kRed);
  const gpu::RenderPass pass{.colors = {{&target, 0, {Begin::kDiscard, End::kPreserve}}}};
  run_pass(pass, [&] { paint(kLeftHalf, kGreen); });
  EXPECT_THAT(read(target), ElementsAre(kGreen, kGreen, Ne(kRed), Ne(kRed)));
  run_pass(pass, [&] { paint(kWholeRow, kBlue); });
  EXPECT_EQ(read(target), Row(kWidth, kBlue));
}

TEST_F(Accesses, EndingWithDiscardLeavesPoisonAndReadingItIsReported) {
  const Texture& target = filled(kRed);
  run_pass({.colors = {{&target, 0, {Begin::kPreserve, End::kDiscard}}}}, [&] { paint(kLeftHalf, kGreen); });
  violations = &said;
  EXPECT_EQ(read(target), Row(kWidth, kPoison));
  EXPECT_THAT(said, ElementsAre(HasSubstr("is read, but was discarded")));
}

TEST_F(Accesses, ResolveAveragesTheSamples) {
  const Texture& samples = color_target(4);
  const Texture& result = resolve_target();
  run_pass({.colors = {{&samples, 0, {Begin::kClear, End::kResolve, &result}, color_of(0xFF0000C8)}}}, [&] {
    // The triangle's left edge runs down the middle of pixel 2, between two of its samples and the other two.
    const gpu::Shader edge{"edge", R"(
        float4 vertex_main(uint vertex : SV_VertexID) : SV_Position {
          return float4(vertex == 1 ? 9.0 : 0.25, vertex == 2 ? 9.0 : -2.0, 0, 1);
        }
        float4 pixel_main() : SV_Target { return float4(0, 100 / 255.0, 0, 1); })"};
    list.draw_screen({.program = {edge}}, {});
  });
  EXPECT_EQ(read(result, kResolveDest), (Row{0xFF0000C8, 0xFF0000C8, 0xFF003264, 0xFF006400}));
}

TEST_F(Accesses, ResolveKeepsItsSamplesOnlyWhenAsked) {
  const Texture& samples = filled(kRed, 4);
  EXPECT_EQ(resolved(samples), Row(kWidth, kRed));

  const Texture& result = resolve_target();
  run_pass({.colors = {{&samples, 0, {Begin::kPreserve, End::kResolve, &result}}}}, [&] { paint(kLeftHalf, kGreen); });
  EXPECT_EQ(read(result, kResolveDest), (Row{kGreen, kGreen, kRed, kRed}));

  violations = &said;
  EXPECT_EQ(resolved(samples), Row(kWidth, kPoison));
  EXPECT_THAT(said, ElementsAre(HasSubstr("is read, but was discarded")));
}

TEST_F(Accesses, AColorTargetWithNoAccessIsUntouchedAndGivesUpItsSlot) {
  const Texture& idle = filled(kRed);
  const Texture& drawn = filled(kBlue);
  run_pass({.colors = {{&idle, 0, kIdle}, {&drawn, 0, kKeeps}}}, [&] { paint(kLeftHalf, kGreen); });
  EXPECT_EQ(read(idle), Row(kWidth, kRed));
  EXPECT_EQ(read(drawn), (Row{kGreen, kGreen, kBlue, kBlue}));
}

TEST_F(Accesses, DepthIsClearedPreservedAndDiscarded) {
  const Texture& color = color_target();
  const Texture& depth = depth_target();
  const auto pass = [&](const PassAccess& access) {
    return gpu::RenderPass{{{&color, 0, kClears}}, gpu::DepthTarget{&depth, access, kIdle, 0.25F}};
  };
  run_pass(pass(kClears), [&] { paint(kLeftHalf, kRed, gpu::Depth::kTestAndWrite, 0.75F); });
  EXPECT_THAT(read<float>(depth, kDepthWrite), ElementsAre(0.75F, 0.75F, 0.25F, 0.25F));

  run_pass(pass({Begin::kPreserve, End::kDiscard}), [&] { paint(kWholeRow, kGreen, gpu::Depth::kTest, 0.5F); });
  EXPECT_EQ(read(color), (Row{0, 0, kGreen, kGreen}));
  violations = &said;
  EXPECT_THAT(read<float>(depth, kDepthWrite), testing::Each(gpu::kPoisonDepth));
  EXPECT_THAT(said, ElementsAre(HasSubstr("is read, but was discarded")));

  run_pass(pass(kClears));
  run_pass(pass({Begin::kDiscard, End::kPreserve}));
  EXPECT_THAT(read<float>(depth, kDepthWrite), testing::Each(Ne(0.25F)));
}

TEST_F(Accesses, DepthAndStencilEachHaveTheirOwn) {
  const Texture& planes = depth_target(DXGI_FORMAT_D32_FLOAT_S8X24_UINT);
  run_pass({.depth = gpu::DepthTarget{&planes, kClears, kClears, 0.25F, 7}});
  EXPECT_TRUE(holds(planes, 0.25F, 7));
  EXPECT_FALSE(holds(planes, 0.5F, 7));
  EXPECT_FALSE(holds(planes, 0.25F, 8));

  run_pass({.depth = gpu::DepthTarget{&planes, kClears, kIdle, 0.5F, 8}});
  EXPECT_TRUE(holds(planes, 0.5F, 7)) << "stencil had NO_ACCESS";
  run_pass({.depth = gpu::DepthTarget{&planes, kIdle, kClears, 0.75F, 9}});
  EXPECT_TRUE(holds(planes, 0.5F, 9)) << "depth had NO_ACCESS";

  run_pass({.depth = gpu::DepthTarget{&planes, kKeeps, {Begin::kPreserve, End::kDiscard}}});
  violations = &said;
  EXPECT_TRUE(holds(planes, 0.5F, gpu::kPoisonStencil));
  EXPECT_THAT(said, ElementsAre(HasSubstr("is read, but was discarded")));
}

TEST_F(Accesses, TheProbeAcceptsTheExecutorInUse) { EXPECT_TRUE(gpu::render_passes_work(device)); }

// One pass with every access in it.
class Executors : public Accesses {
 protected:
  static SIZE_T handle(const Texture* texture) { return texture->target().descriptor->ptr; }
  SIZE_T color(std::size_t index) const { return handle(pass.colors[index].texture); }

  const Texture& first_result = resolve_target();
  const Texture& second_result = resolve_target();
  const gpu::RenderPass pass{
      {{&color_target(4), 0, {Begin::kClear, End::kResolve, &first_result}, {0.25F, 0.5F, 0.75F, 1}},
       {&color_target(4), 0, kIdle},
       {&color_target(4), 0, {Begin::kDiscard, End::kPreserve}},
       {&color_target(4), 0, {Begin::kPreserve, End::kDiscard}},
       {&color_target(4), 0, {Begin::kPreserve, End::kResolve, &second_result, true}}},
      gpu::DepthTarget{&texture({.format = DXGI_FORMAT_D32_FLOAT_S8X24_UINT, .usage = gpu::Usage::kDepth, .samples = 4},
                                kDepthWrite),
                       {Begin::kClear, End::kDiscard},
                       kKeeps,
                       0.5F,
                       7}};
  const gpu::PassDescs descs{pass};
  RecordingList recorder;
};

TEST_F(Executors, NativeSaysOnlyBeginAndEndWithEveryAccessSpelledOut) {
  gpu::NativeExecutor().begin(recorder, descs);
  gpu::NativeExecutor().end(recorder, descs);
  EXPECT_EQ(recorder.calls, (Lines{"BeginRenderPass flags 0", "EndRenderPass"}));
  EXPECT_EQ(recorder.references, 1U);

  const std::array begins{
      D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS,
      D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE,
      D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE};
  const std::array ends{D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_NO_ACCESS,
                        D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_DISCARD,
                        D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE};
  ASSERT_EQ(recorder.colors.size(), begins.size());
  for (std::size_t i = 0; i < begins.size(); ++i) {
    EXPECT_EQ(recorder.colors[i].cpuDescriptor.ptr, color(i)) << i;
    EXPECT_EQ(recorder.colors[i].BeginningAccess.Type, begins[i]) << i;
    EXPECT_EQ(recorder.colors[i].EndingAccess.Type, ends[i]) << i;
  }
  const D3D12_CLEAR_VALUE& clear = recorder.colors[0].BeginningAccess.Clear.ClearValue;
  EXPECT_EQ(clear.Format, DXGI_FORMAT_R8G8B8A8_UNORM);
  EXPECT_THAT(clear.Color, ElementsAre(0.25F, 0.5F, 0.75F, 1));

  for (const std::size_t i : {0U, 4U}) {
    const D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_PARAMETERS& resolve = recorder.colors[i].EndingAccess.Resolve;
    EXPECT_EQ(resolve.pSrcResource, pass.colors[i].texture->native());
    EXPECT_EQ(resolve.pDstResource, (i == 0 ? first_result : second_result).native());
    EXPECT_EQ(resolve.Format, DXGI_FORMAT_R8G8B8A8_UNORM);
    EXPECT_EQ(resolve.ResolveMode, D3D12_RESOLVE_MODE_AVERAGE);
    EXPECT_EQ(resolve.PreserveResolveSource != FALSE, i == 4);
  }
  ASSERT_EQ(recorder.resolves.size(), 2U);
  const D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_SUBRESOURCE_PARAMETERS whole{.SrcRect = {0, 0, kWidth, 1}};
  for (const auto& resolve : recorder.resolves) EXPECT_EQ(std::memcmp(&resolve, &whole, sizeof whole), 0);

  ASSERT_EQ(recorder.depths.size(), 1U);
  const D3D12_RENDER_PASS_DEPTH_STENCIL_DESC& depth = recorder.depths[0];
  EXPECT_EQ(depth.cpuDescriptor.ptr, handle(pass.depth->texture));
  EXPECT_EQ(depth.DepthBeginningAccess.Type, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR);
  EXPECT_EQ(depth.DepthBeginningAccess.Clear.ClearValue.Format, DXGI_FORMAT_D32_FLOAT_S8X24_UINT);
  EXPECT_EQ(depth.DepthBeginningAccess.Clear.ClearValue.DepthStencil.Depth, 0.5F);
  EXPECT_EQ(depth.DepthEndingAccess.Type, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_DISCARD);
  EXPECT_EQ(depth.StencilBeginningAccess.Type, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE);
  EXPECT_EQ(depth.StencilEndingAccess.Type, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE);
}

// A description that was left zeroed would say DISCARD.
TEST_F(Executors, NativeGivesNoAccessToAStencilPlaneThatTheFormatLacks) {
  gpu::NativeExecutor().begin(recorder, gpu::PassDescs({.depth = gpu::DepthTarget{&depth_target(), kClears}}));
  EXPECT_TRUE(recorder.colors.empty());
  EXPECT_EQ(recorder.depths.at(0).StencilBeginningAccess.Type, D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS);
  EXPECT_EQ(recorder.depths.at(0).StencilEndingAccess.Type, D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_NO_ACCESS);

  gpu::NativeExecutor().begin(recorder, gpu::PassDescs({.colors = {{&color_target(), 0, kClears}}}));
  EXPECT_TRUE(recorder.depths.empty());
}

TEST_F(Executors, NativeFailsOnAListThatHasNoRenderPasses) {
  recorder.knows_render_passes = false;
  EXPECT_THAT([&] { gpu::NativeExecutor().begin(recorder, descs); },
              testing::ThrowsMessage<Error>(HasSubstr("ID3D12GraphicsCommandList4")));
  EXPECT_TRUE(recorder.calls.empty());
}

TEST_F(Executors, LoweredDiscardsClearsBindsAndResolvesAndLeavesTheStatesAsTheyWere) {
  const SIZE_T depth = handle(pass.depth->texture);
  const auto discard = [](const Texture* texture) {
    return fmt::format("DiscardResource {} subresource 0", fmt::ptr(texture->native()));
  };
  Lines expected{discard(pass.colors[2].texture),
                 fmt::format("ClearRenderTargetView {} to 0.25 0.5 0.75 1, 0 rects", color(0)),
                 fmt::format("ClearDepthStencilView {} planes 1 to 0.5 7, 0 rects", depth),
                 fmt::format("OMSetRenderTargets {} {} {} {} depth {}", color(0), color(2), color(3), color(4), depth)};
  gpu::LoweredExecutor().begin(recorder, descs);
  EXPECT_EQ(recorder.calls, expected);

  expected.emplace_back("OMSetRenderTargets");
  for (const gpu::ColorTarget& target : {pass.colors[0], pass.colors[4]}) {
    const void* source = target.texture->native();
    expected.push_back(fmt::format("ResourceBarrier {} RENDER_TARGET > RESOLVE_SOURCE", source));
    expected.push_back(fmt::format("ResolveSubresource {} > {}", source, fmt::ptr(target.access.resolve_to->native())));
    expected.push_back(fmt::format("ResourceBarrier {} RESOLVE_SOURCE > RENDER_TARGET", source));
  }
  // The stencil plane, which is subresource 1, is preserved.
  for (const Texture* each : {pass.colors[0].texture, pass.colors[3].texture, pass.depth->texture})
    expected.push_back(discard(each));
  gpu::LoweredExecutor().end(recorder, descs);
  EXPECT_EQ(recorder.calls, expected);
}

}  // namespace
}  // namespace offstage::test
