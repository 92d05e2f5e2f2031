// A checked device, a command list and tiny textures, for tests below the level of a frame.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "renderer/gpu/device/readback.h"

namespace offstage::test {

// Textures are four pixels wide and one high. An RGBA8 pixel is 0xAABBGGRR.
using Row = std::vector<uint32_t>;
inline constexpr uint32_t kWidth = 4;
inline constexpr gpu::Rect kLeftHalf{.width = 2, .height = 1};
inline constexpr gpu::Rect kWholeRow{.width = kWidth, .height = 1};

std::array<float, 4> color_of(uint32_t pixel);

// Fills the viewport with a colour at a depth, or a storage texture with the colour. With ADDS, the pixels of t0 are
// added, modulo 256 in each channel.
extern const gpu::Shader kPaint;
struct Paint {
  std::array<float, 4> color{};
  std::array<float, 4> depth{};
};

class GpuTest : public testing::Test {
 protected:
  GpuTest();

  // Colour starts as RENDER_TARGET, depth as DEPTH_WRITE. They last as long as the test.
  const gpu::Texture& color_target(uint32_t samples = 1);
  const gpu::Texture& depth_target(DXGI_FORMAT format = DXGI_FORMAT_D32_FLOAT);
  const gpu::Texture& texture(gpu::TextureDesc desc, D3D12_RESOURCE_STATES state);

  // Each of these records one list, submits it and waits.
  void run(const std::function<void()>& record);
  void run_pass(const gpu::RenderPass& pass, const std::function<void()>& draws = [] {});
  template <typename Channel = uint32_t>
  std::vector<Channel> read(const gpu::Texture& texture,
                            D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_RENDER_TARGET) {
    copy_back(texture, state);
    return readback.read<Channel>();
  }

  void paint(const gpu::Rect& where, uint32_t pixel, gpu::Depth mode = gpu::Depth::kIgnore, float depth = 0);

  // Checked mode throws, as it does by default, unless a test sets this to see what a mistake does to the pixels.
  std::vector<std::string>* violations = nullptr;
  gpu::Device device;
  gpu::Readback readback;
  gpu::CommandList list;

 private:
  void copy_back(const gpu::Texture& texture, D3D12_RESOURCE_STATES state);

  std::deque<gpu::Texture> textures_;
};

// The options of tests/support/rendering.h. Violations go to the list if there is one, and are otherwise thrown.
gpu::DeviceOptions options_reporting_to(std::vector<std::string>* const& violations);

}  // namespace offstage::test
