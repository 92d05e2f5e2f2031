#include "renderer/gpu/device/resources.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "renderer/gpu/device/device.h"
#include "renderer/gpu/device/names.h"
#include "renderer/gpu/runtime/hresult.h"

namespace offstage::gpu {
namespace {

D3D12_RESOURCE_DESC resource_desc(const TextureDesc& desc) {
  constexpr std::array kUsageFlags{D3D12_RESOURCE_FLAG_NONE, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
                                   D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS};
  D3D12_RESOURCE_FLAGS flags = kUsageFlags[static_cast<std::size_t>(desc.usage)];
  // Without this, vkd3d leaves a texture to one Vulkan queue family.
  if (desc.shared) flags |= D3D12_RESOURCE_FLAG_ALLOW_SIMULTANEOUS_ACCESS;
  return {.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
          .Width = desc.width,
          .Height = desc.height,
          .DepthOrArraySize = 1,
          .MipLevels = static_cast<UINT16>(desc.mips),
          // Only a typeless depth texture can also be read as a colour.
          .Format = desc.format == DXGI_FORMAT_D32_FLOAT ? DXGI_FORMAT_R32_TYPELESS : desc.format,
          .SampleDesc = {.Count = desc.samples},
          .Flags = flags};
}

Descriptor shader_view(Device& device, const Texture& texture, uint32_t first_mip, uint32_t mips) {
  const TextureDesc& desc = texture.desc();
  D3D12_SHADER_RESOURCE_VIEW_DESC view{
      .Format = desc.format == DXGI_FORMAT_D32_FLOAT ? DXGI_FORMAT_R32_FLOAT : desc.format,
      .ViewDimension = desc.samples > 1 ? D3D12_SRV_DIMENSION_TEXTURE2DMS : D3D12_SRV_DIMENSION_TEXTURE2D,
      .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  view.Texture2D = {.MostDetailedMip = first_mip, .MipLevels = mips};
  Descriptor descriptor = device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV).allocate();
  device.native()->CreateShaderResourceView(texture.native(), &view, *descriptor);
  return descriptor;
}

Descriptor target_view(Device& device, const Texture& texture, uint32_t mip) {
  const TextureDesc& desc = texture.desc();
  Descriptor descriptor;
  if (desc.usage == Usage::kStorage) {
    D3D12_UNORDERED_ACCESS_VIEW_DESC view{.Format = desc.format, .ViewDimension = D3D12_UAV_DIMENSION_TEXTURE2D};
    view.Texture2D = {.MipSlice = mip};
    descriptor = device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV).allocate();
    device.native()->CreateUnorderedAccessView(texture.native(), nullptr, &view, *descriptor);
  } else if (desc.usage == Usage::kDepth) {
    D3D12_DEPTH_STENCIL_VIEW_DESC view{
        .Format = desc.format,
        .ViewDimension = desc.samples > 1 ? D3D12_DSV_DIMENSION_TEXTURE2DMS : D3D12_DSV_DIMENSION_TEXTURE2D};
    view.Texture2D = {.MipSlice = mip};
    descriptor = device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_DSV).allocate();
    device.native()->CreateDepthStencilView(texture.native(), &view, *descriptor);
  } else {
    D3D12_RENDER_TARGET_VIEW_DESC view{
        .Format = desc.format,
        .ViewDimension = desc.samples > 1 ? D3D12_RTV_DIMENSION_TEXTURE2DMS : D3D12_RTV_DIMENSION_TEXTURE2D};
    view.Texture2D = {.MipSlice = mip};
    descriptor = device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV).allocate();
    device.native()->CreateRenderTargetView(texture.native(), &view, *descriptor);
  }
  return descriptor;
}

}  // namespace

void Resource::create(Device& device, const std::string& name, const D3D12_RESOURCE_DESC& desc, D3D12_HEAP_TYPE heap,
                      D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE* clear) {
  const D3D12_HEAP_PROPERTIES properties{.Type = heap};
  if (device.injected().full) check_result(E_OUTOFMEMORY, "CreateCommittedResource", name);
  check_result(device.native()->CreateCommittedResource(&properties, D3D12_HEAP_FLAG_NONE, &desc, state, clear,
                                                        IID_PPV_ARGS(&resource_)),
               "CreateCommittedResource", name);
  device.count_allocation();
  set_name(*resource_.Get(), name);
  if (device.checker() != nullptr) tracked_ = check::make_resource(name, desc, heap, state);
}

Buffer::Buffer(Device& device, const std::string& name, uint64_t size, D3D12_HEAP_TYPE heap, bool writable)
    : size_(size) {
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
  if (heap == D3D12_HEAP_TYPE_UPLOAD) state = D3D12_RESOURCE_STATE_GENERIC_READ;
  if (heap == D3D12_HEAP_TYPE_READBACK) state = D3D12_RESOURCE_STATE_COPY_DEST;
  create(device, name,
         {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
          .Width = size,
          .Height = 1,
          .DepthOrArraySize = 1,
          .MipLevels = 1,
          .SampleDesc = {.Count = 1},
          .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
          .Flags = writable ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS : D3D12_RESOURCE_FLAG_NONE},
         heap, state, nullptr);
  address_ = resource_->GetGPUVirtualAddress();
  if (heap == D3D12_HEAP_TYPE_UPLOAD) {
    const D3D12_RANGE nothing_read{0, 0};
    void* data = nullptr;
    check_result(resource_->Map(0, &nothing_read, &data), "Map", name);
    data_ = static_cast<std::byte*>(data);
  }
}

std::shared_ptr<const std::byte> Buffer::read(uint64_t bytes) const {
  const D3D12_RANGE range{0, static_cast<SIZE_T>(bytes)};
  void* data = nullptr;
  check_result(resource_->Map(0, &range, &data), "Map", "readback");
  return {static_cast<const std::byte*>(data), [resource = resource_](const std::byte*) {
            const D3D12_RANGE nothing_written{0, 0};
            resource->Unmap(0, &nothing_written);
          }};
}

UINT BufferRange::view_size() const {
  if (size <= UINT32_MAX) return static_cast<UINT>(size);
  throw Error(Reason::kLimitExceeded,
              fmt::format("one draw needs {} bytes of a buffer, but Direct3D's limit is 4 GiB", size));
}

uint32_t bytes_per_pixel(DXGI_FORMAT format) {
  switch (format) {
    case DXGI_FORMAT_R8_UNORM:
      return 1;
    case DXGI_FORMAT_R16_FLOAT:
      return 2;
    case DXGI_FORMAT_R8G8B8A8_UNORM:
    case DXGI_FORMAT_R8G8B8A8_UNORM_SRGB:
    case DXGI_FORMAT_B8G8R8A8_UNORM:
    case DXGI_FORMAT_R10G10B10A2_UNORM:
    case DXGI_FORMAT_R32_FLOAT:
    case DXGI_FORMAT_R32_UINT:
    case DXGI_FORMAT_D32_FLOAT:
    case DXGI_FORMAT_D32_FLOAT_S8X24_UINT:  // Its depth plane.
      return 4;
    case DXGI_FORMAT_R32G32_FLOAT:
    case DXGI_FORMAT_R32G32_UINT:
    case DXGI_FORMAT_R16G16B16A16_FLOAT:
    case DXGI_FORMAT_R16G16B16A16_SNORM:
    case DXGI_FORMAT_R16G16B16A16_UNORM:
      return 8;
    case DXGI_FORMAT_R32G32B32A32_FLOAT:
      return 16;
    default:
      throw Error(Reason::kInternal, fmt::format("the size of DXGI format {} is not known", static_cast<int>(format)));
  }
}

bool has_stencil(DXGI_FORMAT format) { return format == DXGI_FORMAT_D32_FLOAT_S8X24_UINT; }

Footprint footprint(const TextureDesc& desc, uint32_t mip) {
  constexpr uint32_t kAlignment = D3D12_TEXTURE_DATA_PITCH_ALIGNMENT;
  const uint32_t width = std::max(desc.width >> mip, 1U);
  const uint32_t row_bytes = width * bytes_per_pixel(desc.format);
  return {.width = width,
          .height = std::max(desc.height >> mip, 1U),
          .row_bytes = row_bytes,
          .pitch = (row_bytes + kAlignment - 1) / kAlignment * kAlignment};
}

uint64_t texture_bytes(const TextureDesc& desc) {
  uint64_t bytes = 0;
  for (uint32_t mip = 0; mip < desc.mips; ++mip) bytes += footprint(desc, mip).size() * desc.samples;
  return bytes;
}

Texture::Texture(Device& device, const std::string& name, const TextureDesc& desc, D3D12_RESOURCE_STATES state)
    : desc_(desc) {
  const D3D12_CLEAR_VALUE clear{.Format = desc.format};
  const bool attachment = desc.usage == Usage::kRenderTarget || desc.usage == Usage::kDepth;
  create(device, name, resource_desc(desc), D3D12_HEAP_TYPE_DEFAULT, state, attachment ? &clear : nullptr);
  if (!has_stencil(desc.format)) view_ = shader_view(device, *this, 0, desc.mips);
  for (uint32_t mip = 0; desc.usage != Usage::kSampled && mip < desc.mips; ++mip) {
    targets_.push_back(target_view(device, *this, mip));
    if (desc.mips > 1) mip_views_.push_back(shader_view(device, *this, mip, 1));
  }
}

View Texture::view_from(Device& device, uint32_t first_mip) const {
  const uint32_t mips = desc_.mips - first_mip;
  return {this, first_mip == 0 ? view_ : shader_view(device, *this, first_mip, mips), first_mip, mips};
}

Texture::Texture(Device& device, const std::string& name, ComPtr<ID3D12Resource> back_buffer) {
  resource_ = std::move(back_buffer);
  const D3D12_RESOURCE_DESC desc = returned(resource_.Get(), &ID3D12Resource::GetDesc);
  desc_ = {.width = static_cast<uint32_t>(desc.Width),
           .height = desc.Height,
           .format = desc.Format,
           .usage = Usage::kRenderTarget};
  if (device.checker() != nullptr) {
    tracked_ = check::make_resource(name, desc, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_PRESENT);
  }
  targets_.push_back(target_view(device, *this, 0));
}

}  // namespace offstage::gpu
