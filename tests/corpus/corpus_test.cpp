// Models that other programs wrote, from file to pixels in checked mode. OFFSTAGE_CORPUS names a folder whose models/
// holds Khronos's glTF sample assets and, in AssetGenerator/, the output of its glTF Asset Generator.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <numbers>
#include <set>

#include "common/error.h"
#include "common/files.h"
#include "renderer/import/import.h"
#include "renderer/import/named_files.h"
#include "renderer/scene/framing.h"
#include "tests/corpus/outline.h"
#include "tests/import/invariants.h"
#include "tests/support/rendering.h"

namespace offstage::test {
namespace {

namespace fs = std::filesystem;
using Pictures = std::vector<frame::Result>;

constexpr uint32_t kSize = 48;

scene::Object load(const fs::path& path) {
  const std::string name = to_utf8(path.filename());
  std::map<std::string, std::string> contents{{name, read_file(path)}};
  for (const std::string& other : import::named_files(name, contents[name])) {
    const fs::path file = path.parent_path() / path_from_utf8(other);
    if (fs::exists(file)) contents[other] = read_file(file);
  }
  scene::Model model = import::import_model(name, {contents.begin(), contents.end()});
  EXPECT_EQ(broken_invariant(model), "");
  return object_of(std::move(model));
}

frame::Request request_for(const scene::Object& object, const scene::CameraSettings& settings) {
  const auto posed = scene::pose({&object, 1}).scene;
  return {.scene = posed,
          .camera = scene::frame_camera(settings, scene::still(posed)).camera,
          .lighting = {.environment = studio_environment()}};
}

int covered_pixels(const frame::Result& picture) {
  int count = 0;
  for (std::size_t i = 3; i < picture.color.size(); i += 4) count += picture.color[i] > 0 ? 1 : 0;
  return count;
}

// With every setting at its default: at rest, and part of the way through its first animation.
Pictures pictures_of(const fs::path& path) {
  SCOPED_TRACE(to_utf8(path));
  scene::Object object = load(path);
  Pictures pictures{render(request_for(object, {.width = kSize, .height = kSize}))};
  EXPECT_GE(covered_pixels(pictures[0]), 20);
  if (!object.model->animations.empty()) {
    object.time = 0.37 * object.model->animations[0].duration;
    pictures.push_back(render(request_for(object, {.width = kSize, .height = kSize})));
  }
  return pictures;
}

// Lossy packing moves vertices by a little, so that an edge here and there crosses one of a pixel's four samples.
void expect_alike(const Pictures& actual, const Pictures& expected, bool lossy) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    int changed = 0;
    for (uint32_t pixel = 0; pixel < kSize * kSize; ++pixel) {
      const auto weighted = [&](const frame::Result& picture) {
        const glm::ivec4 color = color_at(picture, pixel % kSize, pixel / kSize);
        return glm::ivec4(glm::ivec3(color) * color.a / 255, color.a);
      };
      const glm::ivec4 difference = glm::abs(weighted(actual[i]) - weighted(expected[i]));
      changed += glm::any(glm::greaterThan(difference, glm::ivec4(lossy ? 8 : 1))) ? 1 : 0;
    }
    EXPECT_LE(changed, lossy ? covered_pixels(expected[i]) / 20 : 0) << "picture " << i;
  }
}

std::set<fs::path> files_within(const fs::path& folder, const std::set<std::string>& extensions) {
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (extensions.contains(to_utf8(entry.path().extension()))) files.insert(entry.path());
  }
  return files;
}

struct Generated {
  fs::path model;
  bool loadable = false;
  fs::path picture;  // Empty if there is no still picture.
  glm::dvec3 eye{0};
};

class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    if (root.empty()) GTEST_SKIP() << "OFFSTAGE_CORPUS is not set";
  }

  std::vector<Generated> generated() const {
    std::vector<Generated> all;
    for (const fs::path& manifest : files_within(root / "models/AssetGenerator", {".json"})) {
      const nlohmann::json json = nlohmann::json::parse(read_file(manifest));
      for (const nlohmann::json& entry : json.at("models")) {
        const fs::path folder = manifest.parent_path();
        const std::string picture = entry.value("sampleImageName", "");
        const std::vector<double> eye = entry.at("camera").at("translation");
        all.push_back({.model = folder / entry.at("fileName").get<std::string>(),
                       .loadable = entry.at("loadable"),
                       .picture = picture.ends_with(".png") ? folder / picture : fs::path(),
                       .eye = {eye.at(0), eye.at(1), eye.at(2)}});
      }
    }
    return all;
  }

  const fs::path root = path_from_utf8(environment_variable("OFFSTAGE_CORPUS"));
};

TEST_F(Corpus, IsThere) { EXPECT_TRUE(fs::is_directory(root / "models")) << "OFFSTAGE_CORPUS is " << root; }

// Each sample has a folder for each packing: glTF, glTF-Binary, glTF-Embedded, glTF-Draco, glTF-Quantized.
TEST_F(Corpus, EverySampleRendersAndItsPackingsMatch) {
  int rendered = 0;
  int compared = 0;
  for (const fs::directory_entry& sample : fs::directory_iterator(root / "models")) {
    if (sample.path().filename() == "AssetGenerator") continue;
    Pictures plain;
    for (const fs::path& path : files_within(sample.path(), {".gltf", ".glb"})) {
      SCOPED_TRACE(to_utf8(path));
      Pictures pictures;
      EXPECT_NO_THROW(pictures = pictures_of(path));
      ++rendered;
      if (plain.empty()) {
        plain = pictures;
        continue;
      }
      const std::string packing = to_utf8(path.parent_path().filename());
      expect_alike(pictures, plain, packing != "glTF-Binary" && packing != "glTF-Embedded");
      ++compared;
    }
  }
  fmt::print("{} files rendered, {} of them compared with another packing\n", rendered, compared);
  EXPECT_GT(compared, 0);
}

TEST_F(Corpus, EveryGeneratedModelRendersOrIsRefusedAsItsManifestSays) {
  const std::vector<Generated> all = generated();
  for (const Generated& each : all) {
    if (each.loadable) {
      EXPECT_NO_THROW(pictures_of(each.model)) << each.model;
    } else {
      EXPECT_THROW(load(each.model), Error) << each.model;
    }
  }
  fmt::print("{} generated models\n", all.size());
  EXPECT_FALSE(all.empty());
}

scene::Image read_picture(const fs::path& path) { return import::import_texture(read_file(path), 0, false); }

// The pictures were taken by Babylon.js, which looks at the origin with a vertical field of view of 0.8 radians.
std::vector<uint32_t> silhouette(const scene::Object& object, const glm::dvec3& eye, const scene::Image& picture) {
  frame::Request request = request_for(object, {.width = picture.width,
                                                .height = picture.height,
                                                .eye = eye,
                                                .target = glm::dvec3(0),
                                                .fov = 0.8 * 180 / std::numbers::pi});
  request.outputs = {.color = false, .id = true, .translucency = frame::Translucency::kSolid};
  request.look.point_size = 1;
  return render(request).id;
}

constexpr double kLeastOnEdges = 0.95;  // A nearly clear blended edge fades into the backdrop here and there.
constexpr int kMostUncovered = 5;

TEST_F(Corpus, GeneratedModelsHaveTheOutlinesOfTheirPictures) {
  std::map<std::string, Backdrop> backdrops;
  int compared = 0;
  for (const Generated& each : generated()) {
    if (each.picture.empty()) continue;
    SCOPED_TRACE(to_utf8(each.picture));
    const scene::Image picture = read_picture(each.picture);
    const std::vector<uint32_t> ids = silhouette(load(each.model), each.eye, picture);
    const glm::dvec3 direction = glm::normalize(each.eye);
    Backdrop& backdrop = backdrops[fmt::format("{:.3f} {:.3f}", direction.x, direction.y)];
    EXPECT_GE(share_on_edges(ids, picture), kLeastOnEdges);
    EXPECT_LE(backdrop.add(ids, picture), kMostUncovered);
    ++compared;
  }
  fmt::print("{} outlines compared\n", compared);
  EXPECT_GT(compared, 0);
}

TEST_F(Corpus, AWrongOutlineIsNoticed) {
  const fs::path folder = root / "models/AssetGenerator/Accessor_Sparse";
  const scene::Image picture = read_picture(folder / "Figures/SampleImages/Accessor_Sparse_02.png");
  const glm::dvec3 eye(0, 0, 2.75);
  scene::Object object = load(folder / "Accessor_Sparse_02.gltf");
  object.world_from_object = scaled(glm::dvec3(1.03));
  EXPECT_LT(share_on_edges(silhouette(object, eye, picture), picture), kLeastOnEdges);

  Backdrop backdrop;
  const fs::path lines = root / "models/AssetGenerator/Mesh_PrimitiveMode";
  const scene::Image empty = read_picture(lines / "Figures/SampleImages/Mesh_PrimitiveMode_01.png");
  backdrop.add(silhouette(load(lines / "Mesh_PrimitiveMode_01.gltf"), {0, 0, 1.3}, empty), empty);
  object.world_from_object = scaled(glm::dvec3(0.97));
  EXPECT_GT(backdrop.add(silhouette(object, eye, picture), picture), kMostUncovered);
}

TEST(Gltfpack, QuantisedAndMeshoptFormsOfTheExamplesMatchThem) {
  const fs::path folder = path_from_utf8(environment_variable("OFFSTAGE_TEST_PACKED_MODELS"));
  if (folder.empty()) GTEST_SKIP() << "OFFSTAGE_TEST_PACKED_MODELS is not set: CTest sets it if gltfpack is installed";
  for (const fs::path model : {"examples/showroom.glb", "examples/gallery/sprout.glb"}) {
    const Pictures plain = pictures_of(model);
    for (const std::string_view packing : {"quantised", "meshopt", "filtered"}) {
      const fs::path packed = folder / fmt::format("{}-{}.glb", to_utf8(model.stem()), packing);
      SCOPED_TRACE(to_utf8(packed));
      EXPECT_EQ(read_file(packed).find("EXT_meshopt_compression") != std::string::npos, packing != "quantised");
      expect_alike(pictures_of(packed), plain, true);
    }
  }
}

}  // namespace
}  // namespace offstage::test
