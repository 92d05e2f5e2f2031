// PNG through stb_image_write, with ISA-L in place of its own compressor and checksum.
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

#include "renderer/encode/check.h"
#include "renderer/encode/encode.h"

namespace {

// stb frees the result, and takes null for failure.
unsigned char* deflate_with_isal(unsigned char* data, int size, int* compressed_size, int /*level*/) {
  // What does not compress is stored, at five bytes for each 64 KiB.
  const auto capacity = static_cast<uint32_t>(size + (size / 8192) + 1024);
  // Not thread_local: with MinGW, such a destructor can deadlock with another thread that is ending.
  std::vector<uint8_t> scratch(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  auto* const compressed = static_cast<unsigned char*>(std::malloc(capacity));
  if (compressed == nullptr) return nullptr;

  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = scratch.data();
  stream->level_buf_size = static_cast<uint32_t>(scratch.size());
  stream->gzip_flag = IGZIP_ZLIB;
  stream->next_in = data;
  stream->next_out = compressed;
  stream->avail_out = capacity;

  // ISA-L's fast loop, when it begins a stream, hashes the stream's address in place of its first bytes, and for one
  // address in a few thousand that changes the output. A first block too short for that loop keeps files identical.
  const int opening = std::min(size, 16);
  stream->avail_in = static_cast<uint32_t>(opening);
  stream->flush = SYNC_FLUSH;
  const int opened = isal_deflate(stream.get());
  stream->avail_in += static_cast<uint32_t>(size - opening);
  stream->flush = NO_FLUSH;
  stream->end_of_stream = 1;
  if (opened != COMP_OK || isal_deflate(stream.get()) != COMP_OK || stream->internal_state.state != ZSTATE_END) {
    std::free(compressed);
    return nullptr;
  }
  *compressed_size = static_cast<int>(stream->total_out);
  return compressed;
}

}  // namespace

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS deflate_with_isal
#define STBIW_CRC32(data, size) crc32_gzip_refl(0, data, static_cast<uint64_t>(size))
#include <stb_image_write.h>

namespace offstage::encode {
namespace {

constexpr int kUpFilter = 2;
constexpr std::size_t kHeaderBegin = 12;  // The IHDR chunk's name, after the signature and its length.
constexpr std::size_t kBitDepthAt = 24;
constexpr std::size_t kColorTypeAt = 25;
constexpr std::size_t kHeaderCrcAt = 29;
constexpr std::size_t kHeaderEnd = 33;

enum class Content : uint8_t { kSrgb, kData, kGrey16 };

// stb writes only eight-bit samples. Its grey with alpha has the bytes of sixteen-bit grey, so only the header differs.
void relabel_as_grey16(std::span<unsigned char> file) {
  file[kBitDepthAt] = 16;
  file[kColorTypeAt] = 0;
  const uint32_t crc = crc32_gzip_refl(0, &file[kHeaderBegin], kHeaderCrcAt - kHeaderBegin);
  for (uint32_t i = 0; i < 4; ++i) file[kHeaderCrcAt + i] = static_cast<unsigned char>(crc >> (24 - (8 * i)));
}

std::string write(const Pixels<uint8_t>& pixels, Content content) {
  // One filter for every row compresses renders about as well as trying all five.
  static std::once_flag filter_chosen;
  std::call_once(filter_chosen, [] { stbi_write_force_png_filter = kUpFilter; });

  int size = 0;
  const std::unique_ptr<unsigned char, void (*)(void*)> file(
      stbi_write_png_to_mem(pixels.values.data(), 0, static_cast<int>(pixels.width), static_cast<int>(pixels.height),
                            static_cast<int>(pixels.channels), &size),
      std::free);
  if (!file) {
    throw Error(Reason::kOutOfMemory, fmt::format("no memory to encode a {}x{} PNG", pixels.width, pixels.height));
  }
  if (content == Content::kGrey16) relabel_as_grey16({file.get(), kHeaderEnd});

  // Length, name, the perceptual rendering intent, CRC.
  constexpr std::string_view kSrgbChunk("\0\0\0\1sRGB\0\xAE\xCE\x1C\xE9", 13);
  const std::string_view plain(reinterpret_cast<const char*>(file.get()), static_cast<std::size_t>(size));
  std::string bytes;
  bytes.reserve(plain.size() + kSrgbChunk.size());
  bytes += plain.substr(0, kHeaderEnd);
  if (content == Content::kSrgb) bytes += kSrgbChunk;
  bytes += plain.substr(kHeaderEnd);
  return bytes;
}

template <typename Value, typename Level>
Png16 write_grey16(const Pixels<Value>& pixels, const Level& level_of) {
  check("PNG", pixels, {1});
  const std::span<const Value> values = pixels.values;
  std::vector<uint16_t> samples(values.size());
  uint32_t overflowed = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto exact = level_of(values[i]);
    const auto level = static_cast<int32_t>(exact < 65536 ? exact : 65536);
    overflowed += static_cast<uint32_t>(level >> 16);
    samples[i] = static_cast<uint16_t>(((level >> 8) & 0xFF) | (level << 8));  // The high byte first.
  }
  const std::span bytes(reinterpret_cast<const uint8_t*>(samples.data()), 2 * samples.size());
  Png16 result;
  result.overflowed = overflowed;
  result.bytes = write({pixels.width, pixels.height, 2, bytes}, Content::kGrey16);
  return result;
}

}  // namespace

std::string png(const Pixels<uint8_t>& pixels) {
  check("PNG", pixels, {3, 4});
  return write(pixels, Content::kSrgb);
}

std::string grey_png(const Pixels<uint8_t>& pixels) {
  check("PNG", pixels, {1});
  return write(pixels, Content::kData);
}

Png16 depth_png(const Pixels<float>& depth, double units_per_metre) {
  if (!std::isfinite(units_per_metre) || units_per_metre <= 0) {
    throw Error(Reason::kInvalidJob,
                fmt::format("the depth scale is {}; it must be finite and above 0", units_per_metre));
  }
  return write_grey16(depth,
                      [=](float metres) { return metres > 0 ? std::max((metres * units_per_metre) + 0.5, 1.0) : 0; });
}

Png16 id_png(const Pixels<uint32_t>& ids) {
  return write_grey16(ids, [](uint32_t id) { return id; });
}

std::string normal_png(const Pixels<float>& normals) {
  check("PNG", normals, {3});
  std::vector<uint8_t> rgba(normals.values.size() / 3 * 4);
  for (std::size_t pixel = 0; pixel < rgba.size() / 4; ++pixel) {
    const std::span normal = normals.values.subspan(3 * pixel, 3);
    if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0) continue;
    for (std::size_t i = 0; i < 3; ++i) {
      rgba[(4 * pixel) + i] = static_cast<uint8_t>((std::clamp(normal[i], -1.0F, 1.0F) * 127.5F) + 128);
    }
    rgba[(4 * pixel) + 3] = 255;
  }
  return write({normals.width, normals.height, 4, rgba}, Content::kData);
}

}  // namespace offstage::encode
