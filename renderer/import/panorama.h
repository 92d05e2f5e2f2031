// Environment pictures, as linear radiance.
#pragma once

#include <string_view>

#include "renderer/import/context.h"
#include "renderer/scene/image.h"

namespace offstage::import {

scene::Panorama read_panorama(Context& context, std::string_view bytes);

// The sRGB transfer function, undone. Both ends are 0 to 1.
float linear_from_srgb(float encoded);

}  // namespace offstage::import
