// The repair of compiled shaders.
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

}  // namespace
}  // namespace offstage::test
