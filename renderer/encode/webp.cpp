#include <webp/encode.h>

#include <memory>

#include "renderer/encode/check.h"
#include "renderer/encode/encode.h"

namespace offstage::encode {

std::string webp(const Pixels<uint8_t>& pixels, int quality) {
  check("WebP", pixels, {3, 4}, kMaxWebpSide);
  check_quality("WebP", quality);

  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0) {
    throw Error(Reason::kInternal, "libwebp is not the version that Offstage was built with");
  }
  config.quality = static_cast<float>(quality);
  if (quality == 100) {
    constexpr int kEffort = 1;  // Of 9. More takes many times as long for a few per cent.
    WebPConfigLosslessPreset(&config, kEffort);
    config.exact = 1;
  }

  WebPMemoryWriter writer;
  WebPMemoryWriterInit(&writer);
  const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> writer_owner(&writer, WebPMemoryWriterClear);
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> picture_owner(&picture, WebPPictureFree);
  picture.use_argb = config.lossless;
  picture.width = static_cast<int>(pixels.width);
  picture.height = static_cast<int>(pixels.height);
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &writer;

  const auto load = pixels.channels == 4 ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (load(&picture, pixels.values.data(), static_cast<int>(pixels.width * pixels.channels)) == 0 ||
      WebPEncode(&config, &picture) == 0) {
    throw Error(Reason::kLimitExceeded,
                fmt::format("libwebp could not hold a {}x{} picture (its error {}); use a smaller size, or PNG",
                            pixels.width, pixels.height, static_cast<int>(picture.error_code)));
  }
  return {reinterpret_cast<const char*>(writer.mem), writer.size};
}

}  // namespace offstage::encode
