#include "tests/import/scene_samples.h"

namespace offstage::test {
namespace {

using scene::Slot;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string fbx_with(const std::string& objects, const std::string& connections) {
  return replaced(sample_fbx(), "}\nConnections: {", objects + "\n}\nConnections: {\n" + connections);
}

std::string textured(const std::string& file, const std::string& video = "") {
  return fbx_with(R"(Texture: 20, "Texture::oak", "" { RelativeFilename: ")" + file + "\" }\n" + video,
                  std::string("C: \"OP\",20,4, \"DiffuseColor\"\n") + (video.empty() ? "" : "C: \"OO\",21,20"));
}

TEST(Fbx, HasItsHierarchyUnitsAxesMaterialAndAnimation) {
  for (const std::string& text : {sample_fbx(), "\xEF\xBB\xBF" + replaced(sample_fbx(), "\n", "\r\n")}) {
    const scene::Model model = load_one("no extension", text);
    EXPECT_TRUE(spans(place_of(model, "flag"), {1, 2, -1}, {2, 2, 0}));
    EXPECT_TRUE(spans(place_of(model, "flag", 0.25), {1.5, 2, -1}, {2.5, 2, 0}));
    EXPECT_EQ(model.animations.at(0).name, "slide");
    EXPECT_THAT(material_of(model).base_color, Near(glm::vec4(0.8, 0.4, 0.2, 1)));
    EXPECT_THAT(model.warnings, IsEmpty());
  }
}

TEST(Fbx, FindsATextureBesideItOrWithinIt) {
  const Folder folder{{"a.fbx", textured("maps\\Red Oak.png")}, {"maps/red oak.png", png({1, 2, 3, 4})}};
  const scene::Model model = load("a.fbx", folder);
  EXPECT_THAT(pixels_of(model, Slot::kBaseColor), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(model.primitives[0].uvs[0], ElementsAre(glm::vec2(0, 1), glm::vec2(1, 1), glm::vec2(0, 0)));
  EXPECT_THAT(refuse_one("a.fbx", folder.at("a.fbx")), AllOf(StartsWith("MISSING_ASSET"), HasSubstr("Red Oak.png")));

  // A TGA of one pixel, in base 64.
  const std::string video = R"(Video: 21, "Video::oak", "Clip" { RelativeFilename: "oak.tga"
      Content: , "AAACAAAAAAAAAAAAAQABABgAAwIB" })";
  EXPECT_THAT(pixels_of(load_one("a.fbx", textured("oak.tga", video)), Slot::kBaseColor), ElementsAre(1, 2, 3, 255));
}

TEST(Fbx, ABoneMovesItsVerticesAndNoOthers) {
  const scene::Model model =
      load_one("a.fbx", fbx_with(R"(
      Model: 20, "Model::bone", "LimbNode" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",100,0,700 } }
      Deformer: 21, "Deformer::", "Skin" { }
      Deformer: 22, "SubDeformer::", "Cluster" {
        Indexes: *1 { a: 2 }
        Weights: *1 { a: 1 }
        Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }
        TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,100,0,200,1 }
      })",
                                 "C: \"OO\",20,0\nC: \"OO\",21,3\nC: \"OO\",22,21\nC: \"OO\",20,22"));
  EXPECT_TRUE(spans(place_of(model, "flag"), {1, 2, -1}, {2, 7, 0}));
}

TEST(Fbx, ABlendShapeHasItsWeight) {
  const scene::Model model = load_one("a.fbx", fbx_with(R"(
      Deformer: 20, "Deformer::", "BlendShape" { }
      Deformer: 21, "SubDeformer::wide", "BlendShapeChannel" {
        DeformPercent: 25
        FullWeights: *1 { a: 100 }
      }
      Geometry: 22, "Geometry::wide", "Shape" {
        Indexes: *1 { a: 1 }
        Vertices: *3 { a: 400,0,0 }
      })",
                                                        "C: \"OO\",20,3\nC: \"OO\",21,20\nC: \"OO\",22,21"));
  EXPECT_TRUE(spans(place_of(model, "flag"), {1, 2, -1}, {3, 2, 0}));
}

TEST(Fbx, WarnsOfWhatItLeavesOut) {
  const std::string text = fbx_with(R"(NodeAttribute: 20, "NodeAttribute::", "Light" { })", "C: \"OO\",20,1");
  EXPECT_THAT(load_one("a.fbx", text).warnings, ElementsAre("1 light is left out"));
}

}  // namespace
}  // namespace offstage::test
