// stb_image_write as it comes, which the project's PNG encoder is measured against.
#pragma once

#include <string>

#include "renderer/encode/encode.h"

namespace offstage::bench {

std::string stock_png(const encode::Pixels<uint8_t>& pixels);

}  // namespace offstage::bench
