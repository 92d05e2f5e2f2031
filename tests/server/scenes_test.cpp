// What a job's fields do to its frames, through a real server. Every expectation is worked out.
#include <gmock/gmock.h>

#include <algorithm>
#include <glm/matrix.hpp>
#include <numbers>

#include "renderer/encode/encode.h"
#include "tests/server/harness.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

// Members of a job, each followed by a comma.
const std::string kIds = R"("outputs": [{"kind": "ID"}],)";
const std::string kColorArray = R"("outputs": [{"format": "NPY"}], "look": {"tonemap": "NONE"},)";

// In a frame of front_job()'s size.
std::size_t pixel(uint32_t x, uint32_t y) { return (std::size_t{64} * y) + x; }

glm::dvec4 color_at(const v1::Frame& frame, uint32_t x, uint32_t y) {
  return values_of<glm::u8vec4>(frame, 0).at(pixel(x, y));
}

glm::dmat4 matrix_of(const google::protobuf::RepeatedField<double>& rows) {
  glm::dmat4 matrix;
  for (int i = 0; i < 16; ++i) matrix[i % 4][i / 4] = rows.at(i);
  return matrix;
}

std::string passes_of(const v1::Frame& frame) {
  std::string names;
  for (const v1::Pass& pass : frame.statistics().plan().passes()) names += pass.name() + " ";
  return names;
}

TEST(Scenes, ShapesHaveTheirSizesLabelsAndIds) {
  const v1::Frame frame = render_one(front_job(kIds + R"("objects": [
      {"shape": "BOX", "size": [1, 0.5, 1], "label": "crate", "transform": {"translation": [-1, 1, 0]}},
      {"shape": "SPHERE", "id": 1, "transform": {"translation": [1, 1, 0]}},
      {"shape": "PLANE", "size": [1.5, 0, 0.5], "id": 4000000000,
       "transform": {"translation": [-1, -1, 0], "euler": [-90, 0, 0]}},
      {"shape": "CYLINDER", "size": [0.5, 1, 0.5], "transform": {"translation": [1, -1, 0]}},
      {"shape": "BOX", "visible": false}])"));
  const std::vector<uint32_t> ids = values_of<uint32_t>(frame, 0);
  std::vector<std::string> table;
  for (const v1::IdEntry& entry : frame.ids()) {
    table.push_back(std::to_string(entry.object()) + " " + entry.label() + " " + std::to_string(entry.id()));
    EXPECT_EQ(entry.pixels(), std::ranges::count(ids, entry.id()));
  }
  ASSERT_THAT(table, ElementsAre("0 crate 2", "1 sphere 1", "2 plane 4000000000", "3 cylinder 3", "4 box 4"));
  EXPECT_THAT(frame.ids(0).box(), ElementsAre(8, 12, 16, 8));
  EXPECT_THAT(frame.ids(1).box(), ElementsAre(40, 8, 16, 16));
  EXPECT_THAT(frame.ids(2).box(), ElementsAre(4, 44, 24, 8));
  EXPECT_THAT(frame.ids(3).box(), ElementsAre(44, 40, 8, 16));
  EXPECT_THAT(frame.ids(4).box(), IsEmpty());
  EXPECT_EQ(frame.ids(0).pixels(), 128U);
  EXPECT_NEAR(frame.ids(1).pixels(), std::numbers::pi * 64, 8);
  // In OpenCV's axes, and without the shape's size.
  EXPECT_THAT(frame.ids(0).camera_from_object(),
              Pointwise(DoubleNear(1e-9), {1, 0, 0, -1, 0, -1, 0, -1, 0, 0, -1, 5, 0, 0, 0, 1}));
}

TEST(Scenes, IdsMayBePerNode) {
  const v1::Frame frame = render_one(with_quads(front_job(kIds + R"("id_mode": "PER_NODE", "objects": [
      {"model": "quads.gltf"}, {"model": "quads.gltf", "id": 9, "transform": {"translation": [0, 1.5, 0]}}])")));
  ASSERT_EQ(frame.ids_size(), 3);
  EXPECT_EQ(frame.ids(0).node_name(), "left");
  EXPECT_THAT(frame.ids(0).box(), ElementsAre(8, 24, 16, 16));
  EXPECT_EQ(frame.ids(1).label(), "quads.gltf");
  EXPECT_EQ(frame.ids(1).node(), 1U);
  EXPECT_TRUE(within(matrix_of(frame.ids(1).camera_from_object())[3], {1, 0, 5}, 1e-9));
  EXPECT_FALSE(frame.ids(2).has_node());
  EXPECT_THAT(frame.ids(2).box(), ElementsAre(8, 0, 48, 16));
}

TEST(Scenes, EachFormOfTransformAndUnitPlacesAlike) {
  const std::string start = kIds + R"("objects": [{"shape": "BOX", )";
  for (const char* object : {
           R"("size": [2, 1, 1], "transform": {"euler": [0, 0, 90], "translation": [1, 0.5, 0]})",
           R"("transform": {"scale": [2, 1, 1], "rotation": [0, 0, 1, 1], "translation": [1, 0.5, 0]})",
           R"("transform": {"scale": [1, 1, 2], "euler": [0, 90, 90], "translation": [1, 0.5, 0]})",
           R"("transform": {"matrix": [0, -1, 0, 1,  2, 0, 0, 0.5,  0, 0, 1, 0,  0, 0, 0, 1]})",
           R"("size": [1000, 500, 2000], "units": "MILLIMETERS", "up": "Z", "transform": {"translation": [1, 0.5, 0]})",
       }) {
    const v1::Frame frame = render_one(front_job(start + object + "}]"));
    EXPECT_THAT(frame.ids(0).box(), ElementsAre(40, 8, 16, 32)) << object;
  }
}

TEST(Scenes, AnOverrideChangesOnlyItsObjectAndAViewOnlyItself) {
  const std::vector<v1::Frame> frames = render_all(with_quads(front_job(kColorArray + R"("objects": [
        {"model": "quads.gltf", "label": "upper", "material": {"unlit": true, "base_color": [1, 0, 0.2158605]},
         "transform": {"translation": [0, 1, 0]}},
        {"model": "quads.gltf", "material": {"unlit": true}, "transform": {"translation": [0, -1, 0]}}],
      "views": [{}, {"objects": [{"label": "upper", "material": {"base_color": [0, 1, 0]}}]},
                {"objects": [{"index": 1, "visible": false}], "look": {"background": "#102030"}}, {}])")));
  ASSERT_EQ(frames.size(), 4U);
  EXPECT_TRUE(within4(color_at(frames[0], 16, 16), {255, 0, 128, 255}, 1));
  EXPECT_TRUE(within4(color_at(frames[0], 16, 48), {255, 255, 255, 255}, 0));
  EXPECT_EQ(color_at(frames[0], 32, 32).a, 0);
  EXPECT_TRUE(within4(color_at(frames[1], 16, 16), {0, 255, 0, 255}, 0));
  EXPECT_TRUE(within4(color_at(frames[2], 16, 16), {255, 0, 128, 255}, 1));
  EXPECT_TRUE(within4(color_at(frames[2], 16, 48), {0x10, 0x20, 0x30, 255}, 0));
  EXPECT_TRUE(files_of(frames[3]) == files_of(frames[0]));
}

TEST(Scenes, LightsFollowTheirUnits) {
  const std::vector<v1::Frame> frames = render_all(front_job(R"("outputs": [{"kind": "LINEAR_COLOR"}],
      "objects": [{"shape": "BOX", "material": {"base_color": [1, 1, 1], "roughness": 1}}],
      "environment": {"intensity": 0}, "lights": [{"direction": [0, 0, -1], "intensity": 3.14159, "color": [1, 0.5, 0]}],
      "views": [{}, {"lights": [{"type": "POINT", "position": [0, 0, 2.5], "intensity": 12.566, "color": [1, 0.5, 0]}]},
                {"look": {"exposure": 2}}, {"lights": [{"intensity": 0}]}])"));
  const auto middle = [&](int view) { return values_of<glm::vec4>(frames.at(view), 0).at(pixel(32, 32)); };
  // A white matt face under pi lux sends back 1, less a little for its gloss. So does 4 pi candela from 2 m.
  EXPECT_TRUE(within4(middle(0), {1, 0.5, 0, 1}, 0.04));
  EXPECT_TRUE(within4(middle(1), middle(0), 0.005));
  EXPECT_TRUE(within(middle(2), 4.0F * middle(0), 0.01));
  EXPECT_TRUE(within4(middle(3), {0, 0, 0, 1}, 0));
}

TEST(Scenes, AnEnvironmentIsSentTurnedAndShown) {
  // Red where z is below 0, and blue elsewhere. Each texel is 1.0, in Radiance's flat form.
  std::string file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 32 +X 64\n";
  for (int i = 0; i < 64 * 32; ++i) file.append(i % 64 < 32 ? "\x80\0\0\x81" : "\0\0\x80\x81", 4);
  v1::RenderJob job = job_of(kColorArray + R"("environment": {"image": "halves.hdr", "skybox": true},
      "camera": {"width": 64, "height": 64, "eye": [0, 0, 5], "target": [0, 0, 0]},
      "views": [{}, {"environment": {"rotation": 180}}, {"environment": {"intensity": 0.2158605}}])");
  (*job.mutable_assets())["halves.hdr"].set_data(file);
  const std::vector<v1::Frame> frames = render_all(job);
  EXPECT_TRUE(within4(color_at(frames.at(0), 32, 32), {255, 0, 0, 255}, 1));
  EXPECT_TRUE(within4(color_at(frames.at(1), 32, 32), {0, 0, 255, 255}, 1));
  EXPECT_TRUE(within4(color_at(frames.at(2), 32, 32), {128, 0, 0, 255}, 1));
  EXPECT_THAT(frames[0].warnings(), IsEmpty());
}

TEST(Scenes, TimeComesFromTheObjectTheViewOrTheFrameRate) {
  const auto tops = [](const std::string& members) {
    std::vector<uint32_t> rows;
    for (const v1::Frame& frame : render_all(with_quads(front_job(kIds + members))))
      rows.push_back(frame.ids(0).box(1));
    return rows;
  };
  const std::string quads = R"("objects": [{"model": "quads.gltf"}],)";
  EXPECT_THAT(
      tops(quads +
           R"("views": [{}, {"time": 0.5}, {"time": 9}, {"time": 1, "objects": [{"index": 0, "time": 0.25}]}])"),
      ElementsAre(24, 16, 8, 20));
  EXPECT_THAT(tops(quads + R"("frame_rate": 4)"), ElementsAre(24, 20, 16, 12));
  EXPECT_THAT(tops(quads + R"("frame_rate": 2, "time": 0.25, "duration": 2, "loop": true)"),
              ElementsAre(20, 12, 20, 12));
}

TEST(Scenes, ATurntableTurnsTheObjectsUnderOneCamera) {
  const std::vector<v1::Frame> frames = render_all(
      front_job(kIds + R"("turntable": 4, "objects": [{"shape": "BOX", "transform": {"translation": [1, 0, 0]}}])"));
  const std::array<glm::dvec3, 4> places{{{1, 0, 5}, {0, 0, 6}, {-1, 0, 5}, {0, 0, 4}}};
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(frames.at(i).turn(), 90.0 * i);
    EXPECT_TRUE(within(matrix_of(frames[i].ids(0).camera_from_object())[3], places[i], 1e-9));
    EXPECT_THAT(frames[i].ids(0).box(), ElementsAre(24 + (16 * places[i].x), 24, 16, 16));
  }
}

TEST(Scenes, RepeatsAreInstancedAndWhatIsOutOfViewIsCulled) {
  const auto statistics = [](int seen, int unseen) {
    v1::RenderJob job = with_quads(front_job(R"("outputs": [{"kind": "DEPTH"}])"));
    for (int i = 0; i < seen + unseen; ++i) {
      v1::Object& object = *job.add_objects();
      object.set_model("quads.gltf");
      for (const double x : {i < seen ? 0.0 : 50.0, 0.0, -0.01 * i}) object.mutable_transform()->add_translation(x);
    }
    return render_one(job).statistics();
  };
  const v1::Statistics many = statistics(100, 30);
  EXPECT_EQ(many.draws(), statistics(1, 0).draws());
  EXPECT_EQ(many.triangles(), 400U);
  EXPECT_EQ(many.culled(), 60U);
}

TEST(Scenes, GlassFollowsTheChosenRule) {
  const auto seen = [](const std::string& rule, const std::string& alpha) {
    const v1::Frame frame =
        render_one(front_job(R"("outputs": [{"kind": "ID"}, {"kind": "DEPTH"}], "translucency": ")" + rule +
                             R"(", "objects": [{"shape": "BOX"},
        {"shape": "BOX", "transform": {"translation": [0, 0, 2]}, "material": {"base_color": [1, 1, 1, )" +
                             alpha + "]}}]"));
    const uint32_t id = values_of<uint32_t>(frame, 0).at(pixel(32, 32));
    EXPECT_NEAR(values_of<float>(frame, 1).at(pixel(32, 32)), id == 1 ? 4.5 : 2.5, 1e-5);
    return id;
  };
  EXPECT_EQ(seen("THRESHOLD", "0.498"), 1U);
  EXPECT_EQ(seen("THRESHOLD", "0.502"), 2U);
  EXPECT_EQ(seen("SOLID", "0.498"), 2U);
  EXPECT_EQ(seen("IGNORED", "0.9"), 1U);
}

TEST(Cameras, IntrinsicsAreOpenCvsInEitherAxes) {
  const std::vector<v1::Frame> frames = render_all(job_of(kIds + R"(
      "objects": [{"shape": "PLANE", "size": [0.2], "transform": {"euler": [90, 0, 0]}}],
      "camera": {"width": 640, "height": 480, "intrinsics": {"fx": 500, "fy": 500, "cx": 319.5, "cy": 239.5},
                 "axes": "OPENCV", "world_from_camera": [1,0,0,0, 0,-1,0,0, 0,0,-1,1, 0,0,0,1]},
      "views": [{}, {"camera": {"intrinsics": {"fx": 500, "fy": 500, "cx": 319.5, "cy": 249.5}}},
                {"camera": {"axes": "GLTF", "world_from_camera": [1,0,0,0, 0,1,0,0, 0,0,1,1, 0,0,0,1]}}])"));
  ASSERT_EQ(frames.size(), 3U);
  EXPECT_THAT(frames[0].ids(0).box(), ElementsAre(270, 190, 100, 100));
  EXPECT_THAT(frames[1].ids(0).box(), ElementsAre(270, 200, 100, 100));
  EXPECT_TRUE(files_of(frames[2]) == files_of(frames[0]));
  EXPECT_EQ(frames[1].camera().intrinsics().cy(), 249.5);
  EXPECT_EQ(frames[2].camera().axes(), v1::Camera::GLTF);
  EXPECT_THAT(frames[0].camera().world_from_camera(), ElementsAre(1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 1, 0, 0, 0, 1));
  EXPECT_THAT(frames[2].camera().world_from_camera(), ElementsAre(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1));
  EXPECT_EQ(frames[0].ids(0).camera_from_object(11), 1);
  EXPECT_EQ(frames[2].ids(0).camera_from_object(11), -1);
}

// Uses nothing but what the frames report, as a user would.
TEST(Cameras, DepthFromOneViewLandsOnTheSamePointInAnother) {
  const std::vector<v1::Frame> frames = render_all(job_of(R"("outputs": [{"kind": "DEPTH"}],
      "objects": [{"shape": "PLANE", "size": [2], "transform": {"translation": [3, 0.25, -2]}}],
      "camera": {"width": 160, "height": 120},
      "views": [{"camera": {"orbit": {"theta": 20, "phi": 55}}},
                {"camera": {"eye": [5, 2, -1], "intrinsics": {"fx": 300, "fy": 280, "cx": 70, "cy": 66}}}])"));
  const v1::Intrinsics& from = frames.at(0).camera().intrinsics();
  const v1::Intrinsics& to = frames.at(1).camera().intrinsics();
  const glm::dmat4 world_from_first = matrix_of(frames[0].camera().world_from_camera());
  const glm::dmat4 second_from_world = glm::inverse(matrix_of(frames[1].camera().world_from_camera()));
  const auto project = [&](const glm::dvec3& point) {
    const glm::dvec4 seen = second_from_world * glm::dvec4(point, 1);
    return glm::dvec2(to.fx() * seen.x / seen.z, to.fy() * seen.y / seen.z);
  };
  const glm::dvec3 eye = world_from_first[3];
  const std::vector<float> depth = values_of<float>(frames[0], 0);
  int hits = 0;
  double worst = 0;
  for (int y = 0; y < 120; ++y) {
    for (int x = 0; x < 160; ++x) {
      const double z = depth.at((160 * y) + x);
      if (z == 0) continue;
      ++hits;
      const glm::dvec3 ray =
          world_from_first * glm::dvec4((x - from.cx()) / from.fx(), (y - from.cy()) / from.fy(), 1, 0);
      worst = std::max(worst, glm::distance(project(eye + ray * z), project(eye + ray * ((0.25 - eye.y) / ray.y))));
    }
  }
  EXPECT_GT(hits, 3000);
  EXPECT_LT(worst, 0.05);
}

TEST(Cameras, FramingLeavesItsMarginAndMayHoldStill) {
  const std::vector<v1::Frame> frames = render_all(job_of(kIds + R"("objects": [{"shape": "BOX"}],
      "camera": {"width": 64, "height": 64, "orbit": {"theta": 0, "phi": 90}, "ortho_height": 0, "margin": 0.25},
      "views": [{"objects": [{"index": 0, "transform": {"translation": [0.25, 0, 0]}}]},
                {"objects": [{"index": 0, "transform": {"translation": [0.25, 0, 0]}}], "camera": {"fit": "JOB"}}])"));
  EXPECT_THAT(frames.at(0).ids(0).box(), ElementsAre(16, 16, 32, 32));
  EXPECT_THAT(frames.at(1).ids(0).box(), ElementsAre(24, 16, 32, 32));
}

TEST(Cameras, AModelsOwnIsFoundByName) {
  const v1::Frame frame = render_one(with_quads(job_of(
      kIds + R"("objects": [{"model": "quads.gltf"}], "camera": {"width": 64, "height": 64, "from_model": "front"})")));
  EXPECT_NEAR(frame.camera().intrinsics().fy(), 32, 1e-4);
  EXPECT_THAT(frame.ids(0).box(), ElementsAre(20, 28, 24, 8));
}

TEST(Outputs, EveryKindAndFormatShowsTheSamePixels) {
  const v1::Frame frame = render_one(front_job(R"("look": {"tonemap": "NONE"},
      "objects": [{"shape": "BOX", "id": 7, "material": {"unlit": true, "base_color": [1, 0.5, 0]}}],
      "outputs": [{"format": "NPY"}, {"kind": "LINEAR_COLOR"}, {"kind": "DEPTH"}, {"kind": "NORMAL"}, {"kind": "ID"},
                  {}, {"format": "JPEG", "quality": 70}, {"format": "WEBP"}, {"kind": "LINEAR_COLOR", "format": "EXR"},
                  {"kind": "DEPTH", "format": "EXR"}, {"kind": "DEPTH", "format": "PNG", "depth_scale": 5000},
                  {"kind": "NORMAL", "format": "EXR"}, {"kind": "NORMAL", "format": "PNG"},
                  {"kind": "ID", "format": "EXR"}, {"kind": "ID", "format": "PNG"}])"));
  ASSERT_EQ(frame.outputs_size(), 15);
  EXPECT_THAT(frame.warnings(), IsEmpty());
  const auto color = values_of<uint8_t>(frame, 0);
  const auto linear = values_of<float>(frame, 1);
  const auto depth = values_of<float>(frame, 2);
  const auto normal = values_of<float>(frame, 3);
  const auto id = values_of<uint32_t>(frame, 4);
  for (std::size_t i = 0; i < pixel(0, 64); ++i) {
    const double inside = i % 64 >= 24 && i % 64 < 40 && i / 64 >= 24 && i / 64 < 40 ? 1 : 0;
    ASSERT_EQ(color.at((4 * i) + 3), 255 * inside) << i;
    ASSERT_NEAR(linear.at((4 * i) + 1), 0.5 * inside, 1e-3) << i;
    ASSERT_NEAR(depth.at(i), 4.5 * inside, 1e-5) << i;
    ASSERT_NEAR(normal.at((3 * i) + 2), inside, 1e-3) << i;
    ASSERT_EQ(id.at(i), 7 * inside) << i;
  }

  // The encoders have tests of their own. Here each must have been given the right array and setting.
  const encode::Pixels<uint8_t> colors{64, 64, 4, color};
  const encode::Pixels<float> depths{64, 64, 1, depth};
  const encode::Pixels<float> normals{64, 64, 3, normal};
  const encode::Pixels<uint32_t> ids{64, 64, 1, id};
  int output = 5;
  for (const std::string& file : {encode::png(colors), encode::jpeg(colors, 70), encode::webp(colors, 90),
                                  encode::exr(encode::Pixels<float>{64, 64, 4, linear}), encode::exr(depths),
                                  encode::depth_png(depths, 5000).bytes, encode::exr(normals),
                                  encode::normal_png(normals), encode::exr(ids), encode::id_png(ids).bytes}) {
    EXPECT_TRUE(frame.outputs(output).data() == file) << output;
    ++output;
  }
  EXPECT_EQ(frame.outputs(5).kind(), v1::Output::COLOR);
  EXPECT_EQ(frame.outputs(5).format(), v1::Output::PNG);
  EXPECT_EQ(frame.outputs(10).depth_scale(), 5000);
}

TEST(Outputs, AnIdThatAPngCannotHoldIsRefusedBeforeAnythingIsDrawn) {
  const auto with_id = [](const std::string& id) {
    return front_job(R"("outputs": [{"kind": "ID", "format": "PNG"}], "objects": [{"shape": "BOX", "id": )" + id +
                     "}]");
  };
  EXPECT_THAT(render_one(with_id("65535")).warnings(), IsEmpty());
  const uint64_t drawn = connection().info().counters().drawn_frames();
  EXPECT_TRUE(fails([&] { render_one(with_id("65536")); }, Reason::kInvalidJob, "the job's go up to 65536"));
  EXPECT_EQ(connection().info().counters().drawn_frames(), drawn);
}

TEST(Outputs, DepthThatAPngCannotHoldFailsAndNamesAScaleUnlessTheJobChoseItsRange) {
  v1::RenderJob job = front_job(R"("outputs": [{"kind": "DEPTH", "format": "PNG"}],
      "objects": [{"shape": "BOX", "transform": {"translation": [0, 0, -100]}}])");
  EXPECT_TRUE(fails([&] { render_one(job); }, Reason::kInvalidJob, "set depth_scale (--depth-scale) to 100,"));
  job.mutable_camera()->set_clip_far(200);
  EXPECT_THAT(render_one(job).warnings(), ElementsAre(HasSubstr("256 pixels are deeper")));
  job.mutable_outputs(0)->set_depth_scale(100);
  EXPECT_THAT(render_one(job).warnings(), IsEmpty());
}

// The file's vertex (0, 0, 1000) is a metre above its origin.
TEST(Scenes, CameraFromObjectTakesTheFilesOwnVerticesInMetresToTheCamera) {
  v1::RenderJob job = front_job(kIds + R"("objects": [
      {"model": "a.obj", "up": "Z", "units": "MILLIMETERS", "transform": {"translation": [-1, 0, 0]}}])");
  (*job.mutable_assets())["a.obj"].set_data("v 0 0 0\nv 2000 0 0\nv 2000 0 1000\nv 0 0 1000\nf 1 2 3 4\n");
  const v1::Frame frame = render_one(job);
  EXPECT_THAT(frame.ids(0).box(), ElementsAre(16, 16, 32, 16));
  const glm::dmat4 camera_from_object = matrix_of(frame.ids(0).camera_from_object());
  EXPECT_TRUE(within(camera_from_object * glm::dvec4(0, 0, 1, 1), {-1, -1, 5}, 1e-9));
  EXPECT_TRUE(within(camera_from_object * glm::dvec4(2, 0, 0, 1), {1, 0, 5}, 1e-9));
}

TEST(Outputs, OverflowAndEmptinessWarn) {
  const v1::Frame deep = render_one(front_job(R"("objects": [{"shape": "BOX"}],
      "outputs": [{"kind": "DEPTH", "format": "PNG", "depth_scale": 20000}])"));
  EXPECT_THAT(deep.warnings(), ElementsAre(HasSubstr("256 pixels are deeper than 3.27675 m")));

  for (const std::string members : {R"("look": {})", R"("look": {"background": "#804020"})",
                                    R"("environment": {"skybox": true})", R"("outputs": [{"kind": "DEPTH"}])"}) {
    const std::string box = R"(, "objects": [{"shape": "BOX", "transform": {"translation": [)";
    EXPECT_THAT(render_one(front_job(members + box + "9, 0, 0]}}]")).warnings(),
                ElementsAre(HasSubstr("the picture is empty")))
        << members;
    EXPECT_THAT(render_one(front_job(members + box + "2, 0, 0]}}]")).warnings(), IsEmpty()) << members;
  }
}

TEST(Outputs, WhatIsNotAskedForHasNoPassAndAWarmFrameAllocatesNothing) {
  const std::string box = R"("objects": [{"shape": "BOX"}], "look": {"ambient_occlusion": false})";
  const v1::Frame depth = render_one(front_job(box + R"(, "outputs": [{"kind": "DEPTH"}])"));
  EXPECT_THAT(passes_of(depth), HasSubstr("geometry"));
  EXPECT_THAT(passes_of(depth), testing::Not(testing::AnyOf(HasSubstr("opaque"), HasSubstr("tone"))));

  const v1::Frame color = render_all(front_job(box + R"(, "turntable": 12)")).at(11);
  EXPECT_THAT(passes_of(color), testing::AllOf(HasSubstr("opaque"), HasSubstr("tone")));
  EXPECT_THAT(passes_of(color), testing::Not(HasSubstr("geometry")));
  EXPECT_THAT(color.ids(), IsEmpty());
  EXPECT_EQ(color.statistics().gpu_allocations() + color.statistics().pipelines_built(), 0U);

  std::vector<std::string> accesses;
  for (const v1::Pass& pass : color.statistics().plan().passes()) {
    for (const v1::Attachment& access : pass.attachments()) accesses.push_back(access.begin() + " " + access.end());
  }
  EXPECT_THAT(accesses, testing::IsSupersetOf({"CLEAR RESOLVE", "CLEAR DISCARD"}));
}

}  // namespace
}  // namespace offstage::test
