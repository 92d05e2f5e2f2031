#include "renderer/import/panorama.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <fmt/format.h>
#include <openexr.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/error.h"
#include "renderer/import/images.h"
#include "renderer/import/stb.h"

namespace offstage::import {
namespace {

scene::Panorama allocate(Context& context, ImageSize size) {
  admit_image(context, size);
  return {.width = size.width, .height = size.height, .rgb = std::vector<float>(size.pixels() * 3)};
}

class ExrStream : public Imf::IStream {
 public:
  explicit ExrStream(std::string_view bytes) : Imf::IStream("environment"), bytes_(bytes) {}

  bool read(char* out, int count) override {
    const auto size = static_cast<std::size_t>(count);
    if (position_ > bytes_.size() || size > bytes_.size() - position_) throw Iex::InputExc("It ends early.");
    position_ += bytes_.copy(out, size, position_);
    return position_ < bytes_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

 private:
  std::string_view bytes_;
  uint64_t position_ = 0;
};

// OpenEXR's C++ reader allocates whatever size an attribute claims. Its C reader compares that with the file's.
void check_exr_attributes(std::string_view bytes) {
  exr_context_initializer_t source = EXR_DEFAULT_CONTEXT_INITIALIZER;
  source.flags = EXR_CONTEXT_FLAG_STRICT_HEADER;
  source.user_data = &bytes;
  source.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  source.size_fn = [](exr_const_context_t, void* file) {
    return static_cast<int64_t>(static_cast<std::string_view*>(file)->size());
  };
  source.read_fn = [](exr_const_context_t, void* file, void* out, uint64_t size, uint64_t offset,
                      exr_stream_error_func_ptr_t) {
    const std::string_view all = *static_cast<std::string_view*>(file);
    return static_cast<int64_t>(offset < all.size() ? all.copy(static_cast<char*>(out), size, offset) : 0);
  };
  exr_context_t reader = nullptr;
  const exr_result_t result = exr_start_read(&reader, "environment", &source);
  exr_finish(&reader);
  if (result != EXR_ERR_SUCCESS) throw Iex::InputExc(exr_get_default_error_message(result));
}

// Opening the file allocates by the sizes in its header, so they are checked first.
scene::Panorama allocate_for_exr(Context& context, std::string_view bytes) {
  check_exr_attributes(bytes);
  ExrStream stream(bytes);
  stream.seekg(4);
  int version = 0;
  stream.read(reinterpret_cast<char*>(&version), sizeof version);
  Imf::Header header;
  header.readFrom(stream, version);
  const auto side = [](int64_t low, int64_t high) {
    return static_cast<uint32_t>(std::clamp<int64_t>(high - low + 1, 0, UINT32_MAX));
  };
  const Imath::Box2i window = header.dataWindow();
  if (header.hasTileDescription()) {
    const Imf::TileDescription& tile = header.tileDescription();
    const uint32_t limit = context.options().limits.image_size;
    if (std::max(tile.xSize, tile.ySize) > limit) {
      throw Error(Reason::kLimitExceeded,
                  fmt::format("the picture's tiles are {}x{}, but the limit is {} pixels a side", tile.xSize,
                              tile.ySize, limit));
    }
  }
  return allocate(context, {side(window.min.x, window.max.x), side(window.min.y, window.max.y)});
}

scene::Panorama read_exr(Context& context, std::string_view bytes) try {
  scene::Panorama panorama = allocate_for_exr(context, bytes);
  ExrStream stream(bytes);
  Imf::InputFile file(stream);
  const Imath::Box2i window = file.header().dataWindow();
  const Imf::ChannelList& channels = file.header().channels();
  const bool grey = channels.findChannel("R") == nullptr;
  if (grey && (channels.findChannel("Y") == nullptr || channels.findChannel("RY") != nullptr)) {
    throw Error(Reason::kInvalidAsset, "the OpenEXR picture needs channels named R, G and B, or Y alone");
  }

  if (window.size() + Imath::V2i(1) !=
      Imath::V2i(static_cast<int>(panorama.width), static_cast<int>(panorama.height))) {
    throw Error(Reason::kInvalidAsset, "the OpenEXR picture is damaged: its header gives two sizes");
  }
  Imf::FrameBuffer frame;
  const std::array<const char*, 3> names{grey ? "Y" : "R", "G", "B"};
  for (std::size_t c = 0; c < names.size(); ++c) {
    frame.insert(names[c], Imf::Slice::Make(Imf::FLOAT, &panorama.rgb[c], window, 3 * sizeof(float)));
  }
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  for (std::size_t i = 0; grey && i < panorama.rgb.size(); ++i) panorama.rgb[i] = panorama.rgb[i - i % 3];
  return panorama;
} catch (const Iex::BaseExc& error) {
  throw Error(Reason::kInvalidAsset, fmt::format("the OpenEXR picture is damaged or truncated: {}", error.what()));
}

scene::Panorama read_radiance(Context& context, std::string_view bytes) {
  scene::Panorama panorama = allocate(context, measure_with_stb(bytes));
  decode_with_stb(bytes, panorama);
  return panorama;
}

scene::Panorama read_srgb(Context& context, std::string_view bytes) {
  const std::array encoded{EncodedImage{.bytes = bytes}};
  scene::Image image = std::move(load_images(context, encoded).front());
  if (image.rgba.empty()) image = decode_image({.bytes = bytes});
  std::array<float, 256> linear{};
  for (std::size_t i = 0; i < linear.size(); ++i) linear[i] = linear_from_srgb(static_cast<float>(i) / 255);
  scene::Panorama panorama{image.width, image.height, std::vector<float>(image.rgba.size() / 4 * 3)};
  for (std::size_t i = 0; i < panorama.rgb.size(); ++i) panorama.rgb[i] = linear[image.rgba[i / 3 * 4 + i % 3]];
  return panorama;
}

}  // namespace

float linear_from_srgb(float encoded) {
  return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

scene::Panorama read_panorama(Context& context, std::string_view bytes) {
  const bool exr = bytes.starts_with("\x76\x2F\x31\x01");
  if (!exr && !bytes.starts_with("#?")) return read_srgb(context, bytes);
  scene::Panorama panorama = exr ? read_exr(context, bytes) : read_radiance(context, bytes);
  // A sun too bright for a half float is stored as infinity, and stands for the brightest that there is.
  constexpr float kLargestHalf = 65504;
  constexpr float kBrightest = 1e20F;  // Sums of these stay finite.
  for (float& value : panorama.rgb) {
    if (!(value > 0)) value = 0;
    value = std::isinf(value) ? kLargestHalf : std::min(value, kBrightest);
  }
  return panorama;
}

}  // namespace offstage::import
