#include <cmath>

#include "tests/import/samples.h"

namespace offstage::test {
namespace {

using import::import_environment;
using testing::AllOf;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::StartsWith;

std::vector<uint8_t> decode(std::string_view image) {
  Gltf gltf;
  return gltf.set("/materials/0/emissiveTexture/index", gltf.texture(image)).load().images.at(0).rgba;
}

TEST(Images, EveryKindOfPngBecomesRgba) {
  EXPECT_THAT(decode(png({1, 2, 3, 4})), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(decode(png({1, 2, 3}, 1, 2)), ElementsAre(1, 2, 3, 255));
  EXPECT_THAT(decode(png({7, 9}, 1, 4)), ElementsAre(7, 7, 7, 9));
  EXPECT_THAT(decode(png({0x80}, 2, 0, 1)), ElementsAre(255, 255, 255, 255, 0, 0, 0, 255));
  EXPECT_THAT(decode(png({0x40, 0x01}, 1, 0, 16)), ElementsAre(64, 64, 64, 255));
  EXPECT_THAT(decode(png({10, 0, 20, 0, 30, 0, 255, 255}, 1, 6, 16)), ElementsAre(10, 20, 30, 255));
  EXPECT_THAT(decode(png({0, 1}, 2, 3)), ElementsAre(255, 0, 0, 255, 0, 0, 255, 128));
}

TEST(Images, ReadsProgressiveJpegWebpAndTga) {
  const std::vector<uint8_t> rgba = decode(progressive_jpeg(200, 100, 50));
  ASSERT_EQ(rgba.size(), 16 * 16 * 4);
  EXPECT_LE(glm::length(glm::vec4(rgba[40], rgba[41], rgba[42], rgba[43]) - glm::vec4(200, 100, 50, 255)), 2);
  EXPECT_THAT(decode(webp({1, 2, 3, 4})), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(decode(tga({1, 2, 3, 4})), ElementsAre(3, 2, 1, 4));
}

TEST(Images, ReadsTiffFromTheTopWithStraightAlpha) {
  const std::vector<uint8_t> column{200, 100, 50, 255, 250, 10, 4, 51};
  EXPECT_EQ(decode(tiff(column)), column);
  EXPECT_THAT(decode(tiff({40, 20, 0, 51}, true)), ElementsAre(200, 100, 0, 51));
}

TEST(Images, ReadsGif) { EXPECT_THAT(decode(gif()), ElementsAre(200, 100, 50, 255, 1, 2, 3, 255)); }

TEST(Images, ALargeOneStaysEncodedAndDecodesToAnyLevel) {
  const std::string stripes = large_png({254, 0, 60, 255, 0, 0, 60, 255});
  Gltf gltf;
  const scene::Image image = gltf.set("/materials/0/emissiveTexture/index", gltf.texture(stripes)).load().images.at(0);
  EXPECT_EQ(std::tuple(image.width, image.height, image.rgba.size()), std::tuple(1024U, 512U, 0U));
  EXPECT_TRUE(image.encoded == stripes);
  EXPECT_EQ(image.label, "images[0]");

  const auto level = [&](uint32_t number, bool srgb) {
    const scene::Image decoded = import::import_texture(stripes, number, srgb);
    return std::vector<uint32_t>{decoded.width, decoded.height, decoded.rgba.at(0), decoded.rgba.at(2)};
  };
  EXPECT_THAT(level(0, true), ElementsAre(1024, 512, 254, 60));
  EXPECT_THAT(level(3, true), ElementsAre(128, 64, 187, 60));  // Half of the light.
  EXPECT_THAT(level(10, false), ElementsAre(1, 1, 127, 60));
  EXPECT_THAT(refusal([&] { import::import_texture(stripes.substr(0, stripes.size() / 2), 3, true); }),
              StartsWith("INVALID_ASSET: the PNG picture is damaged"));
  EXPECT_THAT(gltf.refusal({.limits = {.image_size = 1023}}), StartsWith("LIMIT_EXCEEDED"));
}

TEST(Environments, ReadsRadiance) {
  const scene::Panorama panorama = import_environment(radiance());
  EXPECT_EQ(std::pair(panorama.width, panorama.height), std::pair(8U, 2U));
  EXPECT_THAT(std::vector(panorama.rgb.end() - 3, panorama.rgb.end()), ElementsAre(2, 1, 0.5));
}

TEST(Environments, OpenExrBecomesFiniteAndNotNegative) {
  EXPECT_THAT(import_environment(exr({0.25F, 1e5F, 3, -1, NAN, INFINITY}, 3)).rgb,
              ElementsAre(0.25F, 1e5F, 3, 0, 0, 65504));
  EXPECT_THAT(refusal([] { import_environment(exr({1}, 1)); }), HasSubstr("needs channels named R"));
}

TEST(Environments, AnOpenExrAttributeIsNoLargerThanItsFile) {
  const std::string attribute("note\0blob\0\0\0\0\x70", 14);
  EXPECT_THAT(refusal([&] { import_environment(exr({1, 2, 3}, 3).insert(8, attribute)); }),
              AllOf(StartsWith("INVALID_ASSET"), HasSubstr("ttribute")));
}

TEST(Environments, EightBitPicturesAreSrgb) {
  EXPECT_THAT(import_environment(png({255, 128, 0, 9})).rgb, ElementsAre(1, FloatNear(0.21586F, 1e-5F), 0));
  EXPECT_NEAR(import_environment(progressive_jpeg(128, 128, 128)).rgb.at(5), 0.21586, 1e-5);
}

TEST(Environments, SizeIsCheckedBeforeDecoding) {
  for (const std::string& bytes : {radiance(), exr(std::vector<float>(24), 3), png(std::vector<uint8_t>(32), 8)}) {
    EXPECT_THAT(refusal([&] { import_environment(bytes, {.image_size = 7}); }),
                AllOf(StartsWith("LIMIT_EXCEEDED: the picture is 8x"), HasSubstr("the limit is 7")));
  }
}

TEST(Images, TruncationGivesAnErrorOrTheWholePicture) {
  const std::vector<uint8_t> pixels{9, 200, 31, 255, 4, 5, 6, 255};
  const std::string jpeg = progressive_jpeg(200, 100, 50);
  const std::string untidy = std::string(jpeg).insert(jpeg.find("\xFF\xDB"), "junk");  // It decodes, with a warning.
  for (const std::string& whole :
       {png(pixels, 2), webp(pixels), tga(pixels), tiff(pixels), gif(), jpeg, untidy, radiance(), exr({1, 2, 3}, 3)}) {
    const std::vector<float> expected = import_environment(whole).rgb;
    for (std::size_t size = 0; size < whole.size(); ++size) {
      SCOPED_TRACE(testing::Message() << whole.substr(1, 3) << " cut to " << size);
      const std::string error =
          refusal([&] { EXPECT_TRUE(import_environment(whole.substr(0, size)).rgb == expected); });
      ASSERT_THAT(error, testing::AnyOf("", StartsWith("INVALID_ASSET: ")));
    }
  }
}

}  // namespace
}  // namespace offstage::test
