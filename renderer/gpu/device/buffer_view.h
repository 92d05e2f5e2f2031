// Data that a shader reads with a variable index. A range starts at a multiple of 16.
#pragma once

#include "renderer/gpu/device/resources.h"

namespace offstage::gpu {

// A view holds at most 2^27 elements.
inline constexpr uint64_t kMostRawBytes = uint64_t{4} << 27;

// The range as a Buffer<float4> or an RWBuffer<float4>. A view is bound as a texture is.
View float4_view(Device& device, const BufferRange& range);
View float4_target(Device& device, const BufferRange& range);

View uint4_view(Device& device, const BufferRange& range);
View uint4_target(Device& device, const BufferRange& range);

// As an RWBuffer<uint>, the only target that every shader compiler and adapter here can also read.
View uint_target(Device& device, const BufferRange& range);

// As a ByteAddressBuffer, and as an RWByteAddressBuffer.
View raw_view(Device& device, const BufferRange& range);
View raw_target(Device& device, const BufferRange& range);

}  // namespace offstage::gpu
