// Data that a shader reads with a variable index.
#pragma once

#include "renderer/gpu/device/resources.h"

namespace offstage::gpu {

// The range as a Buffer<float4>. It is bound as a texture is.
View float4_view(Device& device, const BufferRange& range);

}  // namespace offstage::gpu
