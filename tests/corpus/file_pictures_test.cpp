// From file to pixels, for what an imported model alone cannot show. The files are made here.
#include "tests/import/mesh_samples.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

// Eight pixels to a metre, with the origin at the centre.
frame::Result picture_of(scene::Model model, const glm::dmat4& world_from_object = glm::dmat4(1)) {
  return render(plain_request({object_of(std::move(model), world_from_object)}, ortho_camera(8, 8)));
}

TEST(FilePictures, LinesAndPointsWithoutNormalsAddTheirEmissionToTheirColour) {
  Gltf gltf;
  gltf.set("attributes/POSITION",
           gltf.accessor("VEC3", {0.0625F, 0.0625F, 0, -0.4375F, 0.0625F, 0, 0.4375F, 0.0625F, 0}));
  gltf.set("/materials/0", R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}, "emissiveFactor": [0.5, 0, 0],
                               "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 2}}})");
  for (const char* mode : {"0", "3"}) {
    EXPECT_EQ(color_at(picture_of(gltf.set("mode", mode).load()), 4, 3), glm::ivec4(255, 0, 255, 255)) << mode;
  }
}

TEST(FilePictures, ATextureReadsAThirdSetOfCoordinates) {
  Gltf gltf;
  gltf.texture(png({255, 0, 0, 255, 0, 255, 0, 255}, 2));
  const std::string red = gltf.accessor("VEC2", std::vector(6, 0.25F));
  gltf.set("attributes/TEXCOORD_0", red).set("attributes/TEXCOORD_1", red);
  gltf.set("attributes/TEXCOORD_2", gltf.accessor("VEC2", std::vector(6, 0.75F)));
  gltf.set("/materials/0", R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0,
                                                        "baseColorTexture": {"index": 0}},
      "occlusionTexture": {"index": 0, "texCoord": 1}, "emissiveTexture": {"index": 0, "texCoord": 2},
      "emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})");
  EXPECT_EQ(color_at(picture_of(gltf.load()), 5, 2), glm::ivec4(0, 255, 0, 255));
}

TEST(FilePictures, OfFacesBackToBackTheOneThatFacesTheCameraShows) {
  const scene::Model model =
      load("a.obj", {{"a.obj", "mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nusemtl red\nf 1 2 3\nusemtl blue\nf 3 2 1"},
                     {"a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1"}});
  const glm::ivec4 front = color_at(picture_of(model), 4, 4);
  EXPECT_GT(front.r, 2 * front.b);
  EXPECT_EQ(color_at(picture_of(model, rotated({0, 1, 0}, 180)), 4, 4), glm::ivec4(front.b, front.g, front.r, 255));
}

TEST(FilePictures, NormalsAgainstTheWindingAreLitAsThoseWithIt) {
  const auto lit = [](const std::string& normal) {
    const scene::Model model = load_one("a.obj", kVertices + "vn " + normal + "\nf 1//1 2//1 3//1");
    return color_at(picture_of(model), 5, 2);
  };
  EXPECT_GT(lit("0.6 0 0.8").r, 150);
  EXPECT_EQ(lit("-0.6 0 -0.8"), lit("0.6 0 0.8"));
}

}  // namespace
}  // namespace offstage::test
