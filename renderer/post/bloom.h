// The glow around what is brighter than the display's white.
#pragma once

#include "renderer/draw/pass_context.h"

namespace offstage::post {

// From the linear film. The glow is at half the picture's size, and holds as much light as is above white.
gpu::TextureId add_bloom(const passes::PassContext& context, gpu::TextureId linear);

}  // namespace offstage::post
