#include "renderer/import/stb.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "common/error.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_FAILURE_USERMSG
#define STBI_NO_STDIO
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
#define STBI_ONLY_HDR
#define STBI_ONLY_TGA
#include <stb_image.h>

namespace offstage::import {
namespace {

// Past the end of a file stb reads zeros, reports nothing, and in a Radiance file may never stop. So it reads through
// this, which notes the overrun and supplies the byte that ends every loop of the format.
struct Reader {
  std::string_view rest;
  char filler = rest.starts_with("#?") ? '\n' : '\0';
  bool overran = false;

  static int read(void* self, char* out, int size) {
    Reader& reader = *static_cast<Reader*>(self);
    const std::size_t count = reader.rest.copy(out, static_cast<std::size_t>(size));
    reader.rest.remove_prefix(count);
    // Only when it fills its own buffer does stb ask for more than it needs.
    const bool reading_ahead = size == static_cast<int>(sizeof(stbi__context::buffer_start)) && count > 0;
    std::fill(out + count, out + size, reader.filler);
    if (reading_ahead) return static_cast<int>(count);
    reader.overran = reader.overran || count < static_cast<std::size_t>(size);
    return size;
  }

  static void skip(void* self, int size) {
    Reader& reader = *static_cast<Reader*>(self);
    reader.rest.remove_prefix(std::min(reader.rest.size(), static_cast<std::size_t>(size)));
  }

  static int at_end(void* /*self*/) { return 0; }
};

constexpr stbi_io_callbacks kCallbacks{Reader::read, Reader::skip, Reader::at_end};

template <typename Sample, typename Load>
void decode(std::string_view bytes, Load load, int channels, std::vector<Sample>& samples) {
  // The formats pack pixels no tighter than this, so a stub that claims to be huge is refused at once.
  const std::size_t most_pixels_per_byte = bytes.starts_with("GIF8") ? 4096 : 128;
  Reader reader{bytes};
  int width = 0;
  int height = 0;
  std::unique_ptr<Sample, decltype(&stbi_image_free)> pixels(nullptr, stbi_image_free);
  reader.overran = samples.size() / static_cast<std::size_t>(channels) > bytes.size() * most_pixels_per_byte;
  if (!reader.overran) pixels.reset(load(&kCallbacks, &reader, &width, &height, nullptr, channels));
  if (reader.overran) throw Error(Reason::kInvalidAsset, "the picture is truncated");
  if (!pixels) throw Error(Reason::kInvalidAsset, fmt::format("the picture is damaged: {}", stbi_failure_reason()));
  if (static_cast<std::size_t>(int64_t{width} * height * channels) != samples.size()) {
    throw Error(Reason::kInvalidAsset, "the picture is damaged: its header gives two sizes");
  }
  std::copy_n(pixels.get(), samples.size(), samples.begin());
}

}  // namespace

ImageSize measure_with_stb(std::string_view bytes) {
  int width = 0;
  int height = 0;
  const auto header = static_cast<int>(std::min<std::size_t>(bytes.size(), 1 << 20));
  if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), header, &width, &height, nullptr) == 0) {
    throw Error(Reason::kInvalidAsset,
                fmt::format("its {} bytes are not a whole picture in a format that Offstage reads (PNG, JPEG, WebP, "
                            "TGA, BMP, TIFF or GIF; for environments also Radiance and OpenEXR)",
                            bytes.size()));
  }
  // A BMP whose rows run downwards has a negative height.
  return {static_cast<uint32_t>(width), static_cast<uint32_t>(std::abs(int64_t{height}))};
}

void decode_with_stb(std::string_view bytes, scene::Image& image) {
  decode(bytes, stbi_load_from_callbacks, 4, image.rgba);
}

void decode_with_stb(std::string_view bytes, scene::Panorama& panorama) {
  decode(bytes, stbi_loadf_from_callbacks, 3, panorama.rgb);
}

}  // namespace offstage::import
