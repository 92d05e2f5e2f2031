// KTX2 pictures of Basis Universal's ETC1S and UASTC, which are those of KHR_texture_basisu.
#pragma once

#include <string_view>

#include "renderer/import/images.h"

namespace offstage::import {

ImageSize measure_ktx2(std::string_view bytes);
// Its finest level. The others are made from that, as every picture's are.
void decode_ktx2(std::string_view bytes, scene::Image& image);

}  // namespace offstage::import
