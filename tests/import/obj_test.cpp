#include <cmath>

#include "tests/import/mesh_samples.h"

namespace offstage::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using scene::Topology;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

TEST(Obj, KeepsObjectsLinesPointsAndVertexColours) {
  const scene::Model model = load_one("a.obj", kVertices + "o caf\xE9\nf 1 2 3\no wire\nl 1 2 3\n");
  ASSERT_EQ(model.nodes.size(), 2);
  EXPECT_EQ(model.nodes[0].name, "caf\xEF\xBF\xBD");
  EXPECT_EQ(model.primitives.at(1).topology, scene::Topology::kLines);
  EXPECT_EQ(model.primitives[1].indices.size(), 4);

  const scene::Model cloud = load_one("a.obj", "v 0 0 0 1 0.5 0\nv 1 0 0 1 0.5 0\n");
  EXPECT_EQ(cloud.primitives.at(0).topology, scene::Topology::kPoints);
  EXPECT_THAT(cloud.primitives[0].colors, ElementsAre(Near(vec4(1, 0.21404, 0, 1)), testing::_));
  EXPECT_EQ(cloud.materials[cloud.primitives[0].material].base_color, vec4(1));
}

TEST(Obj, EveryStatementTakesANumberWithNoZeroBeforeItsPoint) {
  const std::string obj = "mtllib a.mtl\nusemtl m\n" + kVertices + "vt .25 .75\nvn .6 -.0 .8\nf 1/1/1 2/1/1 3/1/1";
  const scene::Model model = load("a.obj", {{"a.obj", obj}, {"a.mtl", "newmtl m\nKd .5 .25 .125"}});
  EXPECT_THAT(model.primitives.at(0).uvs[0], ElementsAre(vec2(0.25), vec2(0.25), vec2(0.25)));
  EXPECT_THAT(model.primitives[0].shape.normals.at(0), Near(vec3(0.6, 0, 0.8)));
  EXPECT_EQ(material_of(model).base_color, vec4(0.5, 0.25, 0.125, 1));
}

TEST(Obj, ANormalThatIsNotANumberTakesThatOfItsFace) {
  const scene::Model model =
      load_one("a.obj", kVertices + "vn -1.#IND00 -1.#IND00 -1.#IND00 # lost\nvn 0.6 0 0.8\nf 1//1 2//2 3//1");
  EXPECT_THAT(model.primitives.at(0).shape.normals, ElementsAre(vec3(0, 0, 1), Near(vec3(0.6, 0, 0.8)), vec3(0, 0, 1)));
}

TEST(Obj, NormalsThatPointBehindTheirFaceAreTurned) {
  const scene::Model model = load_one("a.obj", kVertices + "vn -0.6 0 -0.8\nf 1//1 2//1 3//1");
  EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
  ASSERT_EQ(model.primitives[0].shape.normals.size(), 3);
  EXPECT_THAT(model.primitives[0].shape.normals, Each(Near(vec3(0.6, 0, 0.8))));
  EXPECT_TRUE(material_of(model).double_sided);
}

// The normals at the origin, where a face toward +Z meets one toward +X. Each has vertices of its own.
std::vector<vec3> normals_at_fold(const std::string& first_group, const std::string& second_group) {
  const std::string obj =
      kVertices + "v 0 0 0\nv 0 1 0\nv 0 0 1\ns " + first_group + "\nf 1 2 3\ns " + second_group + "\nf 4 5 6";
  const scene::Shape shape = load_one("a.obj", obj).primitives.at(0).shape;
  std::vector<vec3> normals;
  for (std::size_t i = 0; i < shape.normals.size(); ++i) {
    if (shape.positions[i] == vec3(0)) normals.push_back(shape.normals[i]);
  }
  return normals;
}

TEST(Obj, FacesOfOneSmoothingGroupShareTheirNormals) {
  EXPECT_THAT(normals_at_fold("1", "1"), ElementsAre(Near(vec3(1, 0, 1) / std::sqrt(2.0F))));
  EXPECT_THAT(normals_at_fold("1", "2"), ElementsAre(Near(vec3(0, 0, 1)), Near(vec3(1, 0, 0))));
  EXPECT_THAT(normals_at_fold("off", "0"), IsEmpty());
}

TEST(Obj, ASmoothingGroupLeavesTheFilesOwnNormals) {
  const scene::Model model = load_one("a.obj", kVertices + "vn 0.6 0 0.8\ns 1\nf 1//1 2//1 3//1");
  EXPECT_THAT(model.primitives.at(0).shape.normals.at(0), Near(vec3(0.6, 0, 0.8)));
}

TEST(Obj, VerticesWithNoFacesAreACloudWhateverNamesThem) {
  for (const std::string start : {"", "o scan\n", "g scan\n", "o scan\ng part\nusemtl None\ns off\n"}) {
    const scene::Model model = load_one("a.obj", start + kVertices);
    ASSERT_EQ(model.primitives.size(), 1) << start;
    EXPECT_EQ(model.primitives[0].topology, Topology::kPoints);
    EXPECT_EQ(corners_of(model.primitives[0]), kTriangle);
  }
  const scene::Model both = load_one("a.obj", "o scan\nv 5 5 5\no wall\n" + kVertices + "f 2 3 4");
  ASSERT_EQ(both.nodes.size(), 2);
  EXPECT_EQ(both.nodes[1].name, "scan");
  EXPECT_THAT(corners_of(both.primitives.at(1)), ElementsAre(vec3(5)));
}

TEST(Obj, ColoursAboveOneAreOutOf255) {
  const scene::Model model = load_one("a.obj", "v 0 0 0 200 60 20\nv 1 0 0 1 1 0\nv 0 1 0 255 0 0\nf 1 2 3");
  EXPECT_THAT(colors_of(model), ElementsAre(Near(linear(200, 60, 20)), Near(linear(1, 1, 0)), Near(vec3(1, 0, 0))));
}

TEST(Obj, VerticesWithNoColourTakeTheirMaterials) {
  const std::string obj = "mtllib a.mtl\nusemtl blue\n" + kVertices +
                          "v 0 0 1 1 0 0\nv 1 0 1 1 0 0\nv 0 1 1 1 0 0\nf 1 2 3\nf 4 5 6\nf 1 2 4";
  const scene::Model model = load("a.obj", {{"a.obj", obj}, {"a.mtl", "newmtl blue\nKd 0 0 1"}});
  const auto red = Near(vec3(1, 0, 0));
  const auto blue = Near(vec3(0, 0, 1));
  EXPECT_THAT(colors_of(model, 0), ElementsAre(blue, blue, blue));
  EXPECT_THAT(colors_of(model, 1), ElementsAre(red, red, red, blue, blue, red));
}

TEST(Obj, AColourThatIsNotANumberIsNone) {
  const scene::Model model = load_one("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 nan nan nan\nv 0 1 0 1 0 0\nf 1 2 3");
  EXPECT_THAT(colors_of(model), ElementsAre(Near(vec3(1, 0, 0)), vec3(0.5), Near(vec3(1, 0, 0))));
}

TEST(Obj, FacesThatLieBackToBackEachShowOnlyTheirFront) {
  const std::string front = "mtllib a.mtl\n" + kVertices + "v 1 1 0\nusemtl red\nf 1 2 4 3\nusemtl grey\n";
  const auto double_sided = [&](const std::string& back) {
    const scene::Model model = load("a.obj", {{"a.obj", front + back}, {"a.mtl", "newmtl red\nKd 1 0 0\nnewmtl grey"}});
    EXPECT_EQ(material_of(model, 0).base_color, vec4(1, 0, 0, 1));
    return std::vector{material_of(model, 0).double_sided, material_of(model, 1).double_sided};
  };
  EXPECT_THAT(double_sided("f 3 4 2 1"), Each(false));
  EXPECT_THAT(double_sided("f 3 2 1\nf 3 4 2"), Each(false));
  EXPECT_THAT(double_sided(kVertices + "v 1 1 0\nf 7 8 6 5"), Each(false));
  EXPECT_THAT(double_sided("v 0 -1 0\nf 2 1 5"), Each(true)) << "a neighbour is not a back";
}

}  // namespace
}  // namespace offstage::test
