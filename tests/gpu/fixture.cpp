#include "tests/gpu/fixture.h"

#include "common/error.h"
#include "tests/support/rendering.h"

namespace offstage::test {

const gpu::Shader kPaint{"paint", R"(
cbuffer Paint : register(b0) {
  float4 color;
  float4 depth;
};

#ifdef ADDS
Texture2D<float4> source : register(t0);
float4 value_at(int2 pixel) { return (uint4(round((color + source.Load(int3(pixel, 0))) * 255)) & 255) / 255.0; }
#else
float4 value_at(int2 pixel) { return color; }
#endif

float4 vertex_main(uint vertex : SV_VertexID) : SV_Position {
  return float4(vertex == 1 ? 3.0 : -1.0, vertex == 2 ? 3.0 : -1.0, depth.x, 1);
}

float4 pixel_main(float4 position : SV_Position) : SV_Target { return value_at(int2(position.xy)); }

RWTexture2D<unorm float4> result : register(u0);

[numthreads(8, 8, 1)]
void compute_main(uint3 thread : SV_DispatchThreadID) {
  if (thread.x < 4 && thread.y < 1) result[thread.xy] = value_at(int2(thread.xy));
}
)"};

std::array<float, 4> color_of(uint32_t pixel) {
  const auto channel = [&](uint32_t shift) { return static_cast<float>((pixel >> shift) & 255U) / 255; };
  return {channel(0), channel(8), channel(16), channel(24)};
}

gpu::DeviceOptions options_reporting_to(std::vector<std::string>* const& violations) {
  gpu::DeviceOptions options = device_options();
  options.on_violation = [&violations](const std::string& violation) {
    if (violations == nullptr) throw Error(Reason::kRuleViolation, violation);
    violations->push_back(violation);
  };
  return options;
}

GpuTest::GpuTest() : device(options_reporting_to(violations)), list(device, device.direct_queue()) {}

const gpu::Texture& GpuTest::texture(gpu::TextureDesc desc, D3D12_RESOURCE_STATES state) {
  desc.width = kWidth;
  return textures_.emplace_back(device, "texture " + std::to_string(textures_.size()), desc, state);
}

const gpu::Texture& GpuTest::color_target(uint32_t samples) {
  return texture({.usage = gpu::Usage::kRenderTarget, .samples = samples}, D3D12_RESOURCE_STATE_RENDER_TARGET);
}

const gpu::Texture& GpuTest::depth_target(DXGI_FORMAT format) {
  return texture({.format = format, .usage = gpu::Usage::kDepth}, D3D12_RESOURCE_STATE_DEPTH_WRITE);
}

void GpuTest::run(const std::function<void()>& record) {
  list.begin();
  record();
  device.wait(list.submit());
}

void GpuTest::run_pass(const gpu::RenderPass& pass, const std::function<void()>& draws) {
  run([&] {
    list.begin_pass(pass);
    draws();
    list.end_pass();
  });
}

void GpuTest::copy_back(const gpu::Texture& texture, D3D12_RESOURCE_STATES state) {
  run([&] {
    list.barrier(texture, state, D3D12_RESOURCE_STATE_COPY_SOURCE);
    readback.record(list, texture);
    list.barrier(texture, D3D12_RESOURCE_STATE_COPY_SOURCE, state);
  });
}

void GpuTest::paint(const gpu::Rect& where, uint32_t pixel, gpu::Depth mode, float depth) {
  list.set_viewport(where);
  list.draw_screen({.program = {kPaint}, .depth = mode},
                   {.constants = {list.constants(Paint{color_of(pixel), {depth}})}});
}

}  // namespace offstage::test
