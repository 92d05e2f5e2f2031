#include "renderer/import/images.h"

#include <fmt/format.h>
#include <spng.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/import/json.h"
#include "renderer/import/ktx2.h"
#include "renderer/import/stb.h"
#include "renderer/import/tiff.h"

namespace offstage::import {
namespace {

struct Codec {
  ImageSize (*measure)(std::string_view bytes);
  void (*decode)(std::string_view bytes, scene::Image& image);  // The image has its size and its memory already.
};

[[noreturn]] void fail(std::string_view format, std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the {} picture is damaged or truncated: {}", format, problem));
}

const uint8_t* data_of(std::string_view bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }

void check_png(int status) {
  if (status != 0) fail("PNG", spng_strerror(status));
}

auto open_png(std::string_view bytes) {
  std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png(spng_ctx_new(0), spng_ctx_free);
  if (!png) throw std::bad_alloc();
  check_png(spng_set_png_buffer(png.get(), bytes.data(), bytes.size()));
  // Compressed text and colour profiles, which glTF says to ignore, could otherwise expand without limit.
  constexpr std::size_t kMetadataBytes = std::size_t{256} << 20;
  check_png(spng_set_chunk_limits(png.get(), kMetadataBytes, kMetadataBytes));
  return png;
}

ImageSize measure_png(std::string_view bytes) {
  spng_ihdr header{};
  check_png(spng_get_ihdr(open_png(bytes).get(), &header));
  return {header.width, header.height};
}

void decode_png(std::string_view bytes, scene::Image& image) {
  check_png(
      spng_decode_image(open_png(bytes).get(), image.rgba.data(), image.rgba.size(), SPNG_FMT_RGBA8, SPNG_DECODE_TRNS));
}

class Jpeg {
 public:
  explicit Jpeg(std::string_view bytes) : bytes_(bytes) {
    if (!handle_) throw std::bad_alloc();
    if (bytes.size() > UINT32_MAX)
      throw Error(Reason::kLimitExceeded, "the JPEG file is larger than the limit of 4 GiB");
    int subsampling = 0;
    check(tjDecompressHeader3(handle_.get(), data_of(bytes), length(), &width_, &height_, &subsampling, &space_));
    if (width_ <= 0 || height_ <= 0) fail("JPEG", "it has no frame");
  }

  ImageSize size() const { return {static_cast<uint32_t>(width_), static_cast<uint32_t>(height_)}; }

  void decode(std::vector<uint8_t>& rgba) {
    const bool inks = space_ == TJCS_CMYK || space_ == TJCS_YCCK;
    check(tjDecompress2(handle_.get(), data_of(bytes_), length(), rgba.data(), width_, 0, height_,
                        inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_LIMITSCANS));
    // Inks are stored inverted, so 255 is none.
    for (std::size_t i = 0; inks && i < rgba.size(); i += 4) {
      for (std::size_t c = i; c < i + 3; ++c) rgba[c] = static_cast<uint8_t>((rgba[c] * rgba[i + 3] + 127) / 255);
      rgba[i + 3] = 255;
    }
  }

 private:
  unsigned long length() const { return static_cast<unsigned long>(bytes_.size()); }

  // Cameras and editors leave much to warn of in whole pictures. Only the message tells those warnings apart: the
  // library counts missing data as a warning too, and so it does any error that follows one. It reports just the first
  // warning.
  void check(int status) const {
    if (status == 0) return;
    const std::string_view message = tjGetErrorStr2(handle_.get());
    constexpr std::array kHarmless{"extraneous bytes", "unknown JFIF revision", "Unknown Adobe color transform",
                                   "Invalid SOS parameters", "Inconsistent progression"};
    const auto said = [&](const char* words) { return message.find(words) != std::string_view::npos; };
    if (std::ranges::none_of(kHarmless, said)) fail("JPEG", message);
    const std::size_t last_scan = bytes_.rfind("\xFF\xDA");
    if (bytes_.find("\xFF\xD9", last_scan) == std::string_view::npos) fail("JPEG", "its last scan has no end");
  }

  std::unique_ptr<void, decltype(&tjDestroy)> handle_{tjInitDecompress(), tjDestroy};
  std::string_view bytes_;
  int width_ = 0;
  int height_ = 0;
  int space_ = 0;
};

ImageSize measure_jpeg(std::string_view bytes) { return Jpeg(bytes).size(); }
void decode_jpeg(std::string_view bytes, scene::Image& image) { Jpeg(bytes).decode(image.rgba); }

ImageSize measure_webp(std::string_view bytes) {
  int width = 0;
  int height = 0;
  if (WebPGetInfo(data_of(bytes), bytes.size(), &width, &height) == 0) fail("WebP", "its header cannot be read");
  return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
}

void decode_webp(std::string_view bytes, scene::Image& image) {
  const auto pitch = static_cast<int>(image.width * 4);
  if (WebPDecodeRGBAInto(data_of(bytes), bytes.size(), image.rgba.data(), image.rgba.size(), pitch) == nullptr) {
    fail("WebP", "it does not decode to one still picture");
  }
}

// By content, since extensions and MIME types are often wrong.
Codec codec_of(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return {measure_png, decode_png};
  if (bytes.starts_with("\xFF\xD8")) return {measure_jpeg, decode_jpeg};
  if (bytes.starts_with("RIFF")) return {measure_webp, decode_webp};
  if (is_tiff(bytes)) return {measure_tiff, decode_tiff};
  if (bytes.starts_with("\xABKTX")) return {measure_ktx2, decode_ktx2};
  return {measure_with_stb, decode_with_stb};
}

void labelled(const EncodedImage& image, const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    if (!image.label) throw;
    throw Error(error.reason(), fmt::format("{}: {}", image.label(), error.what()));
  }
}

}  // namespace

void admit_image(Context& context, ImageSize size) {
  if (size.pixels() == 0) throw Error(Reason::kInvalidAsset, "the picture has no pixels");
  const uint32_t limit = context.options().limits.image_size;
  if (size.width > limit || size.height > limit) {
    throw Error(Reason::kLimitExceeded,
                fmt::format("the picture is {}x{}, but the limit is {} pixels a side", size.width, size.height, limit));
  }
  context.spend(Resource::kPixels, size.pixels(), [] { return "the picture"; });
}

std::vector<scene::Image> load_images(Context& context, std::span<const EncodedImage> images) {
  std::vector<scene::Image> loaded(images.size());
  for (std::size_t i = 0; i < images.size(); ++i) {
    labelled(images[i], [&] {
      const ImageSize size = codec_of(images[i].bytes).measure(images[i].bytes);
      admit_image(context, size);
      loaded[i] = {.width = size.width, .height = size.height};
    });
  }
  parallel_for(images.size(), [&](std::size_t i) {
    if (!loaded[i].large()) {
      loaded[i] = decode_image(images[i]);
      return;
    }
    loaded[i].encoded = images[i].bytes;
    if (images[i].label) loaded[i].label = images[i].label();
  });
  return loaded;
}

scene::Image decode_image(const EncodedImage& encoded) {
  scene::Image image;
  labelled(encoded, [&] {
    const Codec codec = codec_of(encoded.bytes);
    const ImageSize size = codec.measure(encoded.bytes);
    image = {.width = size.width, .height = size.height, .rgba = std::vector<uint8_t>(4 * size.pixels())};
    codec.decode(encoded.bytes, image);
  });
  return image;
}

scene::Image placeholder_image() {
  constexpr uint32_t kSize = 64;
  constexpr uint32_t kSquare = 8;
  scene::Image image{.width = kSize, .height = kSize};
  for (uint32_t i = 0; i < kSize * kSize; ++i) {
    const uint8_t green = (i % kSize / kSquare + i / kSize / kSquare) % 2 == 0 ? 0 : 255;
    image.rgba.insert(image.rgba.end(), {255, green, 255, 255});
  }
  return image;
}

void report_missing_texture(Context& context, std::string_view file, const LazyText& what) {
  const auto message = [&] {
    const char* cause = valid_utf8(file) == file ? "" : " (its name is not written in UTF-8)";
    return fmt::format("{} names the texture {}, which is missing{}", what(), quote(file), cause);
  };
  if (!context.options().placeholder_textures) {
    throw Error(Reason::kMissingAsset,
                message() + ": supply it (from another folder, with --allow-read), or ask for placeholder textures");
  }
  context.warn(message);
}

}  // namespace offstage::import
