// The formats that stb_image decodes for us: Radiance, TGA, BMP and GIF.
#pragma once

#include <string_view>

#include "renderer/import/images.h"
#include "renderer/scene/image.h"

namespace offstage::import {

ImageSize measure_with_stb(std::string_view bytes);

// Each fills a picture that has the measured size and its memory already.
void decode_with_stb(std::string_view bytes, scene::Image& image);
void decode_with_stb(std::string_view bytes, scene::Panorama& panorama);

}  // namespace offstage::import
