// Graphs of textures and buffers on both queues, against what running their passes in order gives.
#include "renderer/gpu/graph/graph.h"

#include <random>

#include "renderer/gpu/device/buffer_view.h"
#include "tests/gpu/fixture.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

// Random passes on both queues, and the pixels that running them one after another on the CPU gives.
class RandomGraph {
 public:
  explicit RandomGraph(uint32_t seed) : random_(seed) {
    const gpu::TextureDesc color{.width = kWidth, .usage = gpu::Usage::kRenderTarget};
    graph.create("samples", {.width = kWidth, .usage = gpu::Usage::kRenderTarget, .samples = 4});
    graph.create("first color", color);
    graph.create("second color", color);
    graph.create_resolved("resolved", kSamples);
    graph.create("first storage", {.width = kWidth, .usage = gpu::Usage::kStorage});
    graph.create("second storage", {.width = kWidth, .usage = gpu::Usage::kStorage});
    for (int i = 0; i < 14; ++i) {
      const uint32_t kind = below(6);
      if (kind < 5) add_writer(kind < kResolved ? kind : kind + 1);
      if (kind == 5 || i == 13) add_readback();
    }
  }

  gpu::Graph graph;
  std::deque<std::pair<gpu::Readback, Row>> results;

 private:
  static constexpr gpu::TextureId kSamples = 0, kResolved = 3;

  uint32_t below(uint32_t count) { return static_cast<uint32_t>(random_() % count); }

  std::optional<gpu::TextureId> any_readable() {
    const gpu::TextureId first = below(5);
    for (uint32_t i = 0; i < 5; ++i) {
      if (const gpu::TextureId id = 1 + ((first + i) % 5); !pixels_[id].empty()) return id;
    }
    return std::nullopt;
  }

  void add_writer(gpu::TextureId id) {
    const bool compute = id > kResolved;
    const auto load = compute ? plan::Load::kOverwrite : static_cast<plan::Load>(below(3));
    const gpu::Rect where = load == plan::Load::kOverwrite ? kWholeRow : gpu::Rect{below(3), 0, 2, 1};
    const uint32_t red = 1 + below(255);
    std::optional<gpu::TextureId> source = any_readable();
    if (source == id || (id == kSamples && source == kResolved) || below(3) == 0) source.reset();

    if (load != plan::Load::kKeep || pixels_[id].empty()) pixels_[id].assign(kWidth, 0);
    for (uint32_t x = where.x; x < where.x + where.width; ++x) {
      pixels_[id][x] = (red + (source ? pixels_[*source][x] : 0)) % 256;
    }
    pixels_[kResolved] = pixels_[kSamples];

    plan::Pass pass =
        compute ? plan::Pass{.queue = plan::Queue::kCompute, .writes = {id}} : plan::Pass{.colors = {{id, load}}};
    if (source) pass.reads = {*source};
    graph.add(pass, [=, this](gpu::CommandList& list) {
      const gpu::Program program{kPaint, source ? "#define ADDS\n" : ""};
      gpu::Bindings bindings{.constants = {list.constants(Paint{color_of(red)})}};
      if (source) bindings.textures = {graph.texture(*source).view()};
      if (compute) {
        bindings.storage = {graph.texture(id).target()};
        list.dispatch(program, bindings, kWidth, 1);
      } else {
        list.set_viewport(where);
        list.draw_screen({.program = program}, bindings);
      }
    });
  }

  void add_readback() {
    const std::optional<gpu::TextureId> id = any_readable();
    if (!id) return;
    gpu::Readback* readback = &results.emplace_back(gpu::Readback(), pixels_[*id]).first;
    graph.add({.queue = static_cast<plan::Queue>(below(2)), .reads_back = {*id}},
              [=, this](gpu::CommandList& list) { readback->record(list, graph.texture(*id)); });
  }

  std::mt19937 random_;
  std::array<Row, 6> pixels_;  // Empty until written.
};

using Graphs = GpuTest;

TEST_F(Graphs, RandomOnesBreakNoRuleAndGiveThePixelsOfTheirPassesInOrder) {
  gpu::ResourcePool pool(device);
  gpu::FrameContext context(device);
  std::size_t compared = 0;
  for (uint32_t seed = 0; seed < 200; ++seed) {
    RandomGraph random(seed);
    ASSERT_NO_THROW(random.graph.run(random.graph.plan(), context, pool)) << "seed " << seed;
    context.retire();
    for (const auto& [result, expected] : random.results)
      ASSERT_EQ(result.read<uint32_t>(), expected) << "seed " << seed;
    compared += random.results.size();
  }
  EXPECT_GT(compared, 400U);
}

// Counts into a buffer, adds 10 into a second, and shows that.
const gpu::Shader kNumbers{"numbers", R"(
ByteAddressBuffer from : register(t0);
#if STEP == 2
RWTexture2D<unorm float4> picture : register(u0);
#else
RWByteAddressBuffer to : register(u0);
#endif

[numthreads(8, 8, 1)]
void compute_main(uint3 thread : SV_DispatchThreadID) {
  if (thread.x >= 4 || thread.y > 0) return;
#if STEP == 0
  to.Store(4 * thread.x, thread.x + 1);
#elif STEP == 1
  to.Store(4 * thread.x, from.Load(4 * thread.x) + 10);
#else
  picture[thread.xy] = float4(from.Load(4 * thread.x) / 255.0, 0, 0, 0);
#endif
}
)"};

class BufferGraphs : public GpuTest {
 protected:
  // Bit i of `compute_steps` puts step i on the compute queue.
  Row result(uint32_t compute_steps, const std::function<void(plan::Plan&)>& change = [](plan::Plan&) {}) {
    gpu::Graph graph;
    const std::array ids{graph.create_buffer("counted", 16), graph.create_buffer("added", 16),
                         graph.create("shown", {.width = kWidth, .usage = gpu::Usage::kStorage})};
    for (uint32_t step = 0; step < 3; ++step) {
      plan::Pass pass{.queue = static_cast<plan::Queue>((compute_steps >> step) & 1U), .writes = {ids[step]}};
      if (step > 0) pass.reads = {ids[step - 1]};
      graph.add(pass, [&, step](gpu::CommandList& commands) {
        gpu::Bindings bindings{
            .storage = {step == 2 ? graph.texture(ids[2]).target() : gpu::raw_target(device, graph.buffer(ids[step]))}};
        if (step > 0) bindings.textures = {gpu::raw_view(device, graph.buffer(ids[step - 1]))};
        commands.dispatch({kNumbers, gpu::define("STEP", static_cast<int>(step))}, bindings, kWidth, 1);
      });
    }
    graph.add({.reads_back = {ids[2]}},
              [&](gpu::CommandList& commands) { readback.record(commands, graph.texture(ids[2])); });
    plan::Plan plan = graph.plan();
    change(plan);
    graph.run(plan, context_, pool_);
    context_.retire();
    return readback.read<uint32_t>();
  }

 private:
  gpu::ResourcePool pool_{device};
  gpu::FrameContext context_{device};
};

TEST_F(BufferGraphs, CarryValuesWithinAndBetweenQueues) {
  for (uint32_t queues = 0; queues < 8; ++queues) EXPECT_EQ(result(queues), (Row{11, 12, 13, 14})) << queues;
}

TEST_F(BufferGraphs, AMissingBarrierIsCaught) {
  const auto remove = [](plan::Plan& plan) { plan.batches.at(0).steps.at(1).barriers.clear(); };
  EXPECT_TRUE(
      fails([&] { result(0, remove); }, Reason::kRuleViolation, "\"counted\" is used after an unordered write"));
}

TEST_F(BufferGraphs, AMissingWaitIsCaught) {
  const auto remove = [](plan::Plan& plan) { plan.batches.at(1).wait_for.reset(); };
  EXPECT_TRUE(fails([&] { result(1, remove); }, Reason::kRuleViolation, "with no Wait"));
}

}  // namespace
}  // namespace offstage::test
