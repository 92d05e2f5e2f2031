// Makes a texture's smaller levels.
#pragma once

#include "renderer/scene/image.h"

namespace offstage::scene {

// The next level down: each texel is the mean of the area it covers, taken in linear light if the colour is sRGB.
Image halve(const Image& image, bool srgb);

}  // namespace offstage::scene
