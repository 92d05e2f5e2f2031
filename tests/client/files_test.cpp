// Job files, and the files that a model names.
#include <gmock/gmock.h>

#include "client/lib/assets.h"
#include "client/lib/job_file.h"
#include "client/lib/json.h"
#include "proto/sha256.h"
#include "tests/client/scratch.h"

namespace offstage::client {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string normal_form(std::string_view text) {
  v1::RenderJob job;
  parse_json(text, job);
  return to_json(job, JsonStyle::kFile);
}

TEST(JobFile, MistakesNameTheFileTheFieldAndWhatWasExpected) {
  const Scratch scratch;
  const std::initializer_list<std::pair<std::string, std::string>> cases{
      {R"({"camera": {"fvo": 30}})", "camera.fvo: unknown field; expected one of width, height, orbit"},
      {R"({"views": [{}, {"camera": {"width": -4}}]})", "views[1].camera.width: expected a whole number"},
      {R"({"turntable": 1.5})", "turntable: expected a whole number from 0 to 4294967295, found 1.5"},
      {R"({"camera": {"eye": [0, "NaN", 0]}})", "camera.eye[1]: expected a finite number"},
      {R"({"look": {"exposure": 1e39}})", "look.exposure: expected a finite number"},
      {R"({"time": "1,5"})", "time: expected a finite number, found \"1,5\""},
      {R"({"time": ""})", "time: expected a finite number"},
      {R"({"look": {"tonemap": "filmic"}})", "look.tonemap: expected one of NEUTRAL, ACES, AGX, NONE"},
      {R"({"objects": {"model": "a.glb"}})", "objects: expected a list"},
      {R"({"objects": ["a.glb"]})", "objects[0]: expected an object"},
      {R"({"objects": [{"model": 3}]})", "objects[0].model: expected a string"},
      {R"({"loop": "yes"})", "loop: expected true or false"},
      {R"({"camera": {"fov": 30, "ortho_height": 2}})", "expected only one of fov and ortho_height"},
      {R"({"time": 1, "time": 2})", "time: given twice"},
      {R"({"frame_rate": 1, "frameRate": 2})", "given twice"},
      {R"({"views": [{}, {"time": 1, "time": 2}]})", "views[1].time: given twice"},
      {"{\"camera\": {\"fov\": 1,\n\n}}", "camera: expected JSON, found a comma before a closing bracket in line 3"},
      {"\xEF\xBB\xBF// mine\r\n{}", "found a comment in line 1"},
      {R"({"camera": {"eye": [0, NaN, 0]}})", "camera.eye[1]: expected JSON, found a number that is not finite"},
      {R"({"time": -Infinity})", "time: expected JSON, found a number that is not finite"},
      {R"({"objects": [{"model": "C:\models"}]})", "objects[0].model: expected JSON"},
      {R"({"objects": [{"model": "a.gl)", "objects[0].model: expected JSON"},
      {std::string("\xFF\xFE{\0}\0", 6), "UTF-8"},
      {"\r\n", "expected JSON, found nothing"},
      {std::string(100000, '['), "nested"},
  };
  for (const auto& [text, cause] : cases) {
    const fs::path path = scratch.write("my job.json", text);
    EXPECT_THAT(error_of([&] { load_job(path); }), AllOf(HasSubstr("my job.json: "), HasSubstr(cause)));
  }
}

TEST(JobFile, SpellingsThatMeanTheSameGiveTheSameJob) {
  const std::string plain = normal_form(R"({"id_mode": "PER_NODE", "camera": {"width": 64}, "time": 0})");
  EXPECT_EQ(plain, "{\n  \"camera\": {\"width\": 64},\n  \"time\": 0,\n  \"id_mode\": \"PER_NODE\"\n}");
  EXPECT_EQ(
      normal_form("\xEF\xBB\xBF{\r\n\"idMode\": \"per_node\", \"camera\": {\"width\": 64.0}, \"time\": \"0\"}\r\n"),
      plain);
  EXPECT_EQ(normal_form(R"({"id_mode": 2, "camera": {"width": "64"}, "time": 0e0, "look": null})"), plain);
}

TEST(JobFile, InlineAssetsAreKeptAndNotTakenForPaths) {
  const Scratch scratch;
  const v1::RenderJob job =
      load_job(scratch.write("a.json", R"({"objects": [{"model": "m"}], "assets": {"m": {"data": "TWFu"}}})"));
  EXPECT_EQ(job.objects(0).model(), "m");
  EXPECT_EQ(job.assets().at("m").data(), "Man");
  EXPECT_THAT(to_json(job, JsonStyle::kFile), HasSubstr("TWFu"));
}

TEST(JobFile, PathsAreRelativeToTheFile) {
  const Scratch scratch;
  const std::string absolute = to_utf8(scratch / "b.glb");
  const v1::RenderJob job =
      load_job(scratch.write("jobs/A.JSON", R"({"objects": [{"model": "é a.glb"}, {"shape": "BOX"},
      {"model": )" + json_string(absolute) + R"(}], "environment": {"image": "studio"},
      "views": [{"environment": {"image": "skies\\sky.hdr"}}]})"));
  EXPECT_EQ(path_from_utf8(job.objects(0).model()), scratch / "jobs/é a.glb");
  EXPECT_FALSE(job.objects(1).has_model());
  EXPECT_EQ(job.objects(2).model(), absolute);
  EXPECT_EQ(job.environment().image(), "studio");
  EXPECT_EQ(path_from_utf8(job.views(0).environment().image()), scratch / "jobs/skies/sky.hdr");
}

class AssetsTest : public testing::Test {
 protected:
  v1::RenderJob naming(const std::string& uri) const {
    return load_job(scratch.write("model/a.gltf",
                                  R"({"asset": {"version": "2.0"}, "images": [{"uri": )" + json_string(uri) + "}]}"));
  }
  static const v1::Asset& asset(const v1::RenderJob& job) { return job.assets().at(job.objects(0).model()); }

  Scratch scratch;
};

TEST_F(AssetsTest, FindsFilesThroughEscapesAndLetterCase) {
  scratch.write("model/Maps/Wood Grain.PNG", "wood");
  v1::RenderJob job = naming("maps/wood%20grain.png");
  Assets().attach(job);
  EXPECT_EQ(asset(job).sha256(), sha256(scratch.read("model/a.gltf")));
  EXPECT_EQ(asset(job).files().at("maps/wood grain.png").sha256(), sha256("wood"));
}

TEST_F(AssetsTest, FindsFilesHoweverTheirAccentsAreWritten) {
  scratch.write("model/ЁЛКА/e\u0301te\u0301.png", "as macOS names it");
  v1::RenderJob job = naming("ёлка/Été.png");
  Assets().attach(job);
  EXPECT_EQ(asset(job).files().at("ёлка/Été.png").sha256(), sha256("as macOS names it"));

  job = naming("ёлка/ete.png");
  Assets().attach(job);
  EXPECT_TRUE(asset(job).files().empty());
}

TEST_F(AssetsTest, FollowsAnObjToItsTextures) {
  scratch.write("a.mtl", "newmtl a\nmap_Kd a.png\n");
  scratch.write("a.png", "picture");
  v1::RenderJob job = load_job(scratch.write("a.obj", "mtllib a.mtl\nv 0 0 0\nf 1 1 1\n"));
  Assets().attach(job);
  EXPECT_EQ(asset(job).files().at("a.png").sha256(), sha256("picture"));
}

TEST_F(AssetsTest, ReadsNothingOutsideTheFolderUnlessTold) {
  const fs::path secret = scratch.write("model-other/secret.png", "secret");
  std::vector<std::string> uris{"../model-other/secret.png", "x/../../model-other/secret.png",
                                "%2e%2e/model-other/secret.png"};
  if (secret.root_name().empty()) uris.push_back(to_utf8(secret));
  fs::create_directory(scratch / "model");
  std::error_code no_links;
  fs::create_symlink(secret, scratch / "model/link.png", no_links);
  fs::create_directory_symlink(secret.parent_path(), scratch / "model/linked", no_links);
  if (fs::is_symlink(scratch / "model/linked")) uris.insert(uris.end(), {"link.png", "LINK.png", "linked/secret.png"});

  for (const std::string& uri : uris) {
    SCOPED_TRACE(uri);
    v1::RenderJob job = naming(uri);
    Assets confined;
    EXPECT_THAT(error_of([&] { confined.attach(job); }), HasSubstr("outside the model's folder"));
    job.set_placeholder_textures(true);
    EXPECT_THAT(confined.attach(job), ElementsAre(HasSubstr("--allow-read")));
    EXPECT_EQ(confined.paths().size(), 1U);

    job = naming(uri);
    Assets({secret.parent_path()}).attach(job);
    ASSERT_EQ(asset(job).files().size(), 1U);
    EXPECT_EQ(asset(job).files().begin()->second.sha256(), sha256("secret"));
  }
}

TEST_F(AssetsTest, UploadsInChunksAndSendsAnEmptyFile) {
  for (const std::size_t size : {0, 1 << 20, (2 << 20) + 1}) {
    std::string bytes(size, 'a');
    if (size > 0) bytes.back() = 'z';
    v1::RenderJob job = load_job(scratch.write("a.bin", bytes));
    Assets assets;
    assets.attach(job);
    v1::MissingFiles missing;
    missing.add_sha256(sha256(bytes));
    std::string sent;
    int chunks = 0;
    assets.upload(missing, [&](const v1::FileChunk& chunk) {
      EXPECT_EQ(chunk.size(), size);
      sent += chunk.data();
      return ++chunks > 0;
    });
    EXPECT_TRUE(sent == bytes);
    EXPECT_EQ(chunks, size > 1 << 20 ? 3 : 1);
  }
}

}  // namespace
}  // namespace offstage::client
