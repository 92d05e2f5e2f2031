#include "tests/bench/stock_png.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace offstage::bench {

std::string stock_png(const encode::Pixels<uint8_t>& pixels) {
  std::string file;
  const auto append = [](void* out, void* data, int size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
  };
  stbi_write_png_to_func(append, &file, static_cast<int>(pixels.width), static_cast<int>(pixels.height),
                         static_cast<int>(pixels.channels), pixels.values.data(), 0);
  return file;
}

}  // namespace offstage::bench
