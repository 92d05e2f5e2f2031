#include <turbojpeg.h>

#include <memory>
#include <vector>

#include "renderer/encode/check.h"
#include "renderer/encode/encode.h"

namespace offstage::encode {

// Blends the sRGB values themselves, as a browser does with the PNG on a white page.
std::vector<uint8_t> over_white(std::span<const uint8_t> rgba) {
  std::vector<uint8_t> rgb(rgba.size() / 4 * 3);
  for (std::size_t pixel = 0; pixel < rgba.size() / 4; ++pixel) {
    const int alpha = rgba[(4 * pixel) + 3];
    for (std::size_t i = 0; i < 3; ++i) {
      rgb[(3 * pixel) + i] = static_cast<uint8_t>(255 - ((((255 - rgba[(4 * pixel) + i]) * alpha) + 127) / 255));
    }
  }
  return rgb;
}

std::string jpeg(const Pixels<uint8_t>& pixels, int quality) {
  check("JPEG", pixels, {3, 4});
  check_quality("JPEG", quality);
  const std::vector<uint8_t> flattened = pixels.channels == 4 ? over_white(pixels.values) : std::vector<uint8_t>();
  const uint8_t* rgb = pixels.channels == 4 ? flattened.data() : pixels.values.data();

  const std::unique_ptr<void, int (*)(tjhandle)> compressor(tjInitCompress(), tjDestroy);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;  // The library's own type.
  // Halved chroma smears the sharp coloured edges that renders are full of.
  const int chroma = quality >= 90 ? TJSAMP_444 : TJSAMP_420;
  const int status =
      tjCompress2(compressor.get(), rgb, static_cast<int>(pixels.width), 0, static_cast<int>(pixels.height), TJPF_RGB,
                  &bytes, &size, chroma, quality, TJFLAG_ACCURATEDCT);
  const std::unique_ptr<unsigned char, void (*)(unsigned char*)> owner(bytes, tjFree);
  if (status != 0) {
    throw Error(Reason::kInternal, fmt::format("encoding a JPEG failed: {}", tjGetErrorStr2(compressor.get())));
  }
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace offstage::encode
