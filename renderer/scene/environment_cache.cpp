// An environment as the disk cache keeps it: a header, its arrays, and a CRC-32 of all those.
#include <isa-l/crc.h>

#include <array>
#include <span>

#include "renderer/scene/environment.h"

namespace offstage::scene {
namespace {

// Raise it whenever the layout, or anything that prefilter() gives, changes.
constexpr uint32_t kVersion = 2;

constexpr std::array kMagic{'O', 'F', 'F', 'S', 'E', 'N', 'V', '\n'};
constexpr std::size_t kAtlasValues = std::size_t{4} * kAtlasWidth * kAtlasHeight;

struct Header {
  std::array<char, 8> magic = kMagic;
  uint32_t version = kVersion;
  uint32_t sky_width = 0;
  uint32_t sky_height = 0;
  float sky_scale = 1;
  uint32_t suns = 0;
};

uint32_t checksum(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

template <typename Value>
void put(std::string& bytes, std::span<const Value> values) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

template <typename Value>
std::vector<Value> take(std::string_view& bytes, std::size_t count) {
  std::vector<Value> values(count);
  bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(Value));
  bytes.remove_prefix(count * sizeof(Value));
  return values;
}

std::size_t size_with(std::size_t sky_values, std::size_t suns) {
  return sizeof(Header) + ((kAtlasValues + sky_values) * sizeof(uint16_t)) + (suns * sizeof(Sun)) +
         (kOverheadCount * sizeof(glm::vec3)) + sizeof(SkyParts) + sizeof(uint32_t);
}

}  // namespace

std::string serialize(const Environment& environment) {
  std::string bytes;
  bytes.reserve(size_with(environment.sky.rgba.size(), environment.suns.size()));
  put<Header>(bytes, std::array{Header{.sky_width = environment.sky.width,
                                       .sky_height = environment.sky.height,
                                       .sky_scale = environment.sky_scale,
                                       .suns = static_cast<uint32_t>(environment.suns.size())}});
  put<uint16_t>(bytes, environment.atlas.rgba);
  put<uint16_t>(bytes, environment.sky.rgba);
  put<Sun>(bytes, environment.suns);
  put<glm::vec3>(bytes, environment.overhead);
  put<SkyParts>(bytes, std::span(&environment.parts, 1));
  put<uint32_t>(bytes, std::array{checksum(bytes)});
  return bytes;
}

std::optional<Environment> deserialize_environment(std::string_view bytes) {
  if (bytes.size() < size_with(0, 0)) return std::nullopt;
  std::string_view rest = bytes;
  const Header header = take<Header>(rest, 1)[0];
  const uint64_t sky_texels = uint64_t{header.sky_width} * header.sky_height;
  if (header.magic != kMagic || header.version != kVersion || sky_texels == 0 || sky_texels > bytes.size() ||
      bytes.size() != size_with(4 * sky_texels, header.suns)) {
    return std::nullopt;
  }
  Environment environment{.atlas = {kAtlasWidth, kAtlasHeight, take<uint16_t>(rest, kAtlasValues)},
                          .sky = {header.sky_width, header.sky_height, take<uint16_t>(rest, 4 * sky_texels)},
                          .sky_scale = header.sky_scale,
                          .suns = take<Sun>(rest, header.suns),
                          .overhead = take<glm::vec3>(rest, kOverheadCount),
                          .parts = take<SkyParts>(rest, 1)[0]};
  const uint32_t expected = checksum(bytes.substr(0, bytes.size() - rest.size()));
  if (take<uint32_t>(rest, 1)[0] != expected) return std::nullopt;
  return environment;
}

}  // namespace offstage::scene
