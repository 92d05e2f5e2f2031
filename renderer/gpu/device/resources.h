// Buffers and textures, each with the views it needs. A command list keeps alive what it uses.
#pragma once

#include <array>
#include <compare>
#include <memory>
#include <string>
#include <vector>

#include "renderer/check/trace.h"
#include "renderer/d3d12.h"
#include "renderer/gpu/device/descriptors.h"

namespace offstage::gpu {

class Resource {
 public:
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;

  ID3D12Resource* native() const { return resource_.Get(); }
  const std::shared_ptr<check::Resource>& tracked() const { return tracked_; }  // Null unless in checked mode.

 protected:
  Resource() = default;
  ~Resource() = default;

  void create(Device& device, const std::string& name, const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
              D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE* clear);

  ComPtr<ID3D12Resource> resource_;
  std::shared_ptr<check::Resource> tracked_;
};

// What a shader reads or writes.
struct View {
  const Resource* resource = nullptr;
  Descriptor descriptor;
  uint32_t first_mip = 0;
  uint32_t mips = 1;
};

// One in the default heap rests in COMMON, and with `writable` a compute shader can write it. One in an upload heap
// stays mapped. One in a readback heap is mapped only while it is read, as the debug layer asks.
class Buffer : public Resource {
 public:
  Buffer(Device& device, const std::string& name, uint64_t size, D3D12_HEAP_TYPE heap, bool writable = false);

  uint64_t size() const { return size_; }
  D3D12_GPU_VIRTUAL_ADDRESS address() const { return address_; }
  std::byte* data() const { return data_; }

  // The first bytes of a readback buffer, for as long as the result lives.
  std::shared_ptr<const std::byte> read(uint64_t bytes) const;

 private:
  uint64_t size_;
  D3D12_GPU_VIRTUAL_ADDRESS address_ = 0;
  std::byte* data_ = nullptr;
};

struct BufferRange {
  const Buffer* buffer = nullptr;
  uint64_t offset = 0;
  uint64_t size = 0;

  D3D12_GPU_VIRTUAL_ADDRESS address() const { return buffer->address() + offset; }
  std::byte* data() const { return buffer->data() + offset; }
  UINT view_size() const;  // Throws kLimitExceeded beyond the 32 bits that a view has.

  bool operator==(const BufferRange&) const = default;
};

enum class Usage : uint8_t { kSampled, kRenderTarget, kDepth, kStorage };

// Depth is reversed, so every target is cleared to zero, and that is its optimised clear value.
struct TextureDesc {
  uint32_t width = 1;
  uint32_t height = 1;
  DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM;
  Usage usage = Usage::kSampled;
  uint32_t samples = 1;
  uint32_t mips = 1;
  bool shared = false;  // Between queues. Only for single-sample colour. It decays to COMMON after each list.

  auto operator<=>(const TextureDesc&) const = default;
};

uint32_t bytes_per_pixel(DXGI_FORMAT format);
bool has_stencil(DXGI_FORMAT format);
uint64_t texture_bytes(const TextureDesc& desc);

// How a mip level lies in a buffer that it is copied to or from.
struct Footprint {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t row_bytes = 0;
  uint32_t pitch = 0;

  uint64_t size() const { return uint64_t{pitch} * height; }
};
Footprint footprint(const TextureDesc& desc, uint32_t mip = 0);

class Texture : public Resource {
 public:
  Texture(Device& device, const std::string& name, const TextureDesc& desc, D3D12_RESOURCE_STATES state);

  // Takes on a swap chain's buffer, which is in the PRESENT state.
  Texture(Device& device, const std::string& name, ComPtr<ID3D12Resource> back_buffer);

  const TextureDesc& desc() const { return desc_; }

  // For shaders to read. A texture with stencil has none.
  View view() const { return {this, view_, 0, desc_.mips}; }
  View view_from(Device& device, uint32_t first_mip) const;
  View mip_view(uint32_t mip) const { return {this, desc_.mips == 1 ? view_ : mip_views_[mip], mip, 1}; }

  // For a compute shader to write, or a pass to attach, as the usage says.
  View target(uint32_t mip = 0) const { return {this, targets_[mip], mip, 1}; }

 private:
  TextureDesc desc_;
  Descriptor view_;
  std::vector<Descriptor> mip_views_;
  std::vector<Descriptor> targets_;
};

}  // namespace offstage::gpu
