#include "client/golden/picture.h"

#include <fmt/format.h>
#include <spng.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <cstdlib>
#include <memory>

#include "common/error.h"

namespace offstage::golden {
namespace {

using PngContext = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

Picture blank(std::string_view name, uint32_t width, uint32_t height) {
  require_size(name, width, height);
  return {width, height, std::vector<uint8_t>(std::size_t{width} * height * 4)};
}

Picture decode_png(std::string_view name, std::string_view bytes) {
  const auto require = [&](int code) {
    if (code != 0) throw unreadable_picture(name, spng_strerror(code));
  };
  const PngContext context(spng_ctx_new(0), spng_ctx_free);
  require(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  spng_ihdr header{};
  require(spng_get_ihdr(context.get(), &header));
  Picture picture = blank(name, header.width, header.height);
  require(spng_decode_image(context.get(), picture.rgba.data(), picture.rgba.size(), SPNG_FMT_RGBA8, SPNG_DECODE_TRNS));
  return picture;
}

Picture decode_jpeg(std::string_view name, std::string_view bytes) {
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  const auto require = [&](int code) {
    if (code != 0) throw unreadable_picture(name, tjGetErrorStr2(decoder.get()));
  };
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const auto size = static_cast<unsigned long>(bytes.size());
  int width = 0, height = 0, subsampling = 0, color_space = 0;
  require(tjDecompressHeader3(decoder.get(), data, size, &width, &height, &subsampling, &color_space));
  Picture picture = blank(name, width, height);
  require(tjDecompress2(decoder.get(), data, size, picture.rgba.data(), width, 0, height, TJPF_RGBA, 0));
  return picture;
}

Picture decode_webp(std::string_view name, std::string_view bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  int width = 0, height = 0;
  if (WebPGetInfo(data, bytes.size(), &width, &height) == 0)
    throw unreadable_picture(name, "it is not a whole WebP file");
  Picture picture = blank(name, width, height);
  if (WebPDecodeRGBAInto(data, bytes.size(), picture.rgba.data(), picture.rgba.size(), width * 4) == nullptr) {
    throw unreadable_picture(name, "the WebP file is damaged or animated");
  }
  return picture;
}

}  // namespace

Error unreadable_picture(std::string_view name, std::string_view cause) {
  return {Reason::kInvalidAsset, fmt::format("cannot read the picture \"{}\": {}", name, cause)};
}

void require_size(std::string_view name, uint32_t width, uint32_t height) {
  if (width <= kMaxSide && height <= kMaxSide) return;
  throw Error(Reason::kLimitExceeded,
              fmt::format("the picture \"{}\" is {}x{}; the limit is {} a side", name, width, height, kMaxSide));
}

Picture decode_picture(std::string_view name, std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return decode_png(name, bytes);
  if (bytes.starts_with("\xFF\xD8")) return decode_jpeg(name, bytes);
  if (bytes.starts_with("RIFF")) return decode_webp(name, bytes);
  if (bytes.starts_with("version https://git-lfs"))
    throw unreadable_picture(name, "it is a Git LFS pointer; run git lfs pull");
  throw unreadable_picture(name, bytes.empty() ? "the file is empty" : "it is not a PNG, JPEG or WebP file");
}

std::string encode_png(const Picture& picture) {
  const auto require = [](int code) {
    if (code != 0) throw Error(Reason::kInternal, fmt::format("cannot encode a PNG: {}", spng_strerror(code)));
  };
  const PngContext context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_ihdr header{
      .width = picture.width, .height = picture.height, .bit_depth = 8, .color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
  require(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
  require(spng_set_ihdr(context.get(), &header));
  require(
      spng_encode_image(context.get(), picture.rgba.data(), picture.rgba.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE));
  std::size_t size = 0;
  int code = 0;
  const std::unique_ptr<void, void (*)(void*)> buffer(spng_get_png_buffer(context.get(), &size, &code), std::free);
  require(code);
  return {static_cast<const char*>(buffer.get()), size};
}

}  // namespace offstage::golden
