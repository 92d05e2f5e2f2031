// The repair of compiled shaders, and the passes that the build adds to vkd3d's compiler.
#include "tests/gpu/fixture.h"

namespace offstage::test {
namespace {

// vkd3d's compiler loads `red` into r0.x, and then the rest with `mov r0.yzw, cb0[0].xyzw`.
const gpu::Shader kPacked{"packed", R"(
cbuffer Packed : register(b0) {
  float unused;
  float3 rest;
  float red;
};

float4 vertex_main(uint vertex : SV_VertexID) : SV_Position {
  return float4(vertex == 1 ? 3.0 : -1.0, vertex == 2 ? 3.0 : -1.0, 0, 1);
}

float4 pixel_main() : SV_Target {
  float one = red;
  [unroll] for (int i = 0; i < SQUARINGS; ++i) one *= one;
  return float4(one, rest);
}
)"};

// Each store marked "live" is followed by another to the same place, and only one path or a later round reads it.
const gpu::Shader kStores{"stores", R"(
struct State {
  uint2 pair;
  uint last;
  uint unread;
};

State stepped(State state, uint round) {
  state.pair = state.pair.yx + uint2(state.last, 1);
  state.last = 2 * round;  // Live.
  state.unread += round;
  return state;
}

float4 vertex_main(uint vertex : SV_VertexID) : SV_Position {
  return float4(vertex == 1 ? 3.0 : -1.0, vertex == 2 ? 3.0 : -1.0, 0, 1);
}

float4 pixel_main(float4 place : SV_Position) : SV_Target {
  uint x = (uint)place.x;
  State state = (State)0;
  uint2 list[2];
  list[0] = uint2(10, 20);  // Live.
  list[1] = uint2(30, 40);  // Live.
  list[x & 1] = uint2(50, 60);
  uint left = 7;  // Live.
  uint round = 0;
  [loop] while (round < x) {
    state = stepped(state, ++round);
    left = 8;  // Live.
    if (round == 2) break;
    left = 9;
  }
  uint2 half_written = uint2(1, 2);  // Live.
  half_written.x = 3;
  if (x == 3) half_written.y = 4;
  state.last = 0;
  return float4(16 * state.pair.x + state.pair.y, list[0].y + list[1].x, left,
                16 * half_written.yx.x + half_written.yx.y) / 255;
}
)"};

using Bytecode = GpuTest;

// Each squaring adds seven words, so the repaired code ends at every place in its checksum's block of sixteen.
TEST_F(Bytecode, AMoveOfThreeComponentsLeavesTheFourthAloneAtAnyLength) {
  const gpu::Texture& target = color_target();
  for (int squarings = 0; squarings < 16; ++squarings) {
    run_pass({.colors = {{&target, 0, {plan::Begin::kClear, plan::End::kPreserve}}}}, [&] {
      list.draw_screen({.program = {kPacked, gpu::define("SQUARINGS", squarings)}},
                       {.constants = {list.constants(std::array{0.0F, 0.2F, 0.4F, 0.6F, 1.0F})}});
    });
    EXPECT_EQ(read(target), Row(kWidth, 0x996633FF)) << squarings;
  }
}

TEST_F(Bytecode, NoStoreThatALoadCanSeeIsDropped) {
  const gpu::Texture& target = color_target();
  run_pass({.colors = {{&target, 0, {plan::Begin::kClear, plan::End::kPreserve}}}},
           [&] { list.draw_screen({.program = {kStores}}, {}); });
  EXPECT_EQ(read(target), (Row{0x23075A00, 0x23094601, 0x23085A31, 0x43084631}));
}

}  // namespace
}  // namespace offstage::test
