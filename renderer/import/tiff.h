// TIFF pictures, through libtiff. Of several pages, the first is read.
#pragma once

#include <string_view>

#include "renderer/import/images.h"

namespace offstage::import {

bool is_tiff(std::string_view bytes);
ImageSize measure_tiff(std::string_view bytes);
void decode_tiff(std::string_view bytes, scene::Image& image);  // It has its size and its memory already.

}  // namespace offstage::import
