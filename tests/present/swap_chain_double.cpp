#include "tests/present/swap_chain_double.h"

#include <gtest/gtest.h>

#include <utility>

#include "renderer/gpu/device/command_list.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::test {

class SwapChainDouble::Chain final : public present::SwapChain {
 public:
  explicit Chain(SwapChainDouble& record) : record_(record) { make_buffers(); }

  ~Chain() override {
    EXPECT_FALSE(record_.fullscreen) << "released in fullscreen";
    record_.released = true;
  }

  bool allows_tearing() const override { return record_.desc.tearing && record_.supports_tearing; }
  uint32_t buffer_count() const override { return record_.desc.buffers; }
  uint32_t current_index() override { return index_; }

  ComPtr<ID3D12Resource> buffer(uint32_t index) override {
    ++record_.fetches;
    return record_.buffers_.at(index).native();
  }

  bool present(uint32_t sync_interval, bool tear) override {
    if (std::exchange(record_.leaves_fullscreen_at_present, false)) record_.fullscreen = false;
    if (record_.fullscreen != buffers_are_fullscreen_) return false;
    record_.presents.push_back({.index = index_, .sync_interval = sync_interval, .tear = tear});
    const uint64_t count = record_.presents.size();
    if (record_.holds_frames) {
      gpu::check_result(record_.device_.present_queue().native()->Wait(record_.gate_.Get(), count), "Wait");
    }
    // Backwards, in uneven strides, and never the same one twice running.
    index_ = static_cast<uint32_t>((index_ + buffer_count() - 1 - (count / 3 % (buffer_count() - 1))) % buffer_count());
    record_.present_count = count;
    return true;
  }

  void resize_buffers(present::Size size) override {
    for (const gpu::Texture& buffer : record_.buffers_) {
      buffer.native()->AddRef();
      EXPECT_EQ(buffer.native()->Release(), 1U) << "ResizeBuffers with a buffer still held";
    }
    ++record_.resizes;
    record_.desc.size = size;
    make_buffers();
  }

  void resize_target(present::Size size) override { record_.target = size; }
  void set_fullscreen(bool fullscreen) override { record_.fullscreen = fullscreen; }
  bool fullscreen() override { return record_.fullscreen; }

 private:
  void make_buffers() {
    const gpu::TextureDesc desc{
        .width = record_.desc.size.width, .height = record_.desc.size.height, .usage = gpu::Usage::kRenderTarget};
    record_.buffers_.clear();
    while (record_.buffers_.size() < buffer_count()) {
      record_.buffers_.emplace_back(record_.device_, "the double's buffer", desc, D3D12_RESOURCE_STATE_PRESENT);
    }
    buffers_are_fullscreen_ = record_.fullscreen;
    index_ = buffer_count() - 1;
  }

  SwapChainDouble& record_;
  uint32_t index_ = 0;
  bool buffers_are_fullscreen_ = false;
};

SwapChainDouble::SwapChainDouble(gpu::Device& device) : device_(device) {
  gpu::check_result(device.native()->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&gate_)), "CreateFence");
}

present::SwapChainFactory SwapChainDouble::factory() {
  return [this](gpu::Device& /*device*/, const present::SwapChainDesc& wanted) {
    desc = wanted;
    return std::make_unique<Chain>(*this);
  };
}

void SwapChainDouble::let_through(uint64_t count) { gpu::check_result(gate_->Signal(count), "Signal"); }

// As the compositor does, it goes behind checked mode's back.
std::vector<uint8_t> SwapChainDouble::read(uint32_t index) const {
  const gpu::Texture& buffer = buffers_.at(index);
  const gpu::Footprint rows = gpu::footprint(buffer.desc());
  const gpu::Buffer readback(device_, "screen", rows.size(), D3D12_HEAP_TYPE_READBACK);
  const D3D12_TEXTURE_COPY_LOCATION from{.pResource = buffer.native(),
                                         .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
  const D3D12_TEXTURE_COPY_LOCATION to{
      .pResource = readback.native(),
      .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
      .PlacedFootprint = {.Footprint = {buffer.desc().format, rows.width, rows.height, 1, rows.pitch}}};

  gpu::CommandList list(device_, device_.present_queue());
  const auto transition = [&](D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
    const D3D12_RESOURCE_BARRIER barrier = gpu::transition_barrier(buffer.native(), 0, before, after);
    list.native()->ResourceBarrier(1, &barrier);
  };
  list.begin();
  transition(D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_COPY_SOURCE);
  list.native()->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
  transition(D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_RESOURCE_STATE_PRESENT);
  device_.wait(list.submit());

  const std::shared_ptr<const std::byte> bytes = readback.read(rows.size());
  std::vector<uint8_t> pixels;
  for (uint32_t y = 0; y < rows.height; ++y) {
    const auto* row = reinterpret_cast<const uint8_t*>(bytes.get()) + (y * rows.pitch);
    pixels.insert(pixels.end(), row, row + rows.row_bytes);
  }
  return pixels;
}

}  // namespace offstage::test
