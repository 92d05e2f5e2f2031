// Makes a texture's smaller levels.
#pragma once

#include "renderer/scene/image.h"

namespace offstage::scene {

// The next level down: each texel is the mean of the area it covers, taken in linear light if the colour is sRGB.
Image halve(const Image& image, bool srgb);

// Makes the texels whose alpha is at least `cutoff` opaque, and the others transparent black. In every level made from
// that, alpha is the share that is solid, and colour is premultiplied by it. Returns whether there are both kinds.
bool cut_out(Image& image, uint8_t cutoff);

}  // namespace offstage::scene
