#include <fmt/format.h>

#include "renderer/import/named_files.h"
#include "tests/import/mesh_samples.h"

namespace offstage::test {
namespace {

using glm::vec2;
using glm::vec4;
using import::named_files;
using scene::Slot;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

scene::Model with_mtl(const std::string& statements, Folder folder = {}) {
  folder["a.obj"] = kTexturedObj;
  folder["my things.mtl"] = "\xEF\xBB\xBFnewmtl red oak\r\n" + statements + "\nnewmtl unused\nmap_Kd absent.png";
  return load("a.obj", folder);
}

TEST(Mtl, ReadsMaterialFactors) {
  const scene::Material material = material_of(with_mtl("Kd 0.5 0.25 0\nd 0.75\nNs 30\nKe 2\nPm 1"));
  EXPECT_EQ(material.base_color, vec4(0.5, 0.25, 0, 0.75));
  EXPECT_EQ(material.alpha_mode, scene::AlphaMode::kBlend);
  EXPECT_FLOAT_EQ(material.roughness, 0.5F);
  EXPECT_EQ(vec4(material.emissive, material.metallic), vec4(2, 2, 2, 1));
  EXPECT_EQ(material_of(with_mtl("Tr 1")).alpha_mode, scene::AlphaMode::kOpaque);
}

TEST(Mtl, ReadsColoursInXyzAndPassesOverSpectra) {
  // The first column of sRGB's matrix, and half of the D65 white.
  EXPECT_THAT(material_of(with_mtl("Kd xyz 0.4124564 0.2126729 0.0193339")).base_color, Near(vec4(1, 0, 0, 1)));
  EXPECT_THAT(material_of(with_mtl("Kd xyz 0.475235 0.5 0.544415")).base_color, Near(vec4(0.5, 0.5, 0.5, 1)));
  const scene::Model model = with_mtl("Kd 1 0 0\nKs spectral shine.rfl 1.0");
  EXPECT_EQ(material_of(model).base_color, vec4(1, 0, 0, 1));
  EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("spectrum")));
}

TEST(Mtl, AHaloIsPlainOpacity) { EXPECT_EQ(material_of(with_mtl("d -halo 0.25")).base_color.a, 0.25F); }

TEST(Mtl, AMistakeNamesItsMaterialAndStatement) {
  EXPECT_THAT(refusal([] { with_mtl("Kd 0,5 0 0"); }),
              HasSubstr(R"(the material "red oak" of "my things.mtl" has "0,5" where "kd" needs a number)"));
}

TEST(Mtl, NamesSurviveCommentsAndEscapedSpaces) {
  const std::vector<std::pair<std::string, std::string>> used_and_defined{
      {"red # the lid", "red"}, {"red", "red # the lid"},    {"red #lid", "red"},      {"red", "red\t#lid"},
      {"red # a", "red # b"},   {"red\\ oak", "red oak"},    {"red oak", "red\\ oak"}, {"Material #25", "Material #25"},
      {"#ff0000", "#ff0000"},   {"red #new # x", "red #new"}};
  for (const auto& [used, defined] : used_and_defined) {
    SCOPED_TRACE(testing::Message() << used << ", " << defined);
    const scene::Model model =
        load("a.obj", {{"a.obj", fmt::format("mtllib my\\ a.mtl # colours\nusemtl {}\n{}f 1 2 3", used, kVertices)},
                       {"my a.mtl", fmt::format("newmtl {}\nKd 1 0 0 # red\nnewmtl Material #26\nKd 0 0 1", defined)}});
    EXPECT_EQ(material_of(model).base_color, vec4(1, 0, 0, 1));
    EXPECT_THAT(model.warnings, IsEmpty());
  }
}

TEST(Mtl, TextureNamesSurviveCommentsEscapesQuotesAndStalePaths) {
  for (const std::string path : {"Map #3.png", "Map #3.png # wood", "Map\\ #3.png", "\"Map #3.png\"",
                                 "/home/author/maps/Map #3.png", "D:\\maps\\Map #3.png"}) {
    EXPECT_THAT(named_files("a.mtl", "map_Kd " + path), ElementsAre("Map #3.png")) << path;
    EXPECT_THAT(pixels_of(with_mtl("map_Kd " + path, {{"Map #3.png", png({1, 2, 3, 4})}}), Slot::kBaseColor),
                ElementsAre(1, 2, 3, 4));
  }
}

TEST(Mtl, ReadsTextures) {
  const scene::Model model = with_mtl(
      "Kd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 0.25 maps\\Oak 1.PNG\nmap_d C:\\Users\\x\\mask.tga\nmap_Bump -bm 1 normal.png\n"
      "map_Pr mask.tga",
      {{"maps/oak 1.png", png({1, 2, 3, 255})},
       {"mask.tga", tga({9, 9, 9, 255})},
       {"normal.png", png({128, 128, 255, 255})}});
  EXPECT_THAT(model.primitives[0].uvs[0], ElementsAre(vec2(0, 1), vec2(1, 1), vec2(0, 0)));
  EXPECT_THAT(model.primitives[0].shape.tangents, Each(Near(vec4(1, 0, 0, 1))));
  EXPECT_EQ(material_of(model).base_color, vec4(1));
  EXPECT_EQ(material_of(model).alpha_mode, scene::AlphaMode::kMask);
  EXPECT_THAT(pixels_of(model, Slot::kBaseColor), ElementsAre(1, 2, 3, 9));
  EXPECT_THAT(pixels_of(model, Slot::kMetallicRoughness), ElementsAre(255, 9, 255, 255));
  // The file's (0, 0) goes to its (0.5, 0.25), and both are given here with v turned over.
  const scene::TextureRef& base = material_of(model).texture(Slot::kBaseColor);
  EXPECT_EQ(vec2(0, 1) * base.scale + base.offset, vec2(0.5, 0.75));
}

TEST(Mtl, SaysWhatIsMissing) {
  EXPECT_THAT(load_one("a.obj", kTexturedObj).warnings,
              ElementsAre(R"(the material library "my things.mtl" is missing)"));
  EXPECT_THAT(refusal([] { with_mtl("map_Kd oak.png"); }),
              AllOf(StartsWith("MISSING_ASSET"), HasSubstr(R"("oak.png")")));
  EXPECT_THAT(with_mtl("bump a.png", {{"a.png", png({5, 5, 5, 255})}}).warnings, ElementsAre(HasSubstr("height map")));
}

TEST(Mtl, WarnsOfAnEmptyLibrary) {
  const std::string obj = "mtllib a.mtl\nusemtl oak\n" + kVertices + "f 1 2 3";
  EXPECT_THAT(load("a.obj", {{"a.obj", obj}, {"a.mtl", ""}}).warnings, ElementsAre(HasSubstr("\"a.mtl\" is empty")));
}

TEST(Mtl, ALargePictureIsDecodedOnlyIfItsChannelsMustBePacked) {
  const Folder folder{{"a.png", large_png({128, 128, 255, 255})}, {"mask.tga", tga({9, 9, 9, 255})}};
  const scene::Model plain = with_mtl("map_Kd a.png\nmap_Bump a.png", folder);
  EXPECT_TRUE(material_of(plain).texture(Slot::kNormal).present());
  EXPECT_TRUE(plain.images.at(0).encoded == folder.at("a.png"));
  const std::vector<uint8_t> packed = pixels_of(with_mtl("map_Kd a.png\nmap_d mask.tga", folder), Slot::kBaseColor);
  ASSERT_EQ(packed.size(), 4 * 1024 * 512);
  EXPECT_THAT(std::vector(packed.end() - 4, packed.end()), ElementsAre(128, 128, 255, 9));
}

TEST(Mtl, TwentyThousandMaterialsKeepTheirValuesAndShareTheirPictures) {
  constexpr std::size_t kCount = 20'000;
  Folder folder{{"a.obj", "mtllib a.mtl\n" + kVertices}, {"rough.tga", tga({9, 9, 9, 255})}};
  for (std::size_t i = 0; i < kCount; ++i) {
    folder["a.obj"] += fmt::format("usemtl m{}\nf 1 2 3\n", i);
    folder["a.mtl"] += fmt::format("newmtl m{0}\nKe {0} 0 0\nmap_Pr rough.tga\n", kCount - 1 - i);
  }
  const scene::Model model = load("a.obj", folder, {.limits = {.decoded_bytes = 64 << 20, .pixels = 2}});
  ASSERT_EQ(model.primitives.size(), kCount);
  for (std::size_t i = 0; i < kCount; ++i) ASSERT_EQ(material_of(model, i).emissive.r, i);
  EXPECT_THAT(pixels_of(model, Slot::kMetallicRoughness, kCount - 1), ElementsAre(255, 9, 255, 255));
}

}  // namespace
}  // namespace offstage::test
