#include "renderer/gpu/device/buffer_view.h"

#include "renderer/gpu/device/device.h"

namespace offstage::gpu {

View float4_view(Device& device, const BufferRange& range) {
  constexpr uint64_t kStride = 4 * sizeof(float);
  D3D12_SHADER_RESOURCE_VIEW_DESC desc{.Format = DXGI_FORMAT_R32G32B32A32_FLOAT,
                                       .ViewDimension = D3D12_SRV_DIMENSION_BUFFER,
                                       .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
  desc.Buffer = {.FirstElement = range.offset / kStride, .NumElements = static_cast<UINT>(range.size / kStride)};
  View view{range.buffer, device.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV).allocate()};
  device.native()->CreateShaderResourceView(range.buffer->native(), &desc, *view.descriptor);
  return view;
}

}  // namespace offstage::gpu
