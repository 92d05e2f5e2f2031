#include <cmath>

#include "renderer/import/named_files.h"
#include "tests/import/samples.h"

namespace offstage::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Mistake {
  std::string pointer;
  std::string json;
  std::string message;
};

TEST(BadGltf, ErrorsNameThePathAndTheValue) {
  const std::vector<Mistake> mistakes{
      {"/asset", "", "asset is missing"},
      {"/asset/version", R"("3.0")", R"(asset.version is "3.0", but Offstage reads glTF 2)"},
      {"/asset/minVersion", R"("2.1")", R"(asset.minVersion is "2.1")"},
      {"/nodes/0/mesh", "5", "nodes[0].mesh is 5, but meshes has only 1"},
      {"/nodes/0/mesh", "-1", "nodes[0].mesh is -1, but it must be a whole number"},
      {"/nodes/1/scale", "[1, 2]", "nodes[1].scale is an array of 2, but it must hold 3 numbers"},
      {"/nodes/1/scale/2", R"("big")", R"(nodes[1].scale[2] is "big", but it must be a number)"},
      {"/nodes/1/scale/2", "1e300", "nodes[1].scale[2] is 1e+300, but it must fit a 32-bit float"},
      {"/nodes/0/children", "[2]", "nodes[1].children[0] is 2, but that node is a child of nodes[0] already"},
      {"/nodes/2/children", "[1]", "the ancestors of nodes[1] form a cycle"},
      {"/nodes/0/weights", "[1, 2]", "nodes[0].weights is an array of 2"},
      {"/scenes/0/nodes/1", "2", "scenes[0].nodes[1] is 2, but that node is a child of nodes[1]"},
      {"/scene", "1", "scene is 1, but scenes has only 1"},
      {"/skins/0/joints", "[1]", "nodes[0].skin is 0, but that skin has only 1 joints, and meshes[0] uses joint 1"},
      {"/cameras/0/perspective/yfov", "0", "cameras[0].perspective.yfov is 0"},
      {"/accessors/0/count", "4", "accessors[0].count is 4, but from byteOffset 0 that many elements end at byte 48"},
      {"/accessors/0/count", "2", "element 2 of that accessor is 2, and the primitive has only 2 vertices"},
      {"/accessors/0/byteOffset", "18446744073709551612", "accessors[0].byteOffset is 18446744073709551612"},
      {"/accessors/0/type", R"("VEC2")", "but meshes[0].primitives[0].attributes.POSITION needs VEC3"},
      {"/accessors/0/componentType", "5124", "accessors[0].componentType is 5124"},
      {"/accessors/1/componentType", "5120", "indices must be unsigned"},
      {"/accessors/2/count", "2", "accessors[2].count is 2, but meshes[0].primitives[0].attributes.NORMAL needs"},
      {"/accessors/6/sparse/count", "2", "accessors[6].sparse.count is 2"},
      {"/bufferViews/0/byteStride", "4", "bufferViews[0].byteStride is 4"},
      {"/bufferViews/0/byteOffset", "9000", "from byteOffset 9000 that passes the end of buffers[0]"},
      {"/buffers/0/byteLength", "9000", R"(buffers[0].byteLength is 9000, but "data.bin" has only)"},
      {"/buffers/0/uri", R"("data:;base64,AA*A")", R"(base64 cannot hold "*")"},
      {"/buffers/0/uri", "", "buffers[0].uri is missing"},
      {"/samplers/0/wrapS", "1", "samplers[0].wrapS is 1"},
      {"/images/0/bufferView", "0", "images[0]: its 36 bytes are not a whole picture"},
      {"/materials/0/alphaMode", R"("blend")", R"(materials[0].alphaMode is "blend")"},
      {"mode", "7", "meshes[0].primitives[0].mode is 7"},
      {"attributes/WEIGHTS_0", "", "attributes.WEIGHTS_0 is missing"},
      {"/animations/0/samplers/0/output", "1", "accessors[1].count is 3, but animations[0].samplers[0] needs 2"},
      {"/animations/0/channels/1/target/extensions/KHR_animation_pointer/pointer", R"("/nodes/3/scale")", "only 3"}};
  const Gltf good = gltf_with_everything();
  for (const auto& [pointer, json, message] : mistakes) {
    EXPECT_THAT(Gltf(good).set(pointer, json).refusal(), AllOf(StartsWith("INVALID_ASSET: "), HasSubstr(message)));
  }
}

TEST(BadGltf, VersionOneIsCalledThat) {
  const std::string objects = R"("buffers": {"a": {"uri": "a.bin"}}, "bufferViews": {}, "scene": "main"})";
  for (const std::string asset : {R"("version": "1.0")", R"("version": 1)", R"("generator": "old")"}) {
    const std::string gltf = std::string(R"({"asset": {)").append(asset).append("}, ").append(objects);
    EXPECT_EQ(refusal("a.gltf", {{"a.gltf", gltf}}), "INVALID_ASSET: the file is glTF 1.0; convert it to glTF 2.0");
  }
  EXPECT_THAT(refusal("a.gltf", {{"a.gltf", '{' + objects}}), HasSubstr("glTF 1.0"));
  EXPECT_THAT(refusal("a.glb", {{"a.glb", Gltf().glb().replace(4, 1, "\1")}}), HasSubstr("is glTF 1.0; convert it"));
}

TEST(BadGltf, DataIsCheckedToo) {
  Gltf gltf = gltf_with_everything();
  gltf.set("/animations/0/samplers/0/input", gltf.accessor("SCALAR", {2, 1}));
  EXPECT_THAT(gltf.refusal(), HasSubstr("times fall from 2 to 1"));
  gltf.set("/accessors/6/sparse/indices/bufferView", gltf.view("\3"));
  EXPECT_THAT(gltf.refusal(), HasSubstr("accessors[6].sparse.indices holds 3, but the accessor has only 3"));
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", {0, 0, 0, 0, NAN, 0, 0, 0, 0}));
  EXPECT_THAT(gltf.refusal(), HasSubstr("holds NaN in element 1"));
}

TEST(BadGltf, NamesResolveOnlyAmongTheUploadedFiles) {
  // The first is there, relative to the folder that the tests run in.
  for (const std::string uri :
       {"examples/showroom.glb", "../data.bin", "/data.bin", "https://example.invalid/data.bin"}) {
    EXPECT_THAT(Gltf().set("/buffers/0/uri", '"' + uri + '"').refusal(),
                AllOf(StartsWith("MISSING_ASSET"), HasSubstr(uri)));
  }
  EXPECT_EQ(Gltf().set("/buffers/0/uri", R"(".\\sub\\..\\D%41TA.bin")").refusal(), "");
}

TEST(BadInput, FilesOfOtherKindsAreNamedForWhatTheyAre) {
  EXPECT_EQ(refusal("a.glb", {}), "MISSING_ASSET: the file is missing");
  EXPECT_EQ(refusal("a.glb", {{"a.glb", ""}}), "INVALID_ASSET: the file is empty");
  EXPECT_THAT(refusal("a.glb", {{"a.glb", "<html>"}}), HasSubstr(R"(starts with "<html>", and is none of glTF)"));
  EXPECT_THAT(refusal("a.glb", {{"a.glb", "version https://git-lfs.invalid/"}}), HasSubstr("Git LFS"));
  EXPECT_THAT(refusal("a.gltf", {{"a.gltf", "\xFF\xFE{"}}), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal("a.gltf", {{"a.gltf", "{\n\"a\": 1,\n}"}}), HasSubstr("line 3"));
}

TEST(BadInput, DeepJsonDoesNotExhaustTheStack) {
  const std::string deep = R"({"a":)" + std::string(200'000, '[') + std::string(200'000, ']') + R"(, "asset": 1})";
  EXPECT_THAT(refusal("a.gltf", {{"a.gltf", deep}}), HasSubstr("asset is 1, but it must be an object"));
}

TEST(Limits, EachIsEnforcedAndAdmitsItsOwnValue) {
  const Gltf gltf = gltf_with_everything();
  const import::Limits exact{
      .vertices = 3, .triangles = 1, .image_size = 1, .pixels = 1, .nodes = 3, .node_depth = 2, .instances = 3};
  EXPECT_EQ(gltf.refusal({.limits = exact}), "");
  const std::vector<std::pair<import::Limits, std::string>> tighter{
      {{.decoded_bytes = 100}, "decoded bytes"},
      {{.vertices = 2}, "meshes[0].primitives[0] needs 3 vertices, but the limit is 2"},
      {{.triangles = 0}, "1 triangles"},
      {{.image_size = 0}, "images[0]: the picture is 1x1, but the limit is 0"},
      {{.pixels = 0}, "1 pixels"},
      {{.nodes = 2}, "3 nodes"},
      {{.node_depth = 1}, "nodes[2] is 2 levels deep"},
      {{.instances = 2}, "3 instances"}};
  for (const auto& [limits, message] : tighter) {
    EXPECT_THAT(gltf.refusal({.limits = limits}), AllOf(StartsWith("LIMIT_EXCEEDED"), HasSubstr(message)));
  }
}

TEST(Limits, HeadersAreCheckedBeforeALibraryAllocatesByThem) {
  const auto draco = [](const std::string& bytes, const import::Limits& limits = {}) {
    Gltf gltf;
    gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 4, ""));
    gltf.set("extensions/KHR_draco_mesh_compression/attributes/POSITION", "0");
    return gltf.set("extensions/KHR_draco_mesh_compression/bufferView", gltf.view(bytes)).refusal({.limits = limits});
  };
  EXPECT_EQ(draco(draco_square(), {.triangles = 2}), "");
  EXPECT_THAT(draco(draco_square(), {.triangles = 1}), HasSubstr("needs 2 triangles"));
  // Version 2.2, sequential and then Edgebreaker, with counts of 2^28 and 2^31.
  const std::string sequential = "DRACO" + bytes_of<uint8_t>({2, 2, 1, 0, 0, 0});
  const std::string edgebreaker = "DRACO" + bytes_of<uint8_t>({2, 2, 1, 1, 0, 0, 0});
  EXPECT_THAT(draco(sequential + "\x80\x80\x80\x80\1\3"), HasSubstr("needs 268435456 triangles"));
  EXPECT_THAT(draco(sequential + "\1\x80\x80\x80\x80\x08"), HasSubstr("decoded bytes"));
  EXPECT_THAT(draco(edgebreaker + "\3\x80\x80\x80\x80\1"), HasSubstr("needs 268435456 triangles"));

  std::string picture = exr({1, 2, 3}, 3);
  const std::size_t window = picture.find("box2i", picture.find("dataWindow")) + 10;
  picture.replace(window, 16, bytes_of<int32_t>({0, 0, 0, 999'999'999}));
  EXPECT_THAT(refusal([&] { import::import_environment(picture); }),
              StartsWith("LIMIT_EXCEEDED: the picture is 1x1000000000"));
}

TEST(Limits, CornersThatBecomeVerticesCountWithTheirMorphTargets) {
  Gltf gltf;
  gltf.set("indices", gltf.accessor("SCALAR", 5121, 30'000, ""));
  for (int i = 0; i < 10; ++i) gltf.set("targets/" + std::to_string(i) + "/POSITION", "0");
  const import::Options options{.limits = {.decoded_bytes = 1 << 20}};
  EXPECT_EQ(gltf.refusal(options), "");
  gltf.set("material", "0").set("/materials/0/normalTexture/index", gltf.texture(png({1, 2, 3, 4})));
  EXPECT_THAT(gltf.refusal(options), HasSubstr("meshes[0].primitives[0] needs 3960000 decoded bytes"));
}

TEST(Limits, AHugeCountInATinyFileAllocatesNothing) {
  Gltf gltf;
  gltf.set("attributes/POSITION", gltf.accessor("VEC3", 5126, 4'000'000'000, ""));
  EXPECT_THAT(gltf.refusal(), StartsWith("LIMIT_EXCEEDED"));
}

TEST(BadInput, TruncationAtEveryLengthIsRefused) {
  const Gltf gltf = gltf_with_everything();
  Folder folder = gltf.folder();
  folder["model.glb"] = gltf.glb();
  folder["model.zip"] = zip(gltf.folder());
  for (const auto& [name, whole] : Folder(folder)) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      folder[name] = whole.substr(0, size);
      ASSERT_THAT(refusal(name == "data.bin" ? "model.gltf" : name, folder), StartsWith("INVALID_ASSET"))
          << name << size;
    }
    folder[name] = whole;
  }
}

// In these two, load() fails the test if what is accepted breaks an invariant, and so does any other exception.
TEST(BadInput, AnyValueAnywhereGivesAnErrorOrASoundModel) {
  const Gltf good = gltf_with_everything();
  int refused = 0;
  for (const std::string& pointer : good.pointers()) {
    for (const char* json : {"", "0", "2", "4294967296", R"("x")", "[]", "{}"}) {
      SCOPED_TRACE(pointer + " = " + json);
      const Folder folder = Gltf(good).set(pointer, json).folder();
      import::named_files("model.gltf", folder.at("model.gltf"));
      refused += refusal("model.gltf", folder).empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 500);
}

TEST(BadInput, AnyByteChangedGivesAnErrorOrASoundModel) {
  const std::string whole = gltf_with_everything().glb();
  int refused = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    for (const int flip : {0x01, 0x7F}) {
      SCOPED_TRACE(i);
      std::string bytes = whole;
      bytes[i] = static_cast<char>(bytes[i] ^ flip);
      refused += refusal("model.glb", {{"model.glb", bytes}}).empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace offstage::test
