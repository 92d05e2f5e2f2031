// Cameras store a photograph as the sensor lay, with a note of how to turn it.
#pragma once

#include <string_view>

#include "renderer/scene/image.h"

namespace offstage::import {

// `file` is what the image was decoded from. Only a JPEG's note is read.
scene::Image upright(scene::Image image, std::string_view file);

}  // namespace offstage::import
