// Options into jobs, and jobs into file names, with no server.
#include <gmock/gmock.h>

#include "client/cli/job_options.h"
#include "client/cli/output_files.h"
#include "client/cli/overwrite_guard.h"
#include "client/cli/values.h"
#include "client/lib/json.h"
#include "tests/client/scratch.h"

namespace offstage::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

v1::RenderJob job_from(const Words& words, const std::filesystem::path& input = "a.glb") {
  JobOptions job;
  std::vector<Option> options = job.output_options();
  for (const OptionGroup& group : job.picture_options())
    options.insert(options.end(), group.options.begin(), group.options.end());
  for (const std::string& word : words) {
    const Words parts = split(word, '=');
    const auto found =
        std::ranges::find_if(options, [&](const Option& option) { return split(option.names, ',')[0] == parts[0]; });
    if (found == options.end()) throw std::invalid_argument(word);
    found->take(word.substr(word.find('=') + 1));
  }
  return job.job_for(input);
}

std::string text_of(const v1::RenderJob& job) { return client::to_json(job, client::JsonStyle::kFile); }

void expect_job(const v1::RenderJob& actual, std::string_view json) {
  v1::RenderJob expected;
  client::parse_json(json, expected);
  EXPECT_EQ(text_of(actual), text_of(expected));
}

TEST(JobOptions, EachOptionSetsItsField) {
  expect_job(job_from({"--size=640X480",
                       "--orbit=-30, 45,0",
                       "--target=1,2,3",
                       "--fov=+40",
                       "--near=0.5",
                       "--far=9",
                       "--margin=0",
                       "--environment=sky.hdr",
                       "--environment-rotation=90",
                       "--environment-intensity=2",
                       "--background=ff8800",
                       "--skybox",
                       "--ground-shadow=0.5",
                       "--ground-height=-1",
                       "--tonemap=AgX",
                       "--exposure=-1",
                       "--msaa=1",
                       "--ambient-occlusion=off",
                       "--bloom=0.25",
                       "--quality=high",
                       "--samples=7",
                       "--bounces=0",
                       "--denoise=off",
                       "--aperture=2.8",
                       "--focus=1.5",
                       "--units=in",
                       "--up=z",
                       "--scene=1",
                       "--variant=red",
                       "--animation=Walk",
                       "--placeholder-textures",
                       "--time=0",
                       "--turntable=8",
                       "--frame-rate=24",
                       "--duration=2",
                       "--loop",
                       "--outputs=color:jpeg,linear:exr,depth:png,normal,id",
                       "--ids=node",
                       "--translucency=ignored",
                       "--frames=0-1,3,5-"}),
             R"({"objects": [{"model": "a.glb", "units": "INCHES", "up": "Z", "scene": "1", "variant": "red",
                              "animation": "Walk"}],
                 "camera": {"width": 640, "height": 480, "orbit": {"theta": -30, "phi": 45, "distance": 0},
                            "target": [1, 2, 3], "fov": 40, "clip_near": 0.5, "clip_far": 9, "margin": 0,
                            "aperture": 2.8, "focus": 1.5},
                 "environment": {"image": "sky.hdr", "rotation": 90, "intensity": 2, "skybox": true,
                                 "ground_shadow": 0.5, "ground_height": -1},
                 "look": {"background": "#ff8800", "tonemap": "AGX", "exposure": -1, "msaa": 1,
                          "ambient_occlusion": false, "bloom": 0.25, "quality": "HIGH", "samples": 7, "bounces": 0,
                          "denoise": false},
                 "placeholder_textures": true, "time": 0, "turntable": 8, "frame_rate": 24, "duration": 2, "loop": true,
                 "outputs": [{"kind": "COLOR", "format": "JPEG"}, {"kind": "LINEAR_COLOR", "format": "EXR"},
                             {"kind": "DEPTH", "format": "PNG"}, {"kind": "NORMAL"}, {"kind": "ID"}],
                 "id_mode": "PER_NODE", "translucency": "IGNORED",
                 "frames": [{"first": 0, "count": 2}, {"first": 3, "count": 1}, {"first": 5}]})");
}

TEST(JobOptions, OptionsReplaceTheJobFilesChoices) {
  const Scratch scratch;
  const auto path = scratch.write("a.json", R"({"objects": [{"shape": "BOX"}], "environment": {"skybox": true},
                                                "camera": {"eye": [1, 1, 1], "fov": 20, "width": 8}})");
  expect_job(job_from({"--orbit=1,2", "--orbit=0,90", "--ortho=2", "--units=mm", "--background=#000000"}, path),
             R"({"objects": [{"shape": "BOX"}], "environment": {}, "look": {"background": "#000000"},
                 "camera": {"orbit": {"theta": 0, "phi": 90}, "ortho_height": 2, "width": 8}})");
}

TEST(JobOptions, LightsTakeAJobFilesFields) {
  expect_job(job_from({"--light=Directional", "--light=spot:position=0,-2,1e1:outer_cone=20:shadows=false"}),
             R"({"objects": [{"model": "a.glb"}], "lights": [{"type": "DIRECTIONAL"},
                 {"type": "SPOT", "position": [0, -2, 10], "outer_cone": 20, "shadows": false}]})");
  EXPECT_THAT(error_of([] { job_from({"--light=sun"}); }), HasSubstr("one of directional, point, spot"));
  EXPECT_THAT(error_of([] { job_from({"--light=point:3"}); }), HasSubstr("expected FIELD=VALUE"));
  EXPECT_THAT(error_of([] { job_from({"--light=point:power=3"}); }), HasSubstr("power: unknown field"));
  EXPECT_THAT(error_of([] { job_from({"--light=point:color=1,nan,1"}); }), HasSubstr("color[1]: expected a finite"));
}

TEST(JobOptions, WrongValuesSayWhatWasExpected) {
  for (const char* word : {"--size=0x4",
                           "--size=16385x1",
                           "--size=64",
                           "--size=1.5x2",
                           "--orbit=nan,0",
                           "--orbit=1",
                           "--orbit=1,2,-1",
                           "--eye=1,2,inf",
                           "--eye=1,2,3,",
                           "--fov=1e999",
                           "--fov=30,5",
                           "--fov=180",
                           "--margin=0.5",
                           "--msaa=3",
                           "--exposure=1e300",
                           "--background=white",
                           "--tonemap=x",
                           "--turntable=0",
                           "--turntable=-1",
                           "--outputs=depth:gif",
                           "--outputs=",
                           "--frames=5-2",
                           "--frames=3,1",
                           "--frames=1-,9",
                           "--frames=-3",
                           "--variant=",
                           "--allow-read=no such folder"}) {
    EXPECT_THAT(error_of([&] { job_from({word}); }), testing::StartsWith("expected ")) << word;
  }
  EXPECT_THAT(error_of([] { job_from({"--orbit=1,2", "--eye=1,2,3"}); }), HasSubstr("--orbit already decides"));
  EXPECT_THAT(error_of([] { job_from({"--fov=20", "--ortho=1"}); }), HasSubstr("--fov already decides"));
}

TEST(JobOptions, ACameraComesBackAsTheSameOptions) {
  for (const Words& words :
       {Words{"--size=4x3", "--orbit=0.30000000000000004,-70,1e-07", "--target=1,2,3", "--fov=20", "--margin=0.1"},
        Words{"--eye=1,2,3", "--camera-up=0,0,1", "--ortho=0", "--near=1", "--far=2"},
        Words{"--pose=1,0,0,5,0,1,0,6,0,0,1,7,0,0,0,1", "--axes=gltf", "--intrinsics=1,2,3,4"},
        Words{"--camera=Main camera"}}) {
    EXPECT_EQ(camera_arguments(job_from(words).camera()), words);
  }
}

Words names(const std::string& pattern, v1::RenderJob job, uint32_t frame, const std::string& input = "in/chair.glb") {
  OutputOptions options{.pattern = pattern};
  complete_pattern(options, false);
  settle_outputs(job, options);
  v1::JobStarted layout;
  layout.set_frames_per_view(job.turntable());
  FrameFiles files = OutputFiles(options, {.path = path_from_utf8(input)}, job, layout).of_frame(frame);
  if (!files.meta.empty()) files.outputs.push_back(files.meta);
  Words words;
  for (const auto& path : files.outputs) words.push_back(to_utf8(path.generic_u8string()));
  return words;
}

TEST(OutputFiles, NamesFollowThePattern) {
  EXPECT_THAT(names("a.b/OUT.PNG", {}, 0), ElementsAre("a.b/OUT.PNG"));
  EXPECT_THAT(names("out/", {}, 0), ElementsAre("out/chair.png"));
  EXPECT_THAT(names("{folder}/{model}.jpg", {}, 0, "in/{frame}.glb"), ElementsAre("in/{frame}.jpg"));
  EXPECT_THAT(names("o.png", job_from({"--turntable=20"}), 12), ElementsAre("o-000012.png"));
  EXPECT_THAT(names("{frame}/o.png", job_from({"--turntable=20"}), 12), ElementsAre("000012/o.png"));
  EXPECT_THAT(names("o.png", job_from({"--outputs=color,depth,normal,id"}), 0),
              ElementsAre("o.png", "o.depth.npy", "o.normal.npy", "o.id.npy", "o.meta.json"));
  EXPECT_THAT(names("o.exr", job_from({"--outputs=color,linear"}), 0), ElementsAre("o.color.png", "o.exr"));
  EXPECT_THAT(names("o.exr", job_from({"--outputs=depth"}), 0), ElementsAre("o.depth.exr", "o.meta.json"));
  EXPECT_THAT(names("o.webp", job_from({"--turntable=4", "--outputs=color,depth"}), 2),
              ElementsAre("o.webp", "o-000002.depth.npy", "o-000002.meta.json"));
  EXPECT_THAT(error_of([] { names("{name}.png", {}, 0); }), HasSubstr("{name} is not one of"));
  EXPECT_THAT(error_of([] { names("o.bmp", {}, 0); }), HasSubstr("ends in .png"));
}

TEST(OutputFiles, AViewsNameStaysInItsFolder) {
  v1::RenderJob job;
  for (const char* name : {"../up", "..", "", "c:\\é"}) job.add_views()->set_name(name);
  EXPECT_THAT(names("{view}/a.png", job, 0), ElementsAre(".._up/a.png"));
  EXPECT_THAT(names("{view}/a.png", job, 1), ElementsAre("__/a.png"));
  EXPECT_THAT(names("{view}/a.png", job, 2), ElementsAre("000002/a.png"));
  EXPECT_THAT(names("{view}/a.png", job, 3), ElementsAre("c__é/a.png"));
  EXPECT_THAT(names("a.png", job, 3), ElementsAre("a-000003.png"));
}

TEST(OverwriteGuard, SeesThroughOtherSpellingsOfAPath) {
  const Scratch scratch;
  OverwriteGuard guard;
  guard.add_input(scratch.write("in/a.png", "a"));
  EXPECT_THAT(error_of([&] { guard.add_output(scratch / "in/../in/./a.png"); }), HasSubstr("overwrite an input"));
  guard.add_output(scratch / "new/b.png");
  EXPECT_THAT(error_of([&] { guard.add_output(scratch / "new/./b.png"); }), HasSubstr("written twice"));
  EXPECT_THAT(error_of([&] { guard.add_output(scratch / "in"); }), HasSubstr("not a file"));
  std::error_code no_links;
  std::filesystem::create_directory_symlink(scratch / "in", scratch / "link", no_links);
  if (!scratch.has("link")) GTEST_SKIP() << "symbolic links are not available";
  EXPECT_THAT(error_of([&] { guard.add_output(scratch / "link/a.png"); }), HasSubstr("overwrite an input"));
}

}  // namespace
}  // namespace offstage::cli
