// 3MF and AMF.
#include "tests/import/scene_samples.h"

namespace offstage::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kItem = R"(<item objectid="2"/>)";
const std::string kModel = "3D/3dmodel.model";

std::string object(const std::string& content, const std::string& id = "2") {
  return "<object id=\"" + id + R"(" name="tile">)" + content + "</object>";
}

TEST(ThreeMf, ItemsPlaceComponentsThatShareAMesh) {
  for (const char* name : {"a.3MF", "a.zip", "no extension"}) {
    const scene::Model model = load_one(name, sample_3mf());
    EXPECT_TRUE(spans(place_of(model, "tile"), {0, 0.005, -0.01}, {0.03, 0.005, 0}));
    EXPECT_EQ(model.meshes.size(), 1);
    EXPECT_THAT(colors_of(model), Each(Near(linear(255, 128, 0))));
    EXPECT_THAT(model.warnings, IsEmpty());
  }
}

TEST(ThreeMf, HasItsUnit) {
  const auto in = [](const std::string& unit) {
    return zip({{kModel, model_3mf(object(triangle_3mf()), kItem, "unit=\"" + unit + '"')}});
  };
  EXPECT_TRUE(spans(place_of(load_one("a.3mf", in("inch")), "tile"), {0, 0, -0.254}, {0.254, 0, 0}));
  EXPECT_THAT(refuse_one("a.3mf", in("cubit")), HasSubstr("\"cubit\""));
}

TEST(ThreeMf, CornersHaveColoursOrTextureCoordinates) {
  const std::string groups = R"(
      <m:colorgroup id="5"><m:color color="#FF0000"/><m:color color="#00FF00FF"/><m:color color="#000080"/></m:colorgroup>
      <m:texture2d id="6" path="/3D/Textures/red%20oak.png"/>
      <m:texture2dgroup id="7" texid="6"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/><m:tex2coord u="0" v="1"/></m:texture2dgroup>)";
  const auto painted = [&](const std::string& attributes) {
    return zip({{kModel, model_3mf(groups + object(triangle_3mf(attributes)), kItem)},
                {"3D/Textures/red oak.png", png({1, 2, 3, 255})}});
  };
  EXPECT_THAT(colors_of(load_one("a.3mf", painted(R"(pid="5" p1="2" p2="1" p3="0")"))),
              ElementsAre(Near(linear(0, 0, 128)), Near(linear(0, 255, 0)), Near(linear(255, 0, 0))));
  const scene::Model model = load_one("a.3mf", painted(R"(pid="7" p1="0" p2="1" p3="2")"));
  EXPECT_THAT(pixels_of(model, scene::Slot::kBaseColor), ElementsAre(1, 2, 3, 255));
  EXPECT_THAT(model.primitives[0].uvs[0], ElementsAre(glm::vec2(0, 1), glm::vec2(1, 1), glm::vec2(0, 0)));
  EXPECT_THAT(refuse_one("a.3mf", painted(R"(pid="5" p1="3")")), HasSubstr("property 3 of a group that has 3"));
}

TEST(ThreeMf, ABambuProjectHasItsPartsInOtherFilesAndItsFilaments) {
  const std::string components = R"(<components><component p:path="/3D/Objects/a.model" objectid="1"/>
      <component p:path="/3D/Objects/a.model" objectid="4"/></components>)";
  const scene::Model model = load_one(
      "a.3mf", zip({{kModel, model_3mf(object(components), kItem)},
                    {"3D/Objects/a.model", model_3mf(object(triangle_3mf(), "1") + object(triangle_3mf(), "4"), "")},
                    {"Metadata/project_settings.config", R"({"filament_colour": ["#FF0000", "#0000FF"]})"},
                    {"Metadata/model_settings.config", R"(<config><object id="2">
          <part id="1" subtype="normal_part"><metadata key="name" value="lid"/><metadata key="extruder" value="2"/></part>
          <part id="4" subtype="modifier_part"><metadata key="name" value="dense"/></part></object></config>)"}}));
  EXPECT_TRUE(spans(place_of(model, "lid"), {0, 0, -0.01}, {0.01, 0, 0}));
  ASSERT_EQ(model.primitives.size(), 1);
  EXPECT_THAT(colors_of(model), Each(Near(linear(0, 0, 255))));
  EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("\"dense\" only steers the slicer")));
}

TEST(ThreeMf, APrusaProjectHasItsVolumesInOneMesh) {
  const std::string mesh = replaced(triangle_3mf(), "</triangles>", R"(<triangle v1="2" v2="1" v3="0"/></triangles>)");
  const scene::Model model = load_one(
      "a.3mf",
      zip({{kModel, model_3mf(object(mesh), kItem)},
           {"Metadata/Slic3r_PE.config", "; extruder_colour = \"\";#00FF00\n; filament_colour = #FF0000;#0000FF\n"},
           {"Metadata/Slic3r_PE_model.config", R"(<config><object id="2">
          <volume firstid="0" lastid="0"><metadata key="extruder" value="2"/></volume>
          <volume firstid="1" lastid="1"><metadata key="volume_type" value="SupportBlocker"/></volume></object></config>)"}}));
  EXPECT_THAT(colors_of(model), AllOf(testing::SizeIs(3), Each(Near(linear(0, 255, 0)))));
}

TEST(ThreeMf, RefusesWhatItLacksAndAnObjectWithinItself) {
  const auto refused = [](const std::string& resources) {
    return refuse_one("a.3mf", zip({{kModel, model_3mf(resources, kItem)}}));
  };
  EXPECT_THAT(refused(""), HasSubstr("the object 2 is used"));
  EXPECT_THAT(refused(object(R"(<components><component objectid="2"/></components>)")), HasSubstr("hold themselves"));
  EXPECT_THAT(refused(object(replaced(triangle_3mf(), "v3=\"2", "v3=\"3"))), HasSubstr("vertex 3"));
  EXPECT_THAT(refused(object(replaced(triangle_3mf(), "x=\"10", "x=\"1,5"))),
              HasSubstr("\"1,5\" where it needs a number"));
  EXPECT_THAT(refuse_one("a.3mf", zip({{"a.txt", ""}})), AllOf(StartsWith("INVALID_ASSET"), HasSubstr(kModel)));
}

TEST(Amf, ConstellationsPlaceObjectsWhetherPackedOrNot) {
  for (const std::string& bytes :
       {sample_amf(), "\xEF\xBB\xBF" + sample_amf(), zip({{"other name.amf", sample_amf()}})}) {
    const scene::Model model = load_one("a.amf", bytes);
    EXPECT_TRUE(spans(place_of(model, "tile"), {0, 0, -0.0254}, {11 * 0.0254, 0, 0}));
    EXPECT_EQ(model.meshes.size(), 1);
    EXPECT_THAT(colors_of(model), Each(Near(linear(255, 0, 0))));
  }
}

TEST(Amf, ATrianglesColourComesBeforeItsMaterials) {
  const std::string text = replaced(sample_amf(), "<v1>", "<color><r>0</r><g>1</g><b>0</b></color><v1>");
  EXPECT_THAT(colors_of(load_one("a.amf", text)), Each(Near(linear(0, 255, 0))));
}

}  // namespace
}  // namespace offstage::test
