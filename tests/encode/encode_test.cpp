// Each format is read back, and compared with what went in.
#include "renderer/encode/encode.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStdIO.h>
#include <spng.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include "common/thread_pool.h"
#include "renderer/encode/id_regions.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

using Bytes = std::vector<uint8_t>;

Bytes noise(std::size_t count) {
  std::minstd_rand random(7);
  Bytes bytes(count);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random() >> 8U);
  return bytes;
}

const uint8_t* data_of(const std::string& file) { return reinterpret_cast<const uint8_t*>(file.data()); }

template <typename Sample>
struct Png {
  spng_ihdr header{};
  bool srgb = false;
  std::vector<Sample> samples;
};

template <typename Sample = uint8_t>
Png<Sample> read_png(const std::string& file) {
  const std::unique_ptr<spng_ctx, void (*)(spng_ctx*)> context(spng_ctx_new(0), spng_ctx_free);
  spng_set_crc_action(context.get(), SPNG_CRC_ERROR, SPNG_CRC_ERROR);
  spng_set_png_buffer(context.get(), file.data(), file.size());
  Png<Sample> png;
  std::size_t size = 0;
  EXPECT_EQ(spng_get_ihdr(context.get(), &png.header), 0);
  EXPECT_EQ(spng_decoded_image_size(context.get(), SPNG_FMT_PNG, &size), 0);
  png.samples.resize(size / sizeof(Sample));
  EXPECT_EQ(spng_decode_image(context.get(), png.samples.data(), size, SPNG_FMT_PNG, 0), 0);
  EXPECT_EQ(spng_decode_chunks(context.get()), 0);
  uint8_t intent = 0;
  png.srgb = spng_get_srgb(context.get(), &intent) == 0;
  return png;
}

template <typename Value>
std::vector<Value> read_exr(const std::string& file, const char* channel, Imf::PixelType type) {
  Imf::StdISStream stream;
  stream.str(file);
  Imf::InputFile input(stream);
  const Imath::Box2i window = input.header().dataWindow();
  if (input.header().channels().findChannel(channel) == nullptr) return {};
  std::vector<Value> values((window.max.x + 1) * (window.max.y + 1));
  Imf::FrameBuffer frame;
  frame.insert(channel, Imf::Slice::Make(type, values.data(), window));
  input.setFrameBuffer(frame);
  input.readPixels(0, window.max.y);
  return values;
}

TEST(Png, KeepsEveryByteAtAnySizeEvenOfNoise) {
  for (const auto& [width, height] :
       {std::pair(1U, 1U), {63U, 5U}, {65U, 2U}, {1919U, 300U}, {16384U, 2U}, {1U, 16384U}}) {
    for (const uint32_t channels : {3U, 4U}) {
      const Bytes pixels = noise(width * height * channels);
      const Png png = read_png(encode::png({width, height, channels, pixels}));
      EXPECT_EQ(std::pair(png.header.width, png.header.height), std::pair(width, height));
      EXPECT_TRUE(png.samples == pixels) << width;
      EXPECT_TRUE(png.srgb);
    }
  }
}

TEST(Png, CompressesAndGivesTheSameBytesOnEveryThread) {
  Bytes pixels = noise(256 * 4 * 8);
  pixels.resize(256 * 4 * 256, 200);
  const std::string expected = encode::png({256, 256, 4, pixels});
  EXPECT_LT(expected.size(), pixels.size() / 10);
  EXPECT_TRUE(read_png(expected).samples == pixels);
  std::vector<std::string> files(32);
  parallel_for(files.size(), [&](std::size_t i) { files[i] = encode::png({256, 256, 4, pixels}); });
  for (const std::string& file : files) EXPECT_TRUE(file == expected);
}

TEST(Png, GivesTheSameBytesWhereverTheHeapPutsItsCompressor) {
  Bytes pixels(8 * 8 * 4);
  std::ranges::copy(noise(64), pixels.begin() + 96);
  const std::string expected = encode::png({8, 8, 4, pixels});
  std::vector<Bytes> spacers(2048);
  for (Bytes& spacer : spacers) {
    spacer.reserve(std::size_t{1} << 16);
    ASSERT_TRUE(encode::png({8, 8, 4, pixels}) == expected);
  }
}

TEST(Png, DepthIsScaledAndRoundedAndOverflowIsZeroAndCounted) {
  const std::vector<float> depth{0, 1e-5F, 1.2344F, 1.2346F, 65.535F, 65.536F, 1e30F, 0.256F};
  const encode::Png16 file = encode::depth_png({4, 2, 1, depth}, 1000);
  const Png png = read_png<uint16_t>(file.bytes);
  EXPECT_EQ(png.header.bit_depth, 16);
  EXPECT_EQ(png.header.color_type, SPNG_COLOR_TYPE_GRAYSCALE);
  EXPECT_FALSE(png.srgb);
  EXPECT_EQ(png.samples, (std::vector<uint16_t>{0, 1, 1234, 1235, 65535, 0, 0, 256}));
  EXPECT_EQ(file.overflowed, 2U);
  EXPECT_TRUE(fails([&] { encode::depth_png({4, 2, 1, depth}, 0); }, Reason::kInvalidJob, "depth scale is 0"));
}

TEST(Png, IdsAndNormals) {
  const encode::Png16 ids = encode::id_png({4, 1, 1, std::vector<uint32_t>{0, 258, 65535, 65537}});
  EXPECT_EQ(read_png<uint16_t>(ids.bytes).samples, (std::vector<uint16_t>{0, 258, 65535, 0}));
  EXPECT_EQ(ids.overflowed, 1U);
  const Png normals = read_png(encode::normal_png({3, 1, 3, std::vector<float>{0, 0, 0, 0, 0, 1, -1, 0, 0}}));
  EXPECT_EQ(normals.samples, (Bytes{0, 0, 0, 0, 128, 128, 255, 255, 0, 128, 128, 255}));
  EXPECT_FALSE(normals.srgb);
}

TEST(Jpeg, LaysWhatIsTransparentOverWhite) {
  Bytes pixels;
  for (const uint8_t alpha : Bytes{255, 102, 0}) {
    for (int i = 0; i < 9 * 8; ++i) pixels.insert(pixels.end(), {200, 100, 0, alpha});
  }
  const std::string file = encode::jpeg({9, 24, 4, pixels}, 95);
  const std::unique_ptr<void, int (*)(tjhandle)> decoder(tjInitDecompress(), tjDestroy);
  Bytes rgb(9 * 24 * 3);
  ASSERT_EQ(tjDecompress2(decoder.get(), data_of(file), static_cast<unsigned long>(file.size()), rgb.data(), 9, 0, 24,
                          TJPF_RGB, 0),
            0);
  const auto row = [&](std::size_t y) { return glm::dvec3(rgb[27 * y], rgb[(27 * y) + 1], rgb[(27 * y) + 2]); };
  EXPECT_TRUE(within(row(4), {200, 100, 0}, 2));
  EXPECT_TRUE(within(row(12), {233, 193, 153}, 2));
  EXPECT_TRUE(within(row(20), {255, 255, 255}, 0));
}

TEST(Webp, IsLosslessAtQuality100AndKeepsAlphaBelowIt) {
  const Bytes pixels = noise(33 * 17 * 4);
  const auto round_trip = [&](int quality) {
    const std::string file = encode::webp({33, 17, 4, pixels}, quality);
    Bytes decoded(pixels.size());
    EXPECT_NE(WebPDecodeRGBAInto(data_of(file), file.size(), decoded.data(), decoded.size(), 33 * 4), nullptr);
    return decoded;
  };
  EXPECT_TRUE(round_trip(100) == pixels);
  const Bytes lossy = round_trip(80);
  EXPECT_FALSE(lossy == pixels);
  for (std::size_t i = 3; i < pixels.size(); i += 4) ASSERT_EQ(lossy[i], pixels[i]);
}

TEST(Npy, HasAnAlignedHeaderAndTheRawValues) {
  const std::vector<float> values{1, 2, 3, 4, 5, 6};
  const std::string file = encode::npy({2, 1, 3, values});
  ASSERT_EQ(file.size(), 128 + 24U);
  EXPECT_EQ(file.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
  EXPECT_EQ(file.find("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2, 3), }  "), 10U);
  EXPECT_EQ(file[127], '\n');
  std::vector<float> stored(6);
  std::memcpy(stored.data(), &file[128], 24);
  EXPECT_EQ(stored, values);
  EXPECT_NE(encode::npy({3, 2, 1, std::vector<uint32_t>(6)}).find("'<u4', 'fortran_order': False, 'shape': (2, 3), }"),
            std::string::npos);
  EXPECT_NE(encode::npy({1, 1, 4, Bytes(4)}).find("'|u1'"), std::string::npos);
}

TEST(Exr, KeepsFloatsAndIdsExactlyAndPremultipliesColour) {
  const std::vector<float> depth{0, 100.0001F, 1e-7F, 1e9F, 5, 6};
  EXPECT_EQ(read_exr<float>(encode::exr({2, 3, 1, depth}), "Z", Imf::FLOAT), depth);
  EXPECT_EQ(read_exr<float>(encode::exr({1, 2, 3, depth}), "G", Imf::FLOAT), (std::vector<float>{100.0001F, 5}));
  const std::vector<uint32_t> ids{0, std::numeric_limits<uint32_t>::max()};
  EXPECT_EQ(read_exr<uint32_t>(encode::exr({2, 1, 1, ids}), "id", Imf::UINT), ids);
  const std::string color = encode::exr({1, 1, 4, std::vector<float>{8, 4, 2, 0.25F}});
  EXPECT_EQ(read_exr<float>(color, "R", Imf::FLOAT), std::vector<float>{2});
  EXPECT_EQ(read_exr<float>(color, "A", Imf::FLOAT), std::vector<float>{0.25F});
}

TEST(Encoders, NameTheirLimits) {
  const Bytes row(4 * 16385);
  EXPECT_TRUE(fails([&] { encode::png({16385, 1, 4, row}); }, Reason::kLimitExceeded, "16384"));
  EXPECT_TRUE(fails([&] { encode::webp({16384, 1, 4, row}, 90); }, Reason::kLimitExceeded, "16383"));
  EXPECT_TRUE(fails([&] { encode::jpeg({1, 1, 4, Bytes(4)}, 0); }, Reason::kInvalidJob, "quality is 0"));
  EXPECT_TRUE(fails([&] { encode::png({2, 2, 4, Bytes(15)}); }, Reason::kInternal, "15 values"));
}

TEST(IdRegions, CountAndBoundEachIdInOrder) {
  const std::vector<uint32_t> ids{0, 0, 9, 9,  //
                                  9, 0, 4, 0,  //
                                  0, 0, 0, 0,  //
                                  0, 4, 0, 4'000'000'000};
  EXPECT_EQ(encode::id_regions({4, 4, 1, ids}),
            (std::vector<encode::IdRegion>{{4, 2, 1, 1, 2, 3}, {9, 3, 0, 0, 4, 2}, {4'000'000'000, 1, 3, 3, 1, 1}}));
}

}  // namespace
}  // namespace offstage::test
