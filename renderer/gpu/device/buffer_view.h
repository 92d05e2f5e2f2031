// Data that a shader reads with a variable index.
#pragma once

#include "renderer/gpu/device/resources.h"

namespace offstage::gpu {

// The range as a Buffer<float4>. It is bound as a texture is.
View float4_view(Device& device, const BufferRange& range);

// As a ByteAddressBuffer, and as an RWByteAddressBuffer. The range starts at a multiple of 16.
View raw_view(Device& device, const BufferRange& range);
View raw_target(Device& device, const BufferRange& range);

}  // namespace offstage::gpu
