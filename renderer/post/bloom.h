// The glow around what is brighter than the display's white.
#pragma once

#include "renderer/passes/stage.h"

namespace offstage::post {

// From the linear film. The glow is at half the picture's size, and holds as much light as is above white.
gpu::TextureId add_bloom(const passes::Stage& stage, gpu::TextureId linear);

}  // namespace offstage::post
