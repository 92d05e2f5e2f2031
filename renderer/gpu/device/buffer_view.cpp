#include "renderer/gpu/device/buffer_view.h"

#include "renderer/gpu/device/device.h"

namespace offstage::gpu {

namespace {

View shader_view(Device& device, const BufferRange& range, DXGI_FORMAT format, UINT stride,
                 D3D12_BUFFER_SRV_FLAGS flags) {
  D3D12_SHADER_RESOURCE_VIEW_DESC desc{.Format = format,
                                       .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
                                       .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  desc.Buffer = {.FirstElement = range.offset / stride, .NumElements = range.view_size() / stride, .Flags = flags};
  View view{range.buffer, device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV).allocate()};
  device.native()->CreateShaderResourceView(range.buffer->native(), &desc, *view.descriptor);
  return view;
}

}  // namespace

View float4_view(Device& device, const BufferRange& range) {
  return shader_view(device, range, DXGI_FORMAT_R32G32B32A32_FLOAT, 16, D3D12_BUFFER_SRV_FLAG_NONE);
}

View raw_view(Device& device, const BufferRange& range) {
  return shader_view(device, range, DXGI_FORMAT_R32_TYPELESS, 4, D3D12_BUFFER_SRV_FLAG_RAW);
}

View raw_target(Device& device, const BufferRange& range) {
  D3D12_UNORDERED_ACCESS_VIEW_DESC desc{.Format = DXGI_FORMAT_R32_TYPELESS,
                                        .ViewDimension = D3D12_UAV_DIMENSION_BUFFER};
  desc.Buffer = {
      .FirstElement = range.offset / 4, .NumElements = range.view_size() / 4, .Flags = D3D12_BUFFER_UAV_FLAG_RAW};
  View view{range.buffer, device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV).allocate()};
  device.native()->CreateUnorderedAccessView(range.buffer->native(), nullptr, &desc, *view.descriptor);
  return view;
}

}  // namespace offstage::gpu
