// offstage render and offstage info, end to end.
#include <webp/demux.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "client/golden/compare.h"
#include "tests/client/programs.h"

namespace offstage {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Rgba kRed{255, 0, 0, 255};
constexpr Rgba kBlue{0, 0, 255, 255};

class Render : public CommandTest {
 protected:
  Render() { write_square("in/a"); }

  void expect_refusal(const Ran& ran, int status, const std::string& cause) const {
    EXPECT_EQ(ran.status, status) << ran.output;
    EXPECT_THAT(ran.output, HasSubstr(cause));
    EXPECT_THAT(files_in("out"), IsEmpty());
  }
};

#define ASSERT_SUCCEEDS(command)              \
  {                                           \
    const Ran done = (command);               \
    ASSERT_EQ(done.status, 0) << done.output; \
  }

TEST_F(Render, StartsItsOwnServerAndSaysWhichAdapterDrew) {
  write_square("é x/Modèle 1");
  Words arguments = server_arguments();
  arguments.insert(arguments.begin(), {"render", "é x/Modèle 1.gltf", "-o", "out/é.png", "--size", "24x16", "--orbit",
                                       "-10,90", "--tonemap", "none"});
  const Ran ran = run_offstage(arguments);
  ASSERT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("a software adapter"));
  EXPECT_THAT(files_in("out"), ElementsAre("é.png"));
  EXPECT_EQ(picture("out/é.png").width, 24U);
  EXPECT_EQ(pixel(picture("out/é.png"), 12, 8), kRed);
  EXPECT_EQ(pixel(picture("out/é.png"), 0, 0)[3], 0);
}

TEST_F(Render, BadInputNamesItsCauseLeavesNoFileAndTheServerGoesOn) {
  scratch.write("in/cut.glb", read_file(source / "examples/showroom.glb").substr(0, 5000));
  scratch.write("in/text.glb", "not a model");
  scratch.write("in/empty.glb", "");
  write_square("in/bare");
  std::filesystem::remove(scratch / "in/bare.png");
  scratch.write("in/huge.json", R"({"objects": [{"model": "a.gltf"}], "camera": {"width": 99999}})");
  scratch.write("in/nan.json", R"({"objects": [{"model": "a.gltf"}], "camera": {"eye": [0, "NaN", 1]}})");
  scratch.write("in/typo.json", R"({"objects": [{"modle": "a.gltf"}]})");

  expect_refusal(render({"in/cut.glb", "-o", "out/a.png"}), 1, "cut.glb");
  expect_refusal(render({"in/text.glb", "-o", "out/a.png"}), 1, "text.glb");
  expect_refusal(render({"in/empty.glb", "-o", "out/a.png"}), 1, "empty");
  expect_refusal(render({"in/absent.glb", "-o", "out/a.png"}), 1, "absent.glb");
  expect_refusal(render({"in/bare.gltf", "-o", "out/a.png"}), 1, "bare.png");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--environment=in/text.glb"}), 1, "text.glb");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--size=0x16"}), 2, "--size: expected WIDTHxHEIGHT");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--size=99999x99999"}), 2, "16384");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--target=0,nan,0"}), 2, "--target: expected X,Y,Z as finite");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--frames=1"}), 1, "there is no frame 1");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--sise=4x4"}), 2, "--sise");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--skybox=no"}), 2, "--skybox takes no value");
  expect_refusal(run_offstage({"render", "in/a.gltf", "--background"}), 2, "--background needs a value");
  expect_refusal(render({"in/a.gltf"}), 2, "-o picture.png");
  expect_refusal(offstage({"render", "in/huge.json", "-o", "out/a.png"}), 1, "huge.json: camera.width");
  expect_refusal(offstage({"render", "in/nan.json", "-o", "out/a.png"}), 1, "nan.json: camera.eye[1]");
  expect_refusal(offstage({"render", "in/typo.json", "-o", "out/a.png"}), 1, "typo.json: objects[0].modle: unknown");

  const Ran ran = render({"in/bare.gltf", "-o", "out/a.png", "--placeholder-textures"});
  ASSERT_EQ(ran.status, 0) << ran.output;
  EXPECT_THAT(ran.lines_starting("offstage: warning"), ElementsAre(HasSubstr("bare.png")));
  EXPECT_EQ(pixel(picture("out/a.png"), 8, 8)[3], 255);
}

TEST_F(Render, AMaterialLibraryInAnotherEncodingIsToldSo) {
  scratch.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
  write_square("grün");
  scratch.write("a.mtl", "newmtl a\nmap_Kd gr\xFCn.png\n");
  EXPECT_THAT(render({"a.obj", "-o", "out.png"}).output, HasSubstr("its name is not written in UTF-8"));
  scratch.write("a.mtl", std::string("\xFF\xFEn\0e\0w\0", 8));
  EXPECT_THAT(render({"a.obj", "-o", "out.png"}).output, HasSubstr("\"a.mtl\" is UTF-16 text"));
  EXPECT_FALSE(scratch.has("out.png"));
}

TEST_F(Render, AModelReachesOutsideItsFolderOnlyWhenTold) {
  write_square("maps/blue", kBlue);
  std::string model = scratch.read("in/a.gltf");
  scratch.write("in/b.gltf", model.replace(model.find("a.png"), 5, "../maps/blue.png"));
  expect_refusal(render({"in/b.gltf", "-o", "out/a.png"}), 1, "--allow-read");
  ASSERT_SUCCEEDS(render({"in/b.gltf", "-o", "out/a.png", "--allow-read", "maps"}));
  EXPECT_EQ(pixel(picture("out/a.png"), 8, 8), kBlue);
}

TEST_F(Render, OverwritingIsRefusedBeforeAnythingIsRendered) {
  write_square("other/a");
  write_square("other/first");
  const std::string texture = scratch.read("in/a.png");
  expect_refusal(render({"in/a.gltf", "-o", "in/a.png"}), 2, "would overwrite an input");
  expect_refusal(render({"in/a.gltf", "-o", "in"}), 2, "would overwrite an input");
  expect_refusal(render({"other/first.gltf", "in/a.gltf", "other/a.gltf", "-o", "out"}), 2, "written twice");
  expect_refusal(render({"other/first.gltf", "in/a.gltf", "-o", "out/one.png"}), 2, "{model}");
  EXPECT_EQ(scratch.read("in/a.png"), texture);
}

TEST_F(Render, ManyModelsCarryOnPastABadOne) {
  write_square("in/c", kBlue);
  scratch.write("in/b.glb", "glTF");
  const Ran ran = render({"in/a.gltf", "in/b.glb", "in/absent.glb", "in/c.gltf", "-o", "out"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(files_in("out"), ElementsAre("a.png", "c.png"));
  EXPECT_EQ(pixel(picture("out/a.png"), 8, 8), kRed);
  EXPECT_EQ(pixel(picture("out/c.png"), 8, 8), kBlue);
  Words results;
  for (const std::string& line : ran.lines_starting("{")) {
    const json result = json::parse(line);
    results.push_back(result["model"].get<std::string>() + " " + (result["ok"] ? "ok" : result.value("reason", "")));
  }
  EXPECT_THAT(results,
              ElementsAre("in/a.gltf ok", "in/b.glb INVALID_ASSET", "in/absent.glb FILE_ACCESS", "in/c.gltf ok"));
}

TEST_F(Render, AFolderStandsForItsModelsAndKeepsItsSubfolders) {
  write_square("in/sub é/a", kBlue);
  std::filesystem::rename(scratch / "in/sub é/a.gltf", scratch / "in/sub é/a.GLTF");
  scratch.write("in/._a.gltf", "left by macOS");
  scratch.write("in/.git/b.glb", "hidden");
  scratch.write("none/a.txt", "");
  expect_refusal(render({"none", "-o", "out"}), 1, "has no models");
  ASSERT_SUCCEEDS(render({"in/", "-o", "out"}));
  EXPECT_THAT(files_in("out"), ElementsAre("a.png", "sub é"));
  EXPECT_EQ(pixel(picture("out/sub é/a.png"), 8, 8), kBlue);

  scratch.write("in/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_THAT(render({"in/a.gltf", "in/a.obj", "-o", "both"}).output, AllOf(HasSubstr("a.obj"), HasSubstr("{file}")));
  ASSERT_SUCCEEDS(render({"in", "-o", "both/{file}.png"}));
  EXPECT_THAT(files_in("both"), ElementsAre("a.gltf.png", "a.obj.png", "sub é"));
}

TEST_F(Render, ANameInBracketsOrWithADashIsAName) {
  write_square("[old,1]/b");
  write_square("-c");
  ASSERT_SUCCEEDS(render({"[old,1]", "-o", "[out]"}));
  EXPECT_THAT(files_in("[out]"), ElementsAre("b.png"));
  expect_refusal(run_offstage({"render", "--print-job", "-c.gltf"}), 2, "-c.gltf is not an option");
  EXPECT_THAT(run_offstage({"render", "--print-job", "--", "-c.gltf"}).output, HasSubstr("/-c.gltf"));
}

TEST_F(Render, ALightFromTheCommandLineShines) {
  // A matt square that faces the light, with nothing else to light it, and then the same light from behind.
  scratch.write("in/wall.json", R"({"objects": [{"shape": "PLANE", "transform": {"euler": [90, 0, 0]}}]})");
  const Words dark{"in/wall.json", "--environment-intensity=0", "-o", "a.png", "--light"};
  const auto seen_with = [&](const std::string& light) {
    Words arguments = dark;
    arguments.push_back(light);
    EXPECT_EQ(render(arguments).status, 0);
    return pixel(picture("a.png"), 8, 8);
  };
  EXPECT_THAT(seen_with("directional:direction=0,0,-1:color=0,1,0:intensity=3"),
              ElementsAre(0, testing::Gt(150), 0, 255));
  EXPECT_THAT(seen_with("directional:direction=0,0,1:intensity=3"), ElementsAre(0, 0, 0, 255));
}

TEST_F(Render, ResumeAndRangesGiveTheWholeJobsPixels) {
  ASSERT_SUCCEEDS(render({"in/a.gltf", "--turntable=5", "-o", "whole/t.png"}));
  ASSERT_SUCCEEDS(render({"in/a.gltf", "--turntable=5", "-o", "out/t.png", "--frames=1,3-"}));
  EXPECT_THAT(files_in("out"), ElementsAre("t-000001.png", "t-000003.png", "t-000004.png"));
  scratch.write("out/t-000004.png", "damaged");
  const Ran ran = render({"in/a.gltf", "--turntable=5", "-o", "out/t.png", "--resume", "--json"});
  EXPECT_THAT(ran.lines_starting("{"),
              ElementsAre(HasSubstr("\"index\":0"), HasSubstr("\"index\":2"), HasSubstr("\"index\":4")));
  for (const std::string name : {"t-000000.png", "t-000001.png", "t-000002.png", "t-000003.png", "t-000004.png"}) {
    EXPECT_EQ(picture("out/" + name).rgba, picture("whole/" + name).rgba) << name;
  }
  EXPECT_NE(picture("out/t-000000.png").rgba, picture("out/t-000001.png").rgba);
  EXPECT_THAT(render({"in/a.gltf", "--turntable=5", "-o", "out/t.png", "--resume"}).output,
              HasSubstr("Skipped 5 frames"));
}

TEST_F(Render, JsonShowsThePlan) {
  const Ran ran = render({"in/a.gltf", "-o", "out/a.png", "--json", "--quiet"});
  const json frame = json::parse(ran.output);
  EXPECT_EQ(frame["files"], json::array({"out/a.png"}));
  EXPECT_EQ(frame["statistics"]["triangles"], 2);
  Words accesses;
  for (const json& pass : frame["statistics"]["plan"]["passes"]) {
    for (const json& attachment : pass["attachments"]) {
      accesses.push_back(attachment["begin"].get<std::string>() + " " + attachment["end"].get<std::string>());
    }
  }
  EXPECT_THAT(accesses, testing::IsSupersetOf({"CLEAR RESOLVE", "CLEAR DISCARD"}));
}

TEST_F(Render, DepthAndIdsComeWithTheirMetadata) {
  ASSERT_SUCCEEDS(render({"in/a.gltf", "-o", "out/a.png", "--outputs=color,depth,depth:png,normal,id", "--ids=node",
                          "--depth-scale=12850", "--orbit=0,90,2", "--intrinsics=16,16,7.5,7.5"}));
  EXPECT_THAT(files_in("out"),
              ElementsAre("a.depth.npy", "a.depth.png", "a.id.npy", "a.meta.json", "a.normal.npy", "a.png"));
  const std::string npy = scratch.read("out/a.depth.npy");
  std::array<float, 256> depth{};
  std::memcpy(depth.data(), npy.data() + npy.size() - sizeof depth, sizeof depth);
  EXPECT_NEAR(depth[8 * 16 + 8], 2, 1e-5);
  EXPECT_EQ(depth[0], 0);
  EXPECT_EQ(pixel(picture("out/a.depth.png"), 8, 8)[0], 100);  // 2 * 12850 = 100 * 257.
  EXPECT_THAT(run_offstage({"compare", "out/a.depth.png", "out/a.depth.png"}).output, HasSubstr("identical"));
  const json meta = json::parse(scratch.read("out/a.meta.json"));
  EXPECT_EQ(meta["files"][1], "a.depth.npy");
  EXPECT_EQ(meta["camera"]["intrinsics"]["cx"], 7.5);
  EXPECT_EQ(meta["ids"][0]["node_name"], "square");
  EXPECT_EQ(meta["ids"][0]["box"], json::array({4, 4, 8, 8}));
}

TEST_F(Render, TheExtensionChoosesTheFormat) {
  for (const auto& [name, start] :
       {std::pair{"a.JPEG", "\xFF\xD8"}, {"a.webp", "RIFF"}, {"a.exr", "v/1\x01"}, {"a.npy", "\x93NUMPY"}}) {
    ASSERT_SUCCEEDS(render({"in/a.gltf", "-o", name}));
    EXPECT_TRUE(scratch.read(name).starts_with(start)) << name;
  }
}

TEST_F(Render, AFormatThatTheNameContradictsIsRefused) {
  const Ran ran = render({"in/a.gltf", "-o", "a.png", "--outputs=color:jpg"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("jpeg in --outputs contradicts"));
  ASSERT_SUCCEEDS(render({"in/a.gltf", "-o", "a.png", "--outputs=color,color:jpg"}));
  EXPECT_TRUE(scratch.has("a.png") && scratch.has("a.color.jpg"));
}

TEST_F(Render, ATurntableBecomesOneAnimatedWebp) {
  ASSERT_SUCCEEDS(render({"in/a.gltf", "-o", "out/a.webp", "--turntable=3", "--fps=30", "--image-quality=100"}));
  ASSERT_SUCCEEDS(render({"in/a.gltf", "-o", "a.png", "--turntable=3"}));
  ASSERT_THAT(files_in("out"), ElementsAre("a.webp"));
  const std::string bytes = scratch.read("out/a.webp");
  const WebPData data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder(WebPAnimDecoderNew(&data, nullptr),
                                                                             WebPAnimDecoderDelete);
  ASSERT_TRUE(decoder);
  std::vector<int> ends;
  uint8_t* rgba = nullptr;
  for (int end = 0; WebPAnimDecoderGetNext(decoder.get(), &rgba, &end) != 0; ends.push_back(end)) {
    const golden::Picture still = picture("a-00000" + std::to_string(ends.size()) + ".png");
    EXPECT_TRUE(golden::compare(still, {16, 16, {rgba, rgba + still.rgba.size()}}, {.channel = 0}).passed);
  }
  EXPECT_THAT(ends, ElementsAre(33, 67, 100));
}

TEST_F(Render, AFrameRateRendersAClip) {
  const std::string sprout = to_utf8(source / "examples/gallery/sprout.glb");
  ASSERT_SUCCEEDS(render({sprout, "-o", "out/{frame}.png", "--frame-rate=2", "--duration=1.5"}));
  ASSERT_THAT(files_in("out"), ElementsAre("000000.png", "000001.png", "000002.png"));
  EXPECT_NE(picture("out/000000.png").rgba, picture("out/000002.png").rgba);
  EXPECT_THAT(render({sprout, "-o", "a.png", "--animation=0"}).output, HasSubstr("does not play without --time"));
}

TEST_F(Render, APrintedJobGivesTheSamePictureFromAnyFolder) {
  const Ran printed = render({"in/a.gltf", "--print-job", "--orbit=20,60", "--background=#102030"});
  scratch.write("jobs/deep/a.json", printed.output);
  ASSERT_SUCCEEDS(render({"in/a.gltf", "-o", "options.png", "--orbit=20,60", "--background=#102030"}));
  ASSERT_SUCCEEDS(offstage({"render", "jobs/deep/a.json", "-o", "job.png"}));
  EXPECT_EQ(picture("job.png").rgba, picture("options.png").rgba);
  EXPECT_EQ(pixel(picture("job.png"), 0, 0), (Rgba{16, 32, 48, 255}));
  EXPECT_THAT(render({"in/a.gltf", "--print-job", "--relative-to=jobs/new/"}).output,
              HasSubstr(R"("model": "../../in/a.gltf")"));
}

TEST_F(Render, AnEmptyPictureWarns) {
  const Ran ran = render({"in/a.gltf", "-o", "a.png", "--target=50,0,0", "--orbit=0,90,1"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.lines_starting("offstage: warning"), ElementsAre(HasSubstr("empty")));

  scratch.write("in/views.json", R"({"objects": [{"model": "a.gltf"}],
      "views": [{}, {"camera": {"target": [50, 0, 0]}}, {"camera": {"target": [50, 0, 0]}}]})");
  EXPECT_THAT(render({"in/views.json", "-o", "a.png", "--orbit=0,90,2"}).lines_starting("offstage: warning"),
              ElementsAre(AllOf(HasSubstr("frame 1: "), HasSubstr("empty")), HasSubstr("2 frames have warnings")));
}

TEST_F(Render, EveryExampleJobRenders) {
  for (const auto& entry : std::filesystem::directory_iterator(source / "examples/jobs")) {
    const Ran ran =
        offstage({"render", to_utf8(entry.path()), "-o", "out/", "--size=24x18", "--fov=40", "--frames=0-2"});
    ASSERT_EQ(ran.status, 0) << ran.output;
    EXPECT_THAT(ran.lines_starting("offstage: warning"), IsEmpty());
  }
  EXPECT_THAT(files_in("out"),
              testing::IsSupersetOf({"animation-000002.png", "dataset-000002.id.npy", "product-000002.png"}));
}

TEST_F(Render, ServerOptionsMustMatch) {
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--adapter=hardware"}), 1,
                 "--adapter hardware does not match");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--d3d12-library=other"}), 1,
                 "--d3d12-library other does not");
  const json info = json::parse(offstage({"info", "--json", "--adapter=software"}).output);
  const std::string other = info["native_render_passes"] ? "lowered" : "native";
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--render-passes=" + other}), 1, other + " does not match");
  expect_refusal(render({"in/a.gltf", "-o", "out/a.png", "--shading=forward"}), 1, "--shading forward does not match");
  for (const std::string shading : {"forward", "visibility"}) {
    EXPECT_EQ(
        json::parse(run_offstage({"info", "--json", "--adapter=software", "--shading=" + shading}).output)["shading"],
        shading);
  }

  Words arguments = server_arguments();
  arguments.insert(arguments.begin(), {"render", "in/a.gltf", "-o", "out/a.png"});
  arguments.emplace_back("--adapter=99");
  const Ran ran = run_offstage(arguments);
  expect_refusal(ran, 1, info["adapter"]["name"]);
  EXPECT_THAT(ran.output, testing::StartsWith("offstage: error: no adapter"));
  EXPECT_THAT(offstage({"info"}).output,
              AllOf(HasSubstr(info["adapter"]["name"].get<std::string>()), HasSubstr("KHR_materials_unlit")));
}

}  // namespace
}  // namespace offstage
