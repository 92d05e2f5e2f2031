// Makes a texture's smaller levels.
#pragma once

#include "renderer/scene/image.h"

namespace offstage::residency {

// The next level down: each texel is the mean of the area it covers, taken in linear light if the colour is sRGB.
scene::Image halve(const scene::Image& image, bool srgb);

}  // namespace offstage::residency
