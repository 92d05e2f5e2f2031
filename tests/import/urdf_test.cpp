#include "tests/import/scene_samples.h"

namespace offstage::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string with_mesh(const std::string& attributes) {
  return replaced(sample_urdf(), R"(<box size="0.2 0.4 0.6"/>)", "<mesh " + attributes + "/>");
}

TEST(Urdf, LinksAreNodesThatJointsPlace) {
  const scene::Model model = load_one("no extension", sample_urdf());
  EXPECT_TRUE(spans(place_of(model, "base"), {-0.1, -0.3, -0.2}, {0.1, 0.3, 0.2}));
  EXPECT_TRUE(spans(place_of(model, "arm"), {-0.1, 0.9, -1}, {0.1, 1.1, 0}));
  EXPECT_THAT(colors_of(model), Each(Near(linear(255, 127.5, 0))));
  EXPECT_THAT(model.warnings, IsEmpty());
}

TEST(Urdf, AMeshIsScaledAndTakesTheVisualsMaterialUnlessItHasOne) {
  const scene::Model plain =
      load("urdf/a.urdf",
           {{"urdf/a.urdf", with_mesh(R"(filename="../meshes/a.stl" scale="2 3 1")")}, {"meshes/a.stl", kBinaryStl}});
  EXPECT_TRUE(spans(place_of(plain, "base"), {0, 0, -3}, {2, 0, 0}));
  EXPECT_THAT(colors_of(plain), Each(Near(linear(255, 127.5, 0))));

  // Its unit counts, and its up axis does not.
  const scene::Model own = load(
      "a.urdf", {{"a.urdf", with_mesh(R"(filename="a.dae")")}, {"a.dae", replaced(sample_collada(), "Z_UP", "Y_UP")}});
  EXPECT_TRUE(spans(place_of(own, "base"), {0, 0, -6}, {2, 2, 0}));
  EXPECT_THAT(colors_of(own), Each(Near(glm::vec3(0.8, 0.4, 0.2))));
}

TEST(Urdf, BlendersNameForNoMaterialIsNone) {
  for (const std::string name : {"None", "Steel"}) {
    const scene::Model model =
        load("a.urdf", {{"a.urdf", with_mesh(R"(filename="a.obj")")},
                        {"a.obj", "mtllib a.mtl\nusemtl " + name + "\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
                        {"a.mtl", "newmtl " + name + "\nNs 0\nKd 1 1 1\n"}});
    EXPECT_THAT(colors_of(model), Each(Near(name == "None" ? glm::vec3(linear(255, 127.5, 0)) : glm::vec3(1))));
  }
}

TEST(Urdf, APackagesFileIsTheOneWhosePathEndsMostLikeIt) {
  const Folder folder{{"src/crane/urdf/a.urdf", with_mesh(R"(filename="package://crane/visual/a.stl")")},
                      {"src/crane/visual/a.stl", kBinaryStl},
                      {"src/crane/collision/a.stl", "damaged"}};
  EXPECT_TRUE(spans(place_of(load_one("a.zip", zip(folder)), "base"), {0, 0, -1}, {1, 0, 0}));
  EXPECT_THAT(refuse_one("a.urdf", folder.at("src/crane/urdf/a.urdf")),
              AllOf(StartsWith("MISSING_ASSET"), HasSubstr("crane/visual/a.stl"), HasSubstr("--allow-read")));
}

TEST(Urdf, AFaultIsNamed) {
  const auto refused = [](std::string_view from, std::string_view to) {
    return refuse_one("a.urdf", replaced(sample_urdf(), from, to));
  };
  EXPECT_THAT(refused("child link=\"arm", "child link=\"leg"), HasSubstr("\"leg\", but there is no such link"));
  EXPECT_THAT(refused("parent link=\"base", "parent link=\"arm"), HasSubstr("loop"));
  EXPECT_THAT(refused("0.2 0.4 0.6", "0.2 0.4"), HasSubstr("3 numbers"));
  EXPECT_THAT(refused("<link name=\"arm", "<xacro:include/><link name=\"arm"), HasSubstr("xacro robot.xacro"));
  EXPECT_THAT(refuse_one("a.urdf", with_mesh(R"(filename="a.urdf")")), HasSubstr("cannot be a link's mesh"));
  EXPECT_THAT(refuse_one("a.urdf", with_mesh(R"(filename="https://example.invalid/a.stl")")),
              StartsWith("MISSING_ASSET"));
}

}  // namespace
}  // namespace offstage::test
