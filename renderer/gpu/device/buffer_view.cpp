#include "renderer/gpu/device/buffer_view.h"

#include "renderer/gpu/device/device.h"

namespace offstage::gpu {
namespace {

constexpr DXGI_FORMAT kRaw = DXGI_FORMAT_R32_TYPELESS;

UINT stride_of(DXGI_FORMAT format) { return format == kRaw || format == DXGI_FORMAT_R32_UINT ? 4 : 16; }

View new_view(Device& device, const BufferRange& range) {
  return {range.buffer, device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV).allocate()};
}

View shader_view(Device& device, const BufferRange& range, DXGI_FORMAT format) {
  D3D12_SHADER_RESOURCE_VIEW_DESC desc{.Format = format,
                                       .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
                                       .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  desc.Buffer = {.FirstElement = range.offset / stride_of(format),
                 .NumElements = range.view_size() / stride_of(format),
                 .Flags = format == kRaw ? D3D12_BUFFER_SRV_FLAG_RAW : D3D12_BUFFER_SRV_FLAG_NONE};
  View view = new_view(device, range);
  device.native()->CreateShaderResourceView(range.buffer->native(), &desc, *view.descriptor);
  return view;
}

View target_view(Device& device, const BufferRange& range, DXGI_FORMAT format) {
  D3D12_UNORDERED_ACCESS_VIEW_DESC desc{.Format = format, .ViewDimension = D3D12_UAV_DIMENSION_BUFFER};
  desc.Buffer = {.FirstElement = range.offset / stride_of(format),
                 .NumElements = range.view_size() / stride_of(format),
                 .Flags = format == kRaw ? D3D12_BUFFER_UAV_FLAG_RAW : D3D12_BUFFER_UAV_FLAG_NONE};
  View view = new_view(device, range);
  device.native()->CreateUnorderedAccessView(range.buffer->native(), nullptr, &desc, *view.descriptor);
  return view;
}

}  // namespace

View float4_view(Device& device, const BufferRange& range) {
  return shader_view(device, range, DXGI_FORMAT_R32G32B32A32_FLOAT);
}

View float4_target(Device& device, const BufferRange& range) {
  return target_view(device, range, DXGI_FORMAT_R32G32B32A32_FLOAT);
}

View uint4_view(Device& device, const BufferRange& range) {
  return shader_view(device, range, DXGI_FORMAT_R32G32B32A32_UINT);
}

View uint4_target(Device& device, const BufferRange& range) {
  return target_view(device, range, DXGI_FORMAT_R32G32B32A32_UINT);
}

View uint_target(Device& device, const BufferRange& range) { return target_view(device, range, DXGI_FORMAT_R32_UINT); }

View raw_view(Device& device, const BufferRange& range) { return shader_view(device, range, kRaw); }
View raw_target(Device& device, const BufferRange& range) { return target_view(device, range, kRaw); }

}  // namespace offstage::gpu
