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

TEST(Environments, ReadsRadiance) {
  const scene::Panorama panorama = import_environment("sky.hdr", radiance());
  EXPECT_EQ(std::pair(panorama.width, panorama.height), std::pair(8U, 2U));
  EXPECT_THAT(std::vector(panorama.rgb.end() - 3, panorama.rgb.end()), ElementsAre(2, 1, 0.5));
}

TEST(Environments, OpenExrBecomesFiniteAndNotNegative) {
  EXPECT_THAT(import_environment("sky.exr", exr({0.25F, 1e5F, 3, -1, NAN, INFINITY}, 3)).rgb,
              ElementsAre(0.25F, 1e5F, 3, 0, 0, 65504));
  EXPECT_THAT(refusal([] { import_environment("depth.exr", exr({1}, 1)); }), HasSubstr("needs channels named R"));
}

TEST(Environments, AnOpenExrAttributeIsNoLargerThanItsFile) {
  const std::string attribute("note\0blob\0\0\0\0\x70", 14);
  EXPECT_THAT(refusal([&] { import_environment("sky.exr", exr({1, 2, 3}, 3).insert(8, attribute)); }),
              AllOf(StartsWith("INVALID_ASSET"), HasSubstr("ttribute")));
}

TEST(Environments, EightBitPicturesAreSrgb) {
  EXPECT_THAT(import_environment("sky.png", png({255, 128, 0, 9})).rgb, ElementsAre(1, FloatNear(0.21586F, 1e-5F), 0));
  EXPECT_NEAR(import_environment("sky.jpg", progressive_jpeg(128, 128, 128)).rgb.at(5), 0.21586, 1e-5);
}

TEST(Environments, SizeIsCheckedBeforeDecoding) {
  for (const std::string& bytes : {radiance(), exr(std::vector<float>(24), 3), png(std::vector<uint8_t>(32), 8)}) {
    EXPECT_THAT(refusal([&] { import_environment("sky", bytes, {.image_size = 7}); }),
                AllOf(StartsWith("LIMIT_EXCEEDED: sky: the picture is 8x"), HasSubstr("the limit is 7")));
  }
}

TEST(Images, TruncationGivesAnErrorOrTheWholePicture) {
  const std::vector<uint8_t> pixels{9, 200, 31, 255, 4, 5, 6, 255};
  const std::string jpeg = progressive_jpeg(200, 100, 50);
  const std::string untidy = std::string(jpeg).insert(jpeg.find("\xFF\xDB"), "junk");  // It decodes, with a warning.
  for (const std::string& whole :
       {png(pixels, 2), webp(pixels), tga(pixels), jpeg, untidy, radiance(), exr({1, 2, 3}, 3)}) {
    const std::vector<float> expected = import_environment("whole", whole).rgb;
    for (std::size_t size = 0; size < whole.size(); ++size) {
      SCOPED_TRACE(testing::Message() << whole.substr(1, 3) << " cut to " << size);
      const std::string error =
          refusal([&] { EXPECT_TRUE(import_environment("cut", whole.substr(0, size)).rgb == expected); });
      ASSERT_THAT(error, testing::AnyOf("", StartsWith("INVALID_ASSET: cut: ")));
    }
  }
}

}  // namespace
}  // namespace offstage::test
