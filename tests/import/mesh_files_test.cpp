#include <algorithm>
#include <cmath>

#include "renderer/import/named_files.h"
#include "tests/import/samples.h"

namespace offstage::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using import::named_files;
using scene::Slot;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::vector<vec3> kTriangle{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
const std::string kVertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const std::string kTexturedObj =
    "mtllib my things.mtl\n" + kVertices + "vt 0 0\nvt 1 0\nvt 0 1\nusemtl red oak\nf 1/1 2/2 3/3\n";
const std::string kTextStl =
    "solid part\nfacet normal 1 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1e0 "
    "0\nendloop\nendfacet\nendsolid";
const std::string kBinaryStl = std::string("solid, it says").append(66, ' ') + bytes_of<uint32_t>({1}) +
                               bytes_of<float>({0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0}) + bytes_of<uint16_t>({0});
const std::string kXyz = "property float x\nproperty float y\nproperty float z\n";
const std::string kFace = "element face 1\nproperty list uchar int vertex_indices\n";
const std::string kTextPly =
    "ply\nformat ascii 1.0\nelement vertex 3\n" + kXyz + kFace + "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2";
const std::string kBinaryPly = "ply\nformat binary_little_endian 1.0\nelement vertex 3\n" + kXyz + kFace +
                               "end_header\n" + bytes_of(kTriangle) + "\3" + bytes_of<int32_t>({0, 1, 2});

scene::Model load_one(const std::string& name, const std::string& bytes) { return load(name, {{name, bytes}}); }
std::string refuse_one(const std::string& name, const std::string& bytes) { return refusal(name, {{name, bytes}}); }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Signed, so that a triangle wound backwards or laid over another shows.
std::pair<float, float> area_and_unsigned_area(const scene::Primitive& primitive) {
  std::pair<float, float> sums;
  for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
    const auto corner = [&](std::size_t c) { return primitive.shape.positions[primitive.indices[i + c]]; };
    const float area = glm::cross(corner(1) - corner(0), corner(2) - corner(0)).z / 2;
    sums = {sums.first + area, sums.second + std::abs(area)};
  }
  return sums;
}

TEST(MeshFiles, EveryFormatAsPeopleSaveItGivesTheSameTriangle) {
  std::vector<std::string> files{kBinaryStl, kBinaryPly, replaced(kTextStl, "vertex", "VERTEX"),
                                 replaced(kTextStl, "end", "end "),
                                 kVertices + "f -3//1 -2//1 \\\n -1//1 # no normals were written"};
  for (const std::string& text : {kVertices + "f 1 2 3", kTextStl, kTextPly}) {
    files.insert(files.end(), {text, "\xEF\xBB\xBF" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
                               replaced(text, "\n", "\n\n  "), replaced(text, " ", " \t")});
  }
  for (const std::string& bytes : files) {
    SCOPED_TRACE(bytes);
    const scene::Model model = load_one("no extension", bytes);
    ASSERT_EQ(model.primitives.size(), 1);
    EXPECT_EQ(model.primitives[0].shape.positions, kTriangle);
    EXPECT_THAT(model.primitives[0].indices, ElementsAre(0, 1, 2));
    EXPECT_THAT(model.primitives[0].shape.normals, IsEmpty());
    EXPECT_THAT(model.warnings, IsEmpty());
  }
}

TEST(MeshFiles, ConcavePolygonsAreCoveredOnce) {
  const std::string corners = "2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0";
  const std::string obj = "v " + replaced(corners, "\n", "\nv ") + "\nf 1 2 3 4 5 6";
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 6\n" + kXyz + kFace + "end_header\n" + corners + "\n6 0 1 2 3 4 5";
  for (const std::string& bytes : {obj, ply}) {
    const scene::Primitive primitive = load_one("l", bytes).primitives.at(0);
    EXPECT_EQ(area_and_unsigned_area(primitive), std::pair(3.0F, 3.0F));
    EXPECT_EQ(primitive.shape.positions.size(), 6);
  }
}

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

scene::Model with_mtl(const std::string& statements, Folder folder = {}) {
  folder["a.obj"] = kTexturedObj;
  folder["my things.mtl"] = "\xEF\xBB\xBFnewmtl red oak\r\n" + statements + "\nnewmtl unused\nmap_Kd absent.png";
  return load("a.obj", folder);
}

const scene::Material& material_of(const scene::Model& model) {
  return model.materials[model.primitives.at(0).material];
}

const std::vector<uint8_t>& pixels_of(const scene::Model& model, Slot slot) {
  return model.images.at(static_cast<std::size_t>(material_of(model).texture(slot).image)).rgba;
}

TEST(Obj, ReadsMaterialFactors) {
  const scene::Material material = material_of(with_mtl("Kd 0.5 0.25 0\nd 0.75\nNs 30\nKe 2\nPm 1"));
  EXPECT_EQ(material.base_color, vec4(0.5, 0.25, 0, 0.75));
  EXPECT_EQ(material.alpha_mode, scene::AlphaMode::kBlend);
  EXPECT_FLOAT_EQ(material.roughness, 0.5F);
  EXPECT_EQ(vec4(material.emissive, material.metallic), vec4(2, 2, 2, 1));
  EXPECT_EQ(material_of(with_mtl("Tr 1")).alpha_mode, scene::AlphaMode::kOpaque);
}

TEST(Obj, ReadsTextures) {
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

TEST(Obj, SaysWhatIsMissing) {
  EXPECT_THAT(load_one("a.obj", kTexturedObj).warnings,
              ElementsAre(R"(the material library "my things.mtl" is missing)"));
  EXPECT_THAT(refusal([] { with_mtl("map_Kd oak.png"); }),
              AllOf(StartsWith("MISSING_ASSET"), HasSubstr(R"("oak.png")")));
  EXPECT_THAT(with_mtl("bump a.png", {{"a.png", png({5, 5, 5, 255})}}).warnings, ElementsAre(HasSubstr("height map")));
}

TEST(Obj, WarnsOfAnEmptyLibrary) {
  const std::string obj = "mtllib a.mtl\nusemtl oak\n" + kVertices + "f 1 2 3";
  EXPECT_THAT(load("a.obj", {{"a.obj", obj}, {"a.mtl", ""}}).warnings, ElementsAre(HasSubstr("\"a.mtl\" is empty")));
}

TEST(Ply, ReadsAPointCloudAndSkipsUnseenPoints) {
  const scene::Model model =
      load_one("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\n" + kXyz +
                            "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
                            "nan nan nan 0 0 0\n6378137 0 0 255 128 0\n6378137.001 0 0 0 0 0\n");
  const scene::Primitive& cloud = model.primitives.at(0);
  EXPECT_EQ(cloud.topology, scene::Topology::kPoints);
  EXPECT_THAT(cloud.colors, ElementsAre(Near(vec4(1, 0.21586, 0, 1)), vec4(0, 0, 0, 1)));
  EXPECT_NEAR(model.nodes[0].translation.x + cloud.shape.positions[1].x, 6378137.001, 1e-6);
}

TEST(Ply, TakesColoursInAnyLetterCaseAndWarnsOfAMissingChannel) {
  const std::string ply = "ply\nformat ascii 1.0\nelement vertex 1\n" + kXyz +
                          "property uchar Red\nproperty uchar Green\nproperty uchar Blue\nend_header\n0 0 0 255 0 0\n";
  EXPECT_THAT(load_one("a.ply", ply).primitives.at(0).colors, ElementsAre(vec4(1, 0, 0, 1)));
  EXPECT_THAT(load_one("a.ply", replaced(ply, "Blue", "bleu")).warnings, ElementsAre(HasSubstr("red, green and blue")));
}

TEST(Ply, ReadsBigEndianDataThatStartsWithALineFeed) {
  const std::string header =
      "ply\nformat binary_big_endian 1.0\nelement camera 1\nproperty uchar id\nelement vertex 1\n"
      "property short x\nproperty short y\nproperty short z\nend_header\n";
  const scene::Model model = load_one("a.ply", header + bytes_of<uint8_t>({'\n', 1, 0, 0, 2, 255, 255}));
  EXPECT_THAT(model.primitives.at(0).shape.positions, ElementsAre(vec3(256, 2, -1)));
}

TEST(Ply, ReadsATextureWithCoordinatesOnFaces) {
  const std::string ply =
      replaced(kTextPly, "end_header", "property list uchar float texcoord\ncomment TextureFile a b.png\nend_header") +
      " 6 0 0 1 0 0 0.25";
  EXPECT_THAT(named_files("scans/a.ply", ply), ElementsAre("scans/a b.png"));
  const scene::Model model = load("a.ply", {{"a.ply", ply}, {"a b.png", png({1, 2, 3, 4})}});
  EXPECT_THAT(model.primitives.at(0).uvs[0], ElementsAre(vec2(0, 1), vec2(1, 1), vec2(0, 0.75)));
  EXPECT_THAT(pixels_of(model, Slot::kBaseColor), ElementsAre(1, 2, 3, 4));
}

TEST(MeshFiles, MistakesAreNamed) {
  EXPECT_THAT(refuse_one("a.obj", kVertices + "f 1 2 4"), HasSubstr(R"("f 1 2 4" is wrong: "4" is not one of the 3)"));
  EXPECT_THAT(refuse_one("a.obj", "v 0,5 0 0"), HasSubstr(R"("0,5" is not a finite number)"));
  EXPECT_THAT(refuse_one("a.stl", replaced(kTextStl, "1e0", "nan")), HasSubstr("not finite"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "3 0 1 2", "3 0 1 3")), HasSubstr("face 0 uses vertex 3"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "vertex 3", "vertex 4000000000")), HasSubstr("truncated"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "property list", "propery list")), HasSubstr(R"("propery")"));
  for (const std::string& bytes : {kTexturedObj, kTextStl, kBinaryStl, kTextPly}) {
    EXPECT_THAT(refusal("a", {{"a", bytes}}, {.limits = {.triangles = 0}}), StartsWith("LIMIT_EXCEEDED"));
  }
}

TEST(MeshFiles, TruncationAtEveryLengthIsRefused) {
  for (const auto& [name, whole] :
       Folder{{"a.stl", kTextStl}, {"b.stl", kBinaryStl}, {"a.ply", kTextPly}, {"b.ply", kBinaryPly}}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(refuse_one(name, whole.substr(0, size)), StartsWith("INVALID_ASSET")) << name << " cut to " << size;
    }
  }
}

// load() fails the test if what is accepted breaks an invariant. An OBJ cut between lines is a valid, smaller one.
TEST(MeshFiles, AnyDamageGivesAnErrorOrASoundModel) {
  const std::string obj = kTexturedObj + "vn 0 0 1\ng b\nf 1//1 2//1 3//1 1//1\nl 1/1 2/2\np 3\n";
  int refused = 0;
  for (const std::string& whole : {obj, kTextStl, kBinaryStl, kTextPly, kBinaryPly}) {
    for (std::size_t i = 0; i < whole.size(); ++i) {
      for (const char byte : {'\0', '\n', ' ', '/', '-', '9', '\x7F'}) {
        std::string bytes = whole;
        bytes[i] = byte;
        SCOPED_TRACE(bytes);
        refused += refuse_one("a", bytes).empty() ? 0 : 1;
      }
      refuse_one("a", whole.substr(0, i));
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(Zip, FindsTheModelAndItsFiles) {
  const Folder folder{{"Chair/a.OBJ", kTexturedObj},
                      {"Chair/a.stl", kBinaryStl},
                      {"Chair/My Things.mtl", "newmtl red oak\nmap_Kd oak.png"},
                      {"Chair/textures/oak.png", png({1, 2, 3, 4})},
                      {"__MACOSX/Chair/._a.OBJ", "metadata"}};
  EXPECT_THAT(pixels_of(load_one("a.zip", zip(folder)), Slot::kBaseColor), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(load_one("a.zip", zip(Gltf().folder())).primitives.at(0).shape.positions, kTriangle);
}

TEST(Zip, MustHoldOneWholeModelWithinTheLimits) {
  EXPECT_THAT(refuse_one("a.zip", zip({{"a.stl", kTextStl}, {"b.stl", kTextStl}})),
              HasSubstr(R"("a.stl" and "b.stl")"));
  EXPECT_THAT(refuse_one("a.zip", zip({{"a.txt", "words"}})), HasSubstr("holds no .glb"));
  Folder loose = Gltf().folder();
  loose["a.zip"] = zip({{"model.gltf", loose["model.gltf"]}});
  EXPECT_THAT(refusal("a.zip", loose), StartsWith("MISSING_ASSET: a.zip: model.gltf: buffers[0].uri"));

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
