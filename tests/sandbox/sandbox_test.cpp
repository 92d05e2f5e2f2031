#include <fmt/format.h>
#include <oneapi/tbb/info.h>

#include <atomic>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <future>
#include <limits>

#include "common/files.h"
#include "renderer/sandbox/decoder.h"
#include "renderer/sandbox/protocol.h"
#include "tests/fuzz/memory_channel.h"
#include "tests/fuzz/seeds.h"
#include "tests/import/samples.h"

#ifdef __linux__
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#endif

namespace offstage::test {
namespace {

using sandbox::Channel;
using sandbox::Decoder;
using scene::Model;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

constexpr const char* kUnruly = "unruly_decoder";

template <typename Value>
std::string answer_of(const Value& value) {
  MemoryChannel channel;
  sandbox::send_answer(channel, value);
  return channel.bytes;
}

std::string ask(Decoder& decoder, const char* name, std::string_view content = "",
                const Decoder::Abandoned& abandoned = {}) {
  return refusal([&] { decoder.model(name, {{name, content}}, {}, abandoned); });
}

TEST(Decoder, GivesWhatImportGives) {
  Decoder decoder;
  const Folder folder = gltf_with_everything().folder();
  const import::Files files(folder.begin(), folder.end());
  EXPECT_TRUE(answer_of(decoder.model("model.gltf", files)) == answer_of(import::import_model("model.gltf", files)));

  const std::string showroom = read_file("examples/showroom.glb");
  const import::Files large{{"a.glb", showroom}};
  EXPECT_TRUE(answer_of(decoder.model("a.glb", large)) == answer_of(import::import_model("a.glb", large)));

  for (const std::string& picture : picture_seeds()) {
    EXPECT_EQ(decoder.environment(picture).rgb, import::import_environment(picture).rgb);
  }
  // No decoding library needs anything that a child is denied.
  for (const std::string& seed : model_seeds()) {
    const import::Files bundle = split_files(seed);
    const import::Options options{.placeholder_textures = true};
    EXPECT_TRUE(answer_of(decoder.model("model", bundle, options)) ==
                answer_of(import::import_model("model", bundle, options)))
        << seed.substr(0, 20);
  }
}

TEST(Decoder, DecodesALargePictureLaterAtTheLevelAskedFor) {
  Decoder decoder;
  Gltf gltf;
  gltf.set("/materials/0/emissiveTexture/index", gltf.texture(large_png({254, 0, 60, 255, 0, 0, 60, 255})));
  const std::string glb = gltf.glb();
  scene::Image image = decoder.model("a.glb", {{"a.glb", glb}}).images.at(0);
  EXPECT_TRUE(image.rgba.empty());
  EXPECT_EQ(decoder.texture(image, 9, true).rgba, (std::vector<uint8_t>{187, 0, 60, 255, 187, 0, 60, 255}));
  EXPECT_EQ(decoder.texture(image, 10, false).rgba, (std::vector<uint8_t>{127, 0, 60, 255}));

  image.width = 2048;
  EXPECT_THAT(refusal([&] { decoder.texture(image, 9, true); }), HasSubstr("the size that its model says"));
  image.encoded.resize(image.encoded.size() / 2);
  EXPECT_THAT(refusal([&] { decoder.texture(image, 9, true); }),
              StartsWith("INVALID_ASSET: the PNG picture is damaged"));
}

TEST(Decoder, PassesOnErrorsAndLimits) {
  Decoder decoder;
  EXPECT_EQ(ask(decoder, "a.glb"), "INVALID_ASSET: the file is empty");
  const std::string glb = Gltf().glb();
  EXPECT_THAT(refusal([&] { decoder.model("a.glb", {{"a.glb", glb}}, {.limits = {.vertices = 2}}); }),
              AllOf(StartsWith("LIMIT_EXCEEDED: "), HasSubstr("3 vertices, but the limit is 2")));
  EXPECT_THAT(refusal([&] { decoder.environment(radiance(), {.image_size = 4}); }),
              StartsWith("LIMIT_EXCEEDED: the picture is 8x2"));
}

TEST(Decoder, AMissingProgramIsNamed) {
  EXPECT_THAT(refusal([] { Decoder({}, "absent").model("a", {}); }),
              AllOf(StartsWith("INTERNAL: cannot start"), HasSubstr("absent")));
}

TEST(Decoder, ACrashFailsOnlyItsOwnCall) {
  Decoder decoder({}, kUnruly);
  EXPECT_THAT(ask(decoder, "crash"), StartsWith("INVALID_ASSET: its decoder crashed ("));
  EXPECT_THAT(ask(decoder, "quit"), HasSubstr("crashed (exit status 7)"));
  // Nothing is left over from the call before.
  EXPECT_EQ(ask(decoder, "count"), "INVALID_ASSET: call 1");
  EXPECT_EQ(ask(decoder, "count"), "INVALID_ASSET: call 1");
}

TEST(Decoder, AHangEndsAtTheTimeLimit) {
  Decoder decoder({.seconds = 1}, kUnruly);
  EXPECT_EQ(ask(decoder, "hang"), "LIMIT_EXCEEDED: decoding it takes more than the limit of 1 s");
}

TEST(Decoder, AHangHoldsNoOtherCallBackAndCanBeCancelled) {
  Decoder decoder({}, kUnruly);
  std::atomic<bool> running = false;
  std::atomic<bool> abandoned = false;
  auto hung = std::async(std::launch::async, [&] {
    return ask(decoder, "hang", "", [&] {
      running = true;
      running.notify_all();
      return abandoned.load();
    });
  });
  running.wait(false);
  EXPECT_EQ(ask(decoder, "count"), "INVALID_ASSET: call 1");
  abandoned = true;
  EXPECT_THAT(hung.get(), StartsWith("CANCELLED"));
}

TEST(Decoder, MemoryIsCapped) {
  if (kSanitized) GTEST_SKIP() << "a sanitizer reserves its memory before the cap is set";
#ifdef _WIN32
  if (std::getenv("WINEPREFIX") != nullptr) GTEST_SKIP() << "Wine does not enforce a job object's memory limit";
#endif
  Decoder decoder({.memory_bytes = 64 << 20}, kUnruly);
  EXPECT_EQ(ask(decoder, "hoard", "48"), "INVALID_ASSET: hoarded");
  EXPECT_EQ(ask(decoder, "hoard", "4096"), "LIMIT_EXCEEDED: decoding it takes more than the limit of 64 MiB of memory");

  // A few hundred bytes that the limits on a model admit, and that decode to 360 MB.
  Decoder real({.memory_bytes = 64 << 20});
  Gltf bomb;
  bomb.set("attributes/POSITION", bomb.accessor("VEC3", 5126, 30'000'000, ""));
  EXPECT_THAT(ask(real, "a.glb", bomb.glb()), HasSubstr("more than the limit of 64 MiB"));
  EXPECT_EQ(ask(real, "a.glb", Gltf().glb()), "");
}

TEST(Decoder, AChildDecodesOnEveryCoreEvenWithItsMemoryNearlyUsed) {
  Decoder decoder({.memory_bytes = 64 << 20, .seconds = 60}, kUnruly);
  const std::string cores = std::to_string(tbb::info::default_concurrency());
  EXPECT_EQ(ask(decoder, "threads", kSanitized ? "0" : "62"), fmt::format("INVALID_ASSET: {} tasks at once", cores));
}

TEST(Decoder, ACorruptAnswerIsRefused) {
  Decoder decoder({}, kUnruly);
  Model model = model_with_everything();
  const std::string sound = answer_of(model);
  EXPECT_EQ(ask(decoder, "echo", sound), "");
  EXPECT_THAT(ask(decoder, "echo", sound.substr(0, sound.size() - 1)), HasSubstr("its decoder crashed"));
  EXPECT_THAT(ask(decoder, "echo", "garbage"), AllOf(StartsWith("INVALID_ASSET"), HasSubstr("a flag is 0 or 1")));
  EXPECT_THAT(ask(decoder, "echo", "\1" + bytes_of<uint64_t>({uint64_t{1} << 60})), HasSubstr("no larger than"));
  EXPECT_THAT(ask(decoder, "echo", answer_of(Error(Reason::kDeviceLost, ""))), StartsWith("INVALID_ASSET"));
  model.primitives[0].indices[0] = 1000;
  EXPECT_EQ(ask(decoder, "echo", answer_of(model)),
            "INVALID_ASSET: what it decodes to breaks the rule that indices are in range");
}

#ifdef __linux__
TEST(Decoder, AChildReachesNoFileNetworkOrProcess) {
  const std::filesystem::path file = std::filesystem::path(testing::TempDir()) / fmt::format("sandbox-{}", getpid());
  write_file(file, "private");
  Decoder decoder({}, kUnruly);
  EXPECT_EQ(ask(decoder, "abilities", file.string()), "INVALID_ASSET: can:");
  EXPECT_TRUE(std::filesystem::remove(file));
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(entry.path() / "stat"), line);
    if (line.find(fmt::format(" {} ", parent), line.rfind(')')) == line.rfind(')') + 3 &&
        line.find(kUnruly) != std::string::npos) {
      children.push_back(std::stoi(line));
    }
  }
  return children;
}

TEST(Decoder, ACancelledChildIsGoneAndADeadParentIsReplaced) {
  Decoder decoder({}, kUnruly);
  const std::vector<pid_t> parents = children_of(getpid());
  ASSERT_EQ(parents.size(), 1U);
  EXPECT_THAT(ask(decoder, "hang", "", [&] { return !children_of(parents[0]).empty(); }), StartsWith("CANCELLED"));
  EXPECT_TRUE(children_of(parents[0]).empty());

  kill(parents[0], SIGKILL);
  siginfo_t ended{};
  waitid(P_PID, parents[0], &ended, WEXITED | WNOWAIT);
  EXPECT_EQ(ask(decoder, "count"), "INVALID_ASSET: call 1");
}
#endif

std::string broken_rule(const std::function<void(Channel&)>& receive, std::string bytes) try {
  MemoryChannel channel;
  channel.bytes = std::move(bytes);
  receive(channel);
  return "";
} catch (const sandbox::Malformed& broken) {
  return broken.what();
}

TEST(Validation, EveryRuleIsEnforced) {
  using scene::Material;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const std::vector<std::pair<std::string, std::function<void(Model&)>>> changes{
      {"", [](Model&) {}},
      {"numbers are finite", [](Model& m) { m.primitives[0].targets[0].offsets.positions[2].z = NAN; }},
      {"numbers are finite", [](Model& m) { m.materials[0].textures[17].scale.y = kInfinity; }},
      {"numbers are finite", [](Model& m) { (*m.nodes[3].matrix)[3][3] = 1e300; }},
      {"numbers are finite", [](Model& m) { m.lights[0].range = NAN; }},
      {"numbers are finite", [](Model& m) { m.primitives[0].influences[5].weight = NAN; }},
      {"attenuation", [](Model& m) { m.materials[0].attenuation_distance = NAN; }},
      {"enumerations", [](Model& m) { m.primitives[0].topology = scene::Topology{3}; }},
      {"enumerations", [](Model& m) { m.materials[1].textures[3].sampler.mip = scene::MipFilter{3}; }},
      {"pictures have their size", [](Model& m) { m.images[0].width = 2; }},
      {"pictures are within", [](Model& m) { m.images[0] = {20'000, 1, std::vector<uint8_t>(80'000)}; }},
      {"textures have an image", [](Model& m) { m.images[0] = {}; }},
      {"textures have an image", [](Model& m) { m.materials[1].textures[0].image = 1; }},
      {"only large pictures", [](Model& m) { m.images[0] = {.width = 1, .height = 1, .encoded = "x"}; }},
      {"pictures are within", [](Model& m) { m.images[0] = {.width = 20'000, .height = 20, .encoded = "x"}; }},
      {"textures use a set", [](Model& m) { m.materials[1].textures[0].uv_set = scene::kUvSets; }},
      {"whole elements", [](Model& m) { m.primitives[0].indices.pop_back(); }},
      {"indices are in range", [](Model& m) { m.primitives[0].shape.positions.clear(); }},
      {"one entry a vertex", [](Model& m) { m.primitives[0].uvs[1].resize(1); }},
      {"one entry a vertex", [](Model& m) { m.primitives[0].targets[0].colors.resize(1); }},
      {"its influences", [](Model& m) { m.primitives[0].influences_per_vertex = 8; }},
      {"bounds are true", [](Model& m) { m.primitives[0].bounds.max.x = 0; }},
      {"every variant", [](Model& m) { m.variants.emplace_back(); }},
      {"materials are in range", [](Model& m) { m.primitives[0].variant_materials[0] = 2; }},
      {"in one mesh", [](Model& m) { m.meshes[0].primitives.push_back(0); }},
      {"each joint has a matrix", [](Model& m) { m.skins[0].inverse_binds.pop_back(); }},
      {"joints are nodes", [](Model& m) { m.skins[0].joints[0] = 4; }},
      {"joints are in range", [](Model& m) { m.primitives[0].influences[0].joint = UINT32_MAX; }},
      {"what a node names", [](Model& m) { m.nodes[1].light = 1; }},
      {"has a weight", [](Model& m) { m.nodes[0].weights.push_back(0); }},
      {"one parent", [](Model& m) { m.nodes[0].children = {2}; }},
      {"no cycle", [](Model& m) { m.nodes[2].children = {1}; }},
      {"default scene", [](Model& m) { m.scenes.clear(); }},
      {"each once", [](Model& m) { m.scenes[0].roots.push_back(0); }},
      {"cameras see", [](Model& m) { m.cameras[0].vertical_fov = 0; }},
      {"times never fall", [](Model& m) { m.animations[0].channels[0].times[0] = 9; }},
      {"its values", [](Model& m) { m.animations[1].channels[1].values.pop_back(); }},
      {"have a target", [](Model& m) { m.animations[0].channels[1].target = 2; }},
      {"weights that are there", [](Model& m) { m.animations[0].channels[0].offset = 1; }},
      {"as wide as", [](Model& m) { m.animations[1].channels[1].property = scene::Animated::kRotation; }},
      // That one would overwrite the index of a texture's image.
      {"only numbers", [](Model& m) { m.animations[0].channels[1].offset = offsetof(Material, textures); }},
      {"only numbers", [](Model& m) { m.lights[0].range.reset(); }},
      {"warnings are few", [](Model& m) { m.warnings.resize(1000); }}};
  const Model sound = model_with_everything();
  for (const auto& [rule, change] : changes) {
    Model model = sound;
    change(model);
    const std::string broken =
        broken_rule([](Channel& in) { sandbox::receive_model(in, {}, 1 << 20); }, answer_of(model));
    EXPECT_TRUE(rule.empty() ? broken.empty() : broken.find(rule) != std::string::npos) << rule << ": " << broken;
  }

  for (const scene::Panorama& panorama :
       {scene::Panorama{}, {2, 1, {1, 1, 1}}, {1, 1, {1, -1, 1}}, {1, 1, {1, NAN, 1}}, {1, 1, {1, kInfinity, 1}}}) {
    EXPECT_NE(broken_rule([](Channel& in) { sandbox::receive_panorama(in, {}, 1 << 20); }, answer_of(panorama)), "");
  }
}

TEST(Validation, NamesBecomeShortAndValidText) {
  Model model = model_with_everything();
  model.nodes[0].name = std::string(100'000, 'n');
  model.warnings = {"a\xFF"};
  MemoryChannel channel;
  channel.bytes = answer_of(model);
  model = sandbox::receive_model(channel, {}, 1 << 20);
  EXPECT_EQ(model.nodes[0].name, std::string(4096, 'n'));
  EXPECT_EQ(model.warnings.at(0), "a\xEF\xBF\xBD");
}

}  // namespace
}  // namespace offstage::test
