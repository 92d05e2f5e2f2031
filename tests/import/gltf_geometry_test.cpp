#include <fmt/format.h>
#include <meshoptimizer.h>

#include <cmath>

#include "tests/import/samples.h"

namespace offstage::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const std::vector<vec3> kTriangle{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

scene::Primitive first(const Gltf& gltf) { return gltf.load().primitives.at(0); }

TEST(GltfGeometry, EveryPackingGivesTheSameTriangle) {
  Gltf embedded;
  embedded.set("/buffers/0/uri",
               R"("data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA")");
  Folder marked = Gltf().folder();
  marked["model.gltf"].insert(0, "\xEF\xBB\xBF\r\n");
  for (const scene::Model& model : {Gltf().load(), embedded.load(), load("model.gltf", marked),
                                    load("no extension", {{"no extension", Gltf().glb()}})}) {
    EXPECT_EQ(model.primitives.at(0).shape.positions, kTriangle);
    EXPECT_THAT(model.primitives.at(0).indices, ElementsAre(0, 1, 2));
    EXPECT_THAT(model.warnings, IsEmpty());
  }
}

TEST(GltfGeometry, ReadsInterleavedAttributes) {
  Gltf gltf;
  const std::string view =
      gltf.view(bytes_of<float>({0, 0, 0, 5, 6, 1, 0, 0, 7, 8, 0, 1, 0, 9, 10}), R"("byteStride": 20)");
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 3, R"("bufferView":)" + view));
  gltf.set("attributes/TEXCOORD_1", gltf.accessor("VEC2", 5126, 3, R"("byteOffset": 12, "bufferView":)" + view));
  EXPECT_EQ(first(gltf).shape.positions, kTriangle);
  EXPECT_THAT(first(gltf).uvs[1], ElementsAre(vec2(5, 6), vec2(7, 8), vec2(9, 10)));
}

TEST(GltfGeometry, ScalesOnlyNormalisedIntegers) {
  const std::string normalized = R"("normalized": true)";
  Gltf gltf;
  gltf.set("attributes/POSITION", gltf.accessor<int16_t>("VEC3", {-300, 0, 0, 1, 0, 0, 0, 1, 0}));
  gltf.set("attributes/NORMAL", gltf.accessor<int8_t>("VEC3", {0, 0, -128, 0, 127, 0, 30, 40, 0}, normalized));
  gltf.set("attributes/TEXCOORD_0", gltf.accessor<int16_t>("VEC2", {-32768, 32767, 0, 0, 0, 0}, normalized));
  gltf.set("attributes/COLOR_0", gltf.accessor<uint16_t>("VEC3", {65535, 13107, 0, 0, 0, 0, 0, 0, 0}, normalized));
  const scene::Primitive primitive = first(gltf);
  EXPECT_EQ(primitive.bounds.min, glm::dvec3(-300, 0, 0));
  EXPECT_THAT(primitive.shape.normals, ElementsAre(vec3(0, 0, -1), vec3(0, 1, 0), Near(vec3(0.6, 0.8, 0))));
  EXPECT_EQ(primitive.uvs[0][0], vec2(-1, 1));
  EXPECT_THAT(primitive.colors[0], Near(vec4(1, 0.2, 0, 1)));
}

TEST(GltfGeometry, KeepsOnlyUsedVerticesAndTheirSparseValues) {
  for (const uint32_t last : {4U, 4'000'000'000U}) {
    Gltf gltf;
    const std::string indices = gltf.view(bytes_of<uint32_t>({2, 3, last}));
    const std::string values = gltf.view(bytes_of<float>({1, 0, 0, 99, 99, 99, 0, 1, 0}));
    std::string sparse = R"("sparse": {"count": 3, "indices": {"componentType": 5125, "bufferView":)";
    sparse.append(indices).append(R"(}, "values": {"bufferView":)").append(values).append("}}");
    gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, last + 1, sparse));
    gltf.set("indices", gltf.accessor<uint32_t>("SCALAR", {last, 1, 2}));
    EXPECT_EQ(first(gltf).shape.positions, kTriangle);
    EXPECT_THAT(first(gltf).indices, ElementsAre(2, 0, 1));
    EXPECT_EQ(first(gltf).bounds.max, glm::dvec3(1, 1, 0));
  }
}

TEST(GltfGeometry, EveryModeBecomesAList) {
  using scene::Topology;
  const std::vector<std::pair<Topology, std::vector<uint32_t>>> expected{{Topology::kPoints, {0, 1, 2, 3}},
                                                                         {Topology::kLines, {0, 1, 2, 3}},
                                                                         {Topology::kLines, {0, 1, 1, 2, 2, 3, 3, 0}},
                                                                         {Topology::kLines, {0, 1, 1, 2, 2, 3}},
                                                                         {Topology::kTriangles, {0, 1, 2}},
                                                                         {Topology::kTriangles, {0, 1, 2, 1, 3, 2}},
                                                                         {Topology::kTriangles, {1, 2, 0, 2, 3, 0}}};
  Gltf gltf;
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 4, ""));
  for (std::size_t mode = 0; mode < expected.size(); ++mode) {
    const scene::Primitive primitive = first(gltf.set("mode", std::to_string(mode)));
    EXPECT_EQ(std::pair(primitive.topology, primitive.indices), expected[mode]) << mode;
  }
}

TEST(GltfGeometry, APrimitiveWithoutPositionsIsLeftOut) {
  const scene::Model model = Gltf().set("attributes", "{}").load();
  EXPECT_THAT(model.primitives, IsEmpty());
  EXPECT_THAT(model.warnings, ElementsAre("meshes[0].primitives[0] has nothing to draw"));
}

TEST(GltfGeometry, RepairsNormalsWithNoDirection) {
  Gltf gltf;
  gltf.set("attributes/NORMAL", gltf.accessor("VEC3", {0, 0, 0, NAN, NAN, NAN, 0, 0, 2}));
  EXPECT_THAT(first(gltf).shape.normals, Each(vec3(0, 0, 1)));
  EXPECT_THAT(gltf.load().warnings, ElementsAre(HasSubstr("accessors[1] holds numbers that are not finite")));
}

Gltf normal_mapped(const std::vector<float>& uvs) {
  Gltf gltf;
  gltf.set("/materials/0/normalTexture/index", gltf.texture(png({128, 128, 255, 255})));
  gltf.set("attributes/TEXCOORD_0", gltf.accessor("VEC2", uvs));
  return gltf;
}

TEST(Tangents, FollowUWithTheBitangentUpTheTexture) {
  EXPECT_THAT(first(normal_mapped({0, 1, 1, 1, 0, 0})).shape.tangents, Each(Near(vec4(1, 0, 0, 1))));
  EXPECT_THAT(first(normal_mapped({0, 0, 1, 0, 0, 1})).shape.tangents, Each(Near(vec4(1, 0, 0, -1))));
  EXPECT_THAT(first(normal_mapped({0, 0, 0, 1, 1, 0})).shape.tangents, Each(Near(vec4(0, 1, 0, 1))));
  EXPECT_THAT(first(normal_mapped({0, 0, 0, 0, 0, 0})).shape.tangents, Each(Near(vec4(1, 0, 0, 1))));
}

TEST(Tangents, TurnWithTheTextureTransform) {
  Gltf gltf = normal_mapped({0, 1, 1, 1, 0, 0});  // A quarter turn makes u of v, which runs along -Y.
  gltf.set("/materials/0/normalTexture/extensions/KHR_texture_transform/rotation", "1.5707963");
  EXPECT_THAT(first(gltf).shape.tangents, Each(Near(vec4(0, -1, 0, 1))));
}

TEST(Tangents, AreSplitAtAMirrorSeamAndSquareToTheNormal) {
  Gltf gltf = normal_mapped({0, 1, 1, 1, 0, 0, 1, 1});
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0}));
  gltf.set("attributes/NORMAL", gltf.accessor("VEC3", {0, 0, 1, 0.6F, 0, 0.8F, 0, 0, 1, 0, 0, 1}));
  gltf.set("indices", gltf.accessor<uint16_t>("SCALAR", {0, 1, 2, 0, 2, 3}));
  const scene::Primitive primitive = first(gltf);
  const auto right = Near(vec4(1, 0, 0, 1));
  const auto left = Near(vec4(-1, 0, 0, -1));
  EXPECT_THAT(primitive.indices, ElementsAre(0, 1, 2, 4, 5, 3));
  EXPECT_THAT(primitive.shape.tangents, ElementsAre(right, Near(vec4(0.8, 0, -0.6, 1)), right, left, left, left));
  EXPECT_EQ(primitive.shape.positions[5], vec3(0, 1, 0));
}

TEST(Tangents, OfTheFileAreKeptOnlyWithNormals) {
  Gltf gltf = normal_mapped({0, 1, 1, 1, 0, 0});
  gltf.set("attributes/TANGENT", gltf.accessor("VEC4", {0, 2, 0, -1, 0, 2, 0, -1, 0, 2, 0, -1}));
  EXPECT_THAT(first(gltf).shape.tangents, Each(Near(vec4(1, 0, 0, 1))));
  gltf.set("attributes/NORMAL", gltf.accessor("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1}));
  EXPECT_THAT(first(gltf).shape.tangents, Each(vec4(0, 1, 0, -1)));
}

TEST(GltfGeometry, NormalisesWeightsOverEverySet) {
  Gltf gltf = gltf_with_everything();
  gltf.set("attributes/JOINTS_1", gltf.accessor<uint16_t>("VEC4", {1, 999, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
  gltf.set("attributes/WEIGHTS_1", gltf.accessor("VEC4", {3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0}));
  const scene::Primitive primitive = first(gltf);
  ASSERT_EQ(primitive.influences_per_vertex, 8);
  EXPECT_EQ(primitive.influences[0].weight, 0.25F);
  EXPECT_EQ(primitive.influences[4].weight, 0.75F);
  EXPECT_EQ(primitive.influences[4].joint, 1);
  EXPECT_THAT(primitive.targets.at(0).offsets.positions, ElementsAre(vec3(0), vec3(0, 0, 1), vec3(0)));
}

Gltf with_draco(std::string_view data) {
  Gltf gltf;
  gltf.set("/extensionsRequired", R"(["KHR_draco_mesh_compression"])");
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 4, ""));
  gltf.set("attributes/TEXCOORD_0", gltf.accessor("VEC2", 5126, 4, ""));
  gltf.set("extensions/KHR_draco_mesh_compression/attributes", R"({"POSITION": 0, "TEXCOORD_0": 1})");
  return gltf.set("extensions/KHR_draco_mesh_compression/bufferView", gltf.view(data));
}

TEST(Draco, DecodesEveryAttribute) {
  const scene::Primitive square = first(with_draco(draco_square()));
  EXPECT_EQ(square.indices.size(), 6);
  ASSERT_THAT(square.shape.positions, UnorderedElementsAre(vec3(0), vec3(1, 0, 0), vec3(1, 1, 0), vec3(0, 1, 0)));
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(square.uvs[0][i], vec2(square.shape.positions[i]));
}

TEST(Draco, RefusesTruncationAndWrongAttributes) {
  const std::string whole = draco_square();
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(with_draco(whole.substr(0, size)).refusal(), HasSubstr("damaged or truncated")) << size;
  }
  const std::string id = "extensions/KHR_draco_mesh_compression/attributes/POSITION";
  EXPECT_THAT(with_draco(whole).set(id, "7").refusal(), HasSubstr("POSITION is 7, but the Draco data has no such"));
  EXPECT_THAT(with_draco(whole).set(id, "1").refusal(), HasSubstr("has 2 components"));
}

// A view in a buffer that has no data, whose compressed form is in buffer 0.
std::string meshopt_view(Gltf& gltf, const std::vector<uint8_t>& packed, int stride, const std::string& more) {
  const std::string source = gltf.view(bytes_of(packed));
  const std::size_t offset = gltf.folder()["data.bin"].size() - (packed.size() + 3) / 4 * 4;
  gltf.set("/buffers/1", R"({"byteLength": 100})");
  gltf.set("/bufferViews/" + source,
           fmt::format(R"({{"buffer": 1, "byteLength": {}, "extensions": {{"EXT_meshopt_compression":
                           {{"buffer": 0, "byteOffset": {}, "byteLength": {}, "count": 3, "byteStride": {}, {}}}}}}})",
                       3 * stride, offset, packed.size(), stride, more));
  return R"("bufferView":)" + source;
}

TEST(Meshopt, DecodesFilteredVerticesAndTriangles) {
  // The exponential filter's words: a signed exponent above a 24-bit mantissa.
  const std::vector<uint32_t> words{0, 0, 0, 0xFF000002, 0, 0, 0, 0xFE000004, 0};
  std::vector<uint8_t> vertices(meshopt_encodeVertexBufferBound(3, 12));
  vertices.resize(meshopt_encodeVertexBuffer(vertices.data(), vertices.size(), words.data(), 3, 12));
  const std::vector<unsigned> triangle{0, 2, 1};
  std::vector<uint8_t> indices(meshopt_encodeIndexBufferBound(3, 3));
  indices.resize(meshopt_encodeIndexBuffer(indices.data(), indices.size(), triangle.data(), 3));

  Gltf gltf;
  const std::string filtered = meshopt_view(gltf, vertices, 12, R"("mode": "ATTRIBUTES", "filter": "EXPONENTIAL")");
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 3, filtered));
  gltf.set("indices", gltf.accessor("SCALAR", 5123, 3, meshopt_view(gltf, indices, 2, R"("mode": "TRIANGLES")")));
  EXPECT_EQ(first(gltf).shape.positions, kTriangle);
  EXPECT_THAT(first(gltf).indices, ElementsAre(0, 2, 1));

  const std::string packed = "/bufferViews/1/extensions/EXT_meshopt_compression/";
  EXPECT_THAT(Gltf(gltf).set(packed + "byteLength", "9").refusal(), HasSubstr("data that is damaged"));
  EXPECT_THAT(Gltf(gltf).set(packed + "byteStride", "6").refusal(), HasSubstr("byteStride is 6"));
  EXPECT_THAT(Gltf(gltf).set(packed + "filter", R"("QUATERNION")").refusal(), HasSubstr("no such filter"));
  EXPECT_THAT(Gltf(gltf).set(packed + "count", "4").refusal(), HasSubstr("holds 4 elements of 12 bytes"));
}

}  // namespace
}  // namespace offstage::test
