#include "renderer/import/ktx2.h"

#include <basisu_transcoder.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>

#include "common/error.h"

namespace offstage::import {
namespace {

constexpr std::size_t kFormatOffset = 12;

[[noreturn]] void fail() { throw Error(Reason::kInvalidAsset, "the KTX2 picture is damaged or truncated"); }

[[noreturn]] void refuse(const char* what) {
  throw Error(Reason::kUnsupportedExtension,
              std::string("the KTX picture ") + what + ": encode it with \"ktx create --encode uastc\", or use a PNG");
}

void open(basist::ktx2_transcoder& file, std::string_view bytes) {
  static std::once_flag tables;
  std::call_once(tables, basist::basisu_transcoder_init);
  uint32_t format = 0;
  if (bytes.size() < kFormatOffset + sizeof format || bytes.size() > UINT32_MAX) fail();
  if (!bytes.starts_with("\xABKTX 20")) refuse("is of version 1");
  std::memcpy(&format, &bytes[kFormatOffset], sizeof format);
  if (format != 0) refuse("is neither ETC1S nor UASTC");
  if (!file.init(bytes.data(), static_cast<uint32_t>(bytes.size()))) fail();
  if (!file.is_etc1s() && !file.is_uastc()) refuse("is neither ETC1S nor UASTC");
  if (file.get_faces() > 1 || file.get_layers() > 1) refuse("is a cube or an array");
  // The transcoder believes what a level says that it inflates to.
  constexpr uint64_t kBlockBytes = 16;
  const uint64_t blocks = ((uint64_t{file.get_width()} + 3) / 4) * ((uint64_t{file.get_height()} + 3) / 4);
  if (file.get_level_index()[0].m_uncompressed_byte_length.get_uint64() > blocks * kBlockBytes) fail();
}

// A picture of two channels keeps its second in alpha. It is mostly a normal map, whose third they imply.
void spread_channels(std::vector<uint8_t>& rgba) {
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    const double z =
        std::sqrt(std::max(1 - std::pow((rgba[i] / 127.5) - 1, 2) - std::pow((rgba[i + 3] / 127.5) - 1, 2), 0.0));
    rgba[i + 1] = std::exchange(rgba[i + 3], uint8_t{255});
    rgba[i + 2] = static_cast<uint8_t>(std::lround((z + 1) * 127.5));
  }
}

}  // namespace

ImageSize measure_ktx2(std::string_view bytes) {
  basist::ktx2_transcoder file;
  open(file, bytes);
  return {file.get_width(), file.get_height()};
}

void decode_ktx2(std::string_view bytes, scene::Image& image) {
  basist::ktx2_transcoder file;
  open(file, bytes);
  if (!file.start_transcoding() || !file.transcode_image_level(0, 0, 0, image.rgba.data(), image.width * image.height,
                                                               basist::transcoder_texture_format::cTFRGBA32))
    fail();
  if (file.is_etc1s() ? file.get_dfd_channel_id1() == basist::KTX2_DF_CHANNEL_ETC1S_GGG
                      : file.get_dfd_channel_id0() == basist::KTX2_DF_CHANNEL_UASTC_RRRG)
    spread_channels(image.rgba);
}

}  // namespace offstage::import
