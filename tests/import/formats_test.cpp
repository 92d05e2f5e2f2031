// COLLADA, 3DS, OFF, splats and KTX2, and what all formats with a scene have in common.
#include <fmt/format.h>

#include "tests/import/scene_samples.h"

namespace offstage::test {
namespace {

using scene::Slot;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

Folder samples() {
  return {{"a.fbx", sample_fbx()}, {"a.dae", sample_collada()}, {"a.3ds", sample_3ds()}, {"a.3mf", sample_3mf()},
          {"a.amf", sample_amf()}, {"a.urdf", sample_urdf()},   {"a.off", kOff}};
}

TEST(Formats, EachOpensWithinAZip) {
  for (const auto& [name, bytes] : samples()) {
    EXPECT_EQ(corners_of(load_one("a.zip", zip({{"in/" + name, bytes}, {"read me.txt", ""}})).primitives.at(0)),
              corners_of(load_one(name, bytes).primitives.at(0)))
        << name;
  }
}

TEST(Formats, EachIsRefusedWhereverItIsCut) {
  for (const auto& [name, bytes] : samples()) {
    for (std::size_t size = 1; size + 2 < bytes.size(); size += 3) {
      EXPECT_THAT(refuse_one(name, bytes.substr(0, size)), StartsWith("INVALID_ASSET")) << name << " at " << size;
    }
  }
}

TEST(Formats, EachIsHeldToTheLimits) {
  for (const auto& [name, bytes] : samples()) {
    for (const import::Limits& limits : {import::Limits{.vertices = 2}, {.triangles = 0}}) {
      EXPECT_THAT(refusal(name, {{name, bytes}}, {.limits = limits}), StartsWith("LIMIT_EXCEEDED")) << name;
    }
  }
}

TEST(Formats, NoEntityIsExpanded) {
  const std::string entity = R"(<!DOCTYPE any [<!ENTITY e "expanded">]>)";
  const scene::Model robot = load_one(
      "a.urdf", entity + replaced(replaced(sample_urdf(), "<?xml version=\"1.0\"?>", ""), "\"base\"", "\"&e;\""));
  EXPECT_EQ(robot.nodes.at(0).name, "&e;");
  const std::string collada =
      replaced(replaced(sample_collada(), "<COLLADA", entity + "<COLLADA"), "name=\"flag\"", "name=\"&e;\"");
  EXPECT_FALSE(place_of(load_one("a.dae", collada), "&e;").empty());
}

TEST(Formats, OneThatHasNoReaderIsRefusedWithTheWayToExportIt) {
  const auto refused =
      AllOf(StartsWith("UNSUPPORTED_EXTENSION"), HasSubstr("a Blender file"), HasSubstr("Export > glTF"));
  EXPECT_THAT(refuse_one("upload", "BLENDER-v300"), refused);
  EXPECT_THAT(refuse_one("Chair.BLEND", "\x28\xB5\x2F\xFD packed"), refused);
  EXPECT_THAT(refuse_one("a.zip", zip({{"chair.blend", "BLENDER"}})), refused);
  EXPECT_THAT(refuse_one("a.ifc", "ISO-10303-21;"), HasSubstr("IfcConvert"));
}

TEST(Formats, StepAndUsdAskForTheirDecoders) {
  EXPECT_THROW(import::import_model("a", {{"a", "ISO-10303-21;"}}), import::NeedsDecoder);
  const std::string packed = zip({{"a.usda", "#usda 1.0"}});
  EXPECT_THROW(import::import_model("a.zip", {{"a.zip", packed}}), import::NeedsDecoder);
}

TEST(Collada, HasItsHierarchyUnitsAxesInstancesMaterialAndAnimation) {
  for (const std::string& bytes :
       {sample_collada(), "\xEF\xBB\xBF" + replaced(sample_collada(), "\n", "\r\n"),
        zip({{"manifest.xml", "<dae_root>./b.dae</dae_root>"}, {"a.dae", ""}, {"b.dae", sample_collada()}})}) {
    const scene::Model model = load_one(bytes.starts_with("PK") ? "a.zae" : "no extension", bytes);
    EXPECT_TRUE(spans(place_of(model, "flag"), {1, 2, -1}, {2, 2, 0}));
    EXPECT_TRUE(spans(place_of(model, "flag", 0.25), {1.5, 2, -1}, {2.5, 2, 0}));
    EXPECT_TRUE(spans(place_of(model, "twin"), {0, 0, -6}, {1, 0, -5}));
    EXPECT_EQ(model.meshes.size(), 1);
    EXPECT_THAT(material_of(model).base_color, Near(glm::vec4(0.8, 0.4, 0.2, 1)));
  }
}

TEST(ThreeDs, HasZUpItsMaterialAndItsTexture) {
  const scene::Model model = load_one("a.3ds", sample_3ds());
  EXPECT_TRUE(spans(place_of(model, "flag"), {0, 0, -100}, {100, 0, 0}));
  EXPECT_THAT(material_of(model).base_color, Near(glm::vec4(0.8, 0.4, 0.2, 1)));
  EXPECT_THAT(
      pixels_of(load("a.3ds", {{"a.3ds", sample_3ds("OAK.PNG")}, {"oak.png", png({1, 2, 3, 255})}}), Slot::kBaseColor),
      ElementsAre(1, 2, 3, 255));
}

TEST(Off, IsReadAsPeopleWriteIt) {
  for (const std::string& text :
       {kOff, replaced(kOff, "OFF\n", "OFF"), replaced(kOff, "OFF\n", ""), replaced(kOff, "\n", " # so\r\n\r\n")}) {
    EXPECT_EQ(corners_of(load_one("a.off", text).primitives.at(0)), kTriangle) << text;
  }
  EXPECT_THAT(colors_of(load_one("a.off", kOff + " 255 128 0")), Each(Near(linear(255, 128, 0))));
  EXPECT_THAT(colors_of(load_one("a.off", "COFF 3 1 0\n0 0 0 1 0 0 1\n1 0 0 0 1 0 1\n0 1 0 0 0 1 1\n3 0 1 2")),
              ElementsAre(Near(linear(255, 0, 0)), Near(linear(0, 255, 0)), Near(linear(0, 0, 255))));
  EXPECT_THAT(refuse_one("a.off", replaced(kOff, "3 0 1 2", "3 0 1 3")), HasSubstr("below 3"));
}

TEST(Splats, AreStoredAsLogarithmsALogitAndHarmonicsByChannel) {
  const scene::Model model =
      load_one("a.ply", splat_ply({"1 2 3  4 5 6  11 12 13 21 22 23 31 32 33  0  0 1 -1  2 0 0 0",
                                   "nan 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0 0"},
                                  9));
  const scene::Splats& splats = model.primitives.at(0).splats;
  EXPECT_THAT(splats.scales, ElementsAre(Near(glm::exp(glm::vec3(0, 1, -1)))));
  EXPECT_THAT(splats.opacities, ElementsAre(0.5));
  EXPECT_THAT(splats.rotations, ElementsAre(glm::vec4(0, 0, 0, 1)));
  EXPECT_THAT(splats.harmonics,
              ElementsAre(glm::vec3(4, 5, 6), glm::vec3(11, 21, 31), glm::vec3(12, 22, 32), glm::vec3(13, 23, 33)));
  const glm::dvec3 reach = 2.0 * glm::exp(glm::dvec3(0, 1, -1));
  EXPECT_TRUE(spans(place_of(model, ""), glm::dvec3(1, 2, 3) - reach, glm::dvec3(1, 2, 3) + reach));
  EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("1 splats are left out")));
}

TEST(Clouds, PointsGetRadiiThatCloseTheGapsAndAStrayOneStaysSmall) {
  std::string text = "v 50 50 50\n";
  for (int i = 0; i < 400; ++i) text += fmt::format("v {} 0 {}\n", i % 20, i / 20);
  const scene::Primitive cloud = load_one("a.obj", text).primitives.at(0);
  EXPECT_THAT(cloud.radii, AllOf(testing::SizeIs(401), Each(AllOf(testing::Gt(0.71), testing::Lt(3.5)))));
  EXPECT_FLOAT_EQ(std::abs(cloud.shape.normals.at(200).y), 1);
  EXPECT_THAT(load_one("a.obj", kVertices).primitives.at(0).radii, IsEmpty());
}

TEST(Ktx2, BothKindsGiveTheirColoursAndAlphaAndComeBeforeAFallback) {
  for (const bool uastc : {false, true}) {
    Gltf gltf;
    gltf.set("/materials/0/emissiveTexture/index", gltf.texture(png({1, 2, 3, 4})));
    gltf.texture(ktx2(uastc));
    gltf.set("/textures/0/extensions/KHR_texture_basisu/source", "1")
        .set("/extensionsRequired", R"(["KHR_texture_basisu"])");
    const std::vector<uint8_t> rgba = pixels_of(gltf.load(), Slot::kEmissive);
    ASSERT_EQ(rgba.size(), 16 * 16 * 4);
    const std::array<glm::ivec4, 4> expected{
        {{200, 40, 40, 255}, {40, 200, 40, 255}, {40, 40, 200, 255}, {128, 128, 128, 64}}};
    for (std::size_t i = 0; i < rgba.size(); ++i) {
      ASSERT_NEAR(rgba[i], expected[(i / 512 * 2) + (i % 64 / 32)][static_cast<int>(i % 4)], uastc ? 1 : 6) << i;
    }
  }
}

TEST(Ktx2, ACutOneIsRefused) {
  for (const bool uastc : {false, true}) {
    const std::string whole = ktx2(uastc);
    for (std::size_t size = 8; size < whole.size(); size += 7) {
      Gltf gltf;
      gltf.set("/materials/0/emissiveTexture/index", gltf.texture(whole.substr(0, size)));
      EXPECT_THAT(gltf.refusal(), HasSubstr("KTX2 picture is damaged or truncated")) << size;
    }
  }
}

}  // namespace
}  // namespace offstage::test
