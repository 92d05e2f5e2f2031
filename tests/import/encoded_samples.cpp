#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <spng.h>
#include <turbojpeg.h>
#include <zip.h>

#include <array>
#include <cstdlib>

#include "renderer/encode/encode.h"
#include "tests/import/samples.h"

namespace offstage::test {

std::string png(const std::vector<uint8_t>& samples, uint32_t width, uint8_t color_type, uint8_t depth,
                uint32_t height) {
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> png(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_set_option(png.get(), SPNG_ENCODE_TO_BUFFER, 1);
  spng_ihdr header{.width = width, .height = height, .bit_depth = depth, .color_type = color_type};
  spng_set_ihdr(png.get(), &header);
  if (color_type == SPNG_COLOR_TYPE_INDEXED) {  // Opaque red, and half-clear blue.
    spng_plte palette{.n_entries = 2, .entries = {{255, 0, 0}, {0, 0, 255}}};
    spng_trns alphas{.n_type3_entries = 2, .type3_alpha = {255, 128}};
    spng_set_plte(png.get(), &palette);
    spng_set_trns(png.get(), &alphas);
  }
  EXPECT_EQ(spng_encode_image(png.get(), samples.data(), samples.size(), SPNG_FMT_RAW, SPNG_ENCODE_FINALIZE), 0);
  std::size_t size = 0;
  int status = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(spng_get_png_buffer(png.get(), &size, &status), std::free);
  return {static_cast<const char*>(bytes.get()), size};
}

std::string webp(const std::vector<uint8_t>& rgba) {
  return encode::webp({static_cast<uint32_t>(rgba.size() / 4), 1, 4, rgba}, 100);
}

std::string exr(const std::vector<float>& samples, uint32_t channels) {
  return encode::exr(encode::Pixels<float>{static_cast<uint32_t>(samples.size() / channels), 1, channels, samples});
}

std::string tga(const std::vector<uint8_t>& bgra) {
  const auto width = static_cast<uint8_t>(bgra.size() / 4);
  return bytes_of<uint8_t>({0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, width, 0, 1, 0, 32, 8}) + bytes_of(bgra);
}

std::string progressive_jpeg(uint8_t red, uint8_t green, uint8_t blue) {
  std::vector<uint8_t> rgb;
  for (int i = 0; i < 16 * 16; ++i) rgb.insert(rgb.end(), {red, green, blue});
  const std::unique_ptr<void, decltype(&tjDestroy)> jpeg(tjInitCompress(), tjDestroy);
  std::vector<uint8_t> bytes(tjBufSize(16, 16, TJSAMP_444));
  uint8_t* start = bytes.data();
  auto size = static_cast<unsigned long>(bytes.size());
  tjCompress2(jpeg.get(), rgb.data(), 16, 0, 16, TJPF_RGB, &start, &size, TJSAMP_444, 100,
              TJFLAG_PROGRESSIVE | TJFLAG_NOREALLOC);
  bytes.resize(size);
  return bytes_of(bytes);
}

std::string radiance() {
  // A row's marker and width, then a run of eight for each of the three mantissas and the exponent.
  const std::string row = bytes_of<uint8_t>({2, 2, 0, 8, 136, 128, 136, 64, 136, 32, 136, 130});
  return "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + row + row;
}

std::string gif() {
  // After the palette and the picture's place come four codes of three bits: clear, 0, 1 and end.
  return "GIF89a" + bytes_of<uint8_t>({2, 0, 1, 0, 0x80, 0, 0, 200, 100, 50, 1, 2, 3}) +
         bytes_of<uint8_t>({',', 0, 0, 0, 0, 2, 0, 1, 0, 0, 2, 2, 0x44, 0x0A, 0, ';'});
}

std::string tiff(const std::vector<uint8_t>& rgba, bool premultiplied) {
  const auto size = static_cast<uint32_t>(rgba.size());
  // Width, height, bits, RGB, where the pixels start, channels, their bytes, and the kind of alpha.
  const std::map<uint32_t, uint32_t> tags{{256, 1}, {257, size / 4}, {258, 8},    {262, 2},
                                          {273, 8}, {277, 4},        {279, size}, {338, premultiplied ? 1 : 2}};
  std::string bytes = "II" + bytes_of<uint16_t>({42}) + bytes_of<uint32_t>({8 + size}) + bytes_of(rgba) +
                      bytes_of<uint16_t>({static_cast<uint16_t>(tags.size())});
  constexpr uint32_t kShort = 3 << 16;
  for (const auto& [tag, value] : tags) bytes += bytes_of<uint32_t>({tag | kShort, 1, value});
  return bytes + bytes_of<uint32_t>({0});
}

std::string large_png(const std::vector<uint8_t>& rgba) {
  std::vector<uint8_t> samples(std::size_t{4} * 1024 * 512);
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = rgba[i % rgba.size()];
  return png(samples, 1024, 6, 8, 512);
}

std::string zip(const Folder& folder) {
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> buffer(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  zip_source_keep(buffer.get());
  zip_t* archive = zip_open_from_source(buffer.get(), ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : folder) {
    zip_file_add(archive, name.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), ZIP_FL_ENC_UTF_8);
  }
  EXPECT_EQ(zip_close(archive), 0);
  std::string bytes(1 << 16, '\0');
  zip_source_open(buffer.get());
  bytes.resize(static_cast<std::size_t>(zip_source_read(buffer.get(), bytes.data(), bytes.size())));
  zip_source_close(buffer.get());
  return bytes;
}

std::string draco_square() {
  constexpr std::array<std::array<float, 3>, 4> kCorners{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}};
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(2);
  builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  builder.AddAttribute(draco::GeometryAttribute::TEX_COORD, 2, draco::DT_FLOAT32);
  for (int attribute = 0; attribute < 2; ++attribute) {
    for (uint32_t face = 0; face < 2; ++face) {
      builder.SetAttributeValuesForFace(attribute, draco::FaceIndex(face), &kCorners[0], &kCorners[face + 1],
                                        &kCorners[face + 2]);
    }
  }
  draco::EncoderBuffer buffer;
  EXPECT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &buffer).ok());
  return {buffer.data(), buffer.size()};
}

}  // namespace offstage::test
