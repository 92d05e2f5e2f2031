#include "renderer/import/named_files.h"
#include "tests/import/mesh_samples.h"

namespace offstage::test {
namespace {

using glm::vec4;
using import::named_files;
using scene::Slot;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

TEST(Zip, FindsTheModelAndItsFiles) {
  const Folder folder{{"Chair/a.OBJ", kTexturedObj},
                      {"Chair/a.stl", kBinaryStl},
                      {"Chair/My Things.mtl", "newmtl red oak\nmap_Kd oak.png"},
                      {"Chair/textures/oak.png", png({1, 2, 3, 4})},
                      {"__MACOSX/Chair/._a.OBJ", "metadata"}};
  EXPECT_THAT(pixels_of(load_one("a.zip", zip(folder)), Slot::kBaseColor), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(load_one("a.zip", zip(Gltf().folder())).primitives.at(0).shape.positions, kTriangle);
}

TEST(Zip, APathMayClimbWithinIt) {
  const Folder folder{{"obj/a.obj", "mtllib ../x.mtl\nusemtl red\n" + kVertices + "f 1 2 3"},
                      {"x.mtl", "newmtl red\nKd 1 0 0"}};
  EXPECT_EQ(material_of(load_one("a.zip", zip(folder))).base_color, vec4(1, 0, 0, 1));
}

TEST(Zip, MustHoldOneWholeModelWithinTheLimits) {
  EXPECT_THAT(refuse_one("a.zip", zip({{"a.stl", kTextStl}, {"b.stl", kTextStl}})),
              HasSubstr(R"("a.stl" and "b.stl")"));
  EXPECT_THAT(refuse_one("a.zip", zip({{"a.txt", "words"}})), HasSubstr("holds no .glb"));
  Folder loose = Gltf().folder();
  loose["a.zip"] = zip({{"model.gltf", loose["model.gltf"]}});
  EXPECT_THAT(refusal("a.zip", loose), StartsWith("MISSING_ASSET: model.gltf: buffers[0].uri"));

  const Folder padded{{"a.zip", zip({{"a.stl", kTextStl + std::string(1'000'000, ' ')}, {"b", ""}})}};
  EXPECT_THAT(refusal("a.zip", padded, {.limits = {.decoded_bytes = 999'999}}), StartsWith("LIMIT_EXCEEDED"));
  EXPECT_THAT(refusal("a.zip", padded, {.limits = {.archive_files = 1}}), HasSubstr("holds 2 files"));
}

TEST(NamedFiles, AreThoseThatImportLooksFor) {
  Gltf gltf;
  gltf.set("/images",
           R"([{"uri": "a%20b/%C3%A9.png"}, {"uri": "..\\..\\up.png"}, {"uri": "100%.png"}, {"uri": "./data.bin"},
                          {"uri": "data:image/png;base64,"}, {"uri": "https://example.invalid/a.png"}, {}])");
  EXPECT_THAT(named_files("in/model.gltf", gltf.folder()["model.gltf"]),
              ElementsAre("../up.png", "in/100%.png", "in/a b/\xC3\xA9.png", "in/data.bin"));
  EXPECT_THAT(named_files("a.glb", Gltf().glb()), IsEmpty());
  EXPECT_THAT(named_files("a.gltf", "{ damaged"), IsEmpty());
  EXPECT_THAT(named_files("a.obj", "mtllib a b.mtl sub/c.mtl\r\n"), ElementsAre("a b.mtl", "sub/c.mtl"));
  EXPECT_THAT(named_files("sub/c.mtl", "map_Kd -o -1 2 3 -clamp on 4 oak.png\nbump /home/x/n.png\n# map_Kd old.png"),
              ElementsAre("sub/4 oak.png", "sub/n.png"));
}

}  // namespace
}  // namespace offstage::test
