// Bad jobs and bad files: each gets its status, its reason and its cause, and the server goes on.
#include <algorithm>
#include <limits>

#include "tests/server/answer.h"

namespace offstage::test {
namespace {

using grpc::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Errors, AWrongJobNamesItsFieldAndTheServerGoesOn) {
  const std::string before = files_of(render_one(front_job(kBox)));
  const uint64_t failed = counters().failed_jobs();
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("version": 2)", "version is 2"},
      {R"("camera": {"width": 0})", "camera.width is 0"},
      {R"("camera": {"fov": 180})", "camera.fov is 180"},
      {R"("camera": {"eye": [1, 2]})", "camera.eye has 2 numbers"},
      {R"("camera": {"eye": [1, 2, 3], "orbit": {}})", "orbit and eye"},
      {R"("camera": {"eye": [1, 2, 3], "target": [1, 2, 3]})", "target"},
      {R"("camera": {"clip_near": 2, "clip_far": 1})", "far"},
      {R"("camera": {"intrinsics": {"fx": 1}})", "camera.intrinsics.fy is 0"},
      {R"("camera": {"world_from_camera": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]})", "camera.axes is missing"},
      {R"("camera": {"axes": "GLTF", "world_from_camera": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1]})", "row by row"},
      {R"("camera": {"axes": "GLTF", "world_from_camera": [0,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]})", "world_from_camera"},
      {R"("objects": [{}])", "objects[0] needs a model"},
      {R"("objects": [{"shape": "BOX", "size": [1, 0, 1]}])", "objects[0].size"},
      {R"("objects": [{"shape": "BOX", "transform": {"rotation": [0, 0, 0, 0]}}])", "objects[0].transform.rotation"},
      {R"("objects": [{"shape": "BOX", "material": {"base_color": [255, 0, 0]}}])", "material.base_color[0] is 255"},
      {R"("objects": [{"model": "quads.gltf", "animation": "walk"}])", "rise"},
      {R"("objects": [{"model": "quads.gltf"}], "camera": {"from_model": "back"})", "front"},
      {R"("objects": [{"shape": "BOX"}], "frame_rate": 30)", "no model has an animation"},
      {R"("lights": [{}, {"position": [0, 1, 0]}])", "lights[1] has a position"},
      {R"("look": {"samples": 0})", "look.samples is 0"},
      {R"("look": {"bounces": 257})", "look.bounces is 257"},
      {R"("camera": {"aperture": 0})", "camera.aperture is 0"},
      {R"("camera": {"aperture": 2, "focus": -1})", "camera.focus is -1"},
      {R"("camera": {"aperture": 2, "ortho_height": 1})", "aperture needs a perspective camera"},
      {R"("look": {"msaa": 3})", "look.msaa is 3"},
      {R"("look": {"background": "white"})", "look.background is \"white\""},
      {R"("outputs": [{"kind": "DEPTH", "format": "JPEG"}])", "outputs[0].format is JPEG"},
      {R"("outputs": [{"quality": 50}])", "outputs[0].quality"},
      {R"("views": [{}, {"objects": [{"label": "cup"}]}])", "views[1].objects[0].label is \"cup\""},
      {R"("views": [{"objects": [{"index": 0}]}])", "views[0].objects[0].index is 0"},
      {R"("turntable": 4, "frames": [{"first": 4}])", "the job's last is 3"},
      {R"("turntable": 4, "frames": [{"first": 1, "count": 2}, {"first": 2}])", "frames[1] starts at 2"},
      {R"("assets": {"a": {"sha256": "abc"}})", "64 hexadecimal digits"},
  };
  for (const auto& [members, words] : cases) {
    expect_error(plain(with_quads(job_of(members))), StatusCode::INVALID_ARGUMENT, "INVALID_JOB", words);
  }
  EXPECT_EQ(counters().failed_jobs() - failed, cases.size());
  EXPECT_TRUE(files_of(render_one(front_job(kBox))) == before);
}

// Calls `record` with each float and double that is set, spoilt in turn.
void spoil_each_number(google::protobuf::Message& message, double value,
                       const std::function<void(const std::string&)>& record) {
  using google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  access.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool list = field->is_repeated();
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE) {
      spoil_each_number(
          list ? *access.MutableRepeatedMessage(&message, field, 0) : *access.MutableMessage(&message, field), value,
          record);
      continue;
    }
    const std::string saved = message.SerializeAsString();
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE) {
      list ? access.SetRepeatedDouble(&message, field, 0, value) : access.SetDouble(&message, field, value);
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT) {
      const auto single = static_cast<float>(value);
      list ? access.SetRepeatedFloat(&message, field, 0, single) : access.SetFloat(&message, field, single);
    } else {
      continue;
    }
    record(std::string(field->name()));
    message.ParseFromString(saved);
  }
}

TEST(Errors, NoNumberMayBeNanOrInfinite) {
  v1::RenderJob job = job_of(R"(
      "objects": [{"shape": "BOX", "size": [1], "time": 1,
                   "transform": {"translation": [0, 0, 0], "euler": [0, 0, 0], "scale": [1]},
                   "material": {"base_color": [1, 1, 1], "metallic": 0, "roughness": 1, "emissive": [0, 0, 0],
                                "transmission": 0}}],
      "lights": [{"type": "SPOT", "color": [1, 1, 1], "intensity": 1, "position": [0, 2, 0], "target": [0, 0, 0],
                  "range": 9, "inner_cone": 1, "outer_cone": 9, "radius": 1}],
      "environment": {"rotation": 1, "intensity": 1, "ground_shadow": 1, "ground_height": 0},
      "camera": {"orbit": {"theta": 1, "phi": 9, "distance": 5}, "target": [0, 0, 0], "fov": 30, "clip_near": 1,
                 "clip_far": 9, "margin": 0.1},
      "look": {"bloom": 1, "exposure": 1}, "time": 1, "frame_rate": 1, "duration": 1,
      "outputs": [{"kind": "DEPTH", "format": "PNG", "depth_scale": 1}], "frames": [{"count": 0}],
      "views": [{"camera": {"eye": [0, 0, 5], "up": [0, 1, 0], "intrinsics": {"fx": 9, "fy": 9, "cx": 1, "cy": 1}},
                 "time": 1, "lights": [{"direction": [0, 0, 1]}],
                 "objects": [{"index": 0, "time": 1, "transform": {"rotation": [0, 0, 0, 1]}}]}])");
  ASSERT_TRUE(plain(job).status.ok()) << plain(job).status.error_message();
  int numbers = 0;
  for (const double value : {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
    spoil_each_number(job, value, [&](const std::string& name) {
      ++numbers;
      expect_error(plain(job), StatusCode::INVALID_ARGUMENT, "INVALID_JOB", name);
    });
  }
  EXPECT_EQ(numbers, 2 * 46);
}

TEST(Errors, LimitsAreThoseThatTheServerStates) {
  const v1::ServerInfo info = connection().info();
  const v1::Limits& limits = info.limits();
  const auto beyond = [](uint32_t limit, const std::function<void(v1::RenderJob&, uint32_t)>& change) {
    v1::RenderJob job = front_job(kBox);
    change(job, limit + 1);
    expect_error(plain(job), StatusCode::INVALID_ARGUMENT, "LIMIT_EXCEEDED", std::to_string(limit));
  };
  beyond(limits.output_size(), [](auto& job, uint32_t n) { job.mutable_camera()->set_height(n); });
  beyond(limits.frames(), [](auto& job, uint32_t n) { job.set_turntable(n); });
  beyond(limits.name_bytes(), [](auto& job, uint32_t n) { job.mutable_objects(0)->set_label(std::string(n, 'x')); });
  beyond(limits.lights(), [](auto& job, uint32_t n) {
    while (n-- > 0) job.add_lights();
  });
  beyond(limits.outputs(), [](auto& job, uint32_t n) {
    while (n-- > 0) job.add_outputs();
  });

  for (const uint32_t samples : {2, 8, 16}) {
    if (std::ranges::count(info.sample_counts(), samples) > 0) continue;
    expect_error(plain(job_of(R"("views": [{"look": {"msaa": )" + std::to_string(samples) + "}}]")),
                 StatusCode::FAILED_PRECONDITION, "UNSUPPORTED_BY_ADAPTER", "views[0].look.msaa");
  }
}

TEST(Errors, ABadFileIsNamedAndTheServerGoesOn) {
  const v1::RenderJob good = with_quads(front_job(kQuads));
  const std::string before = files_of(render_one(good));
  const auto with = [&](const std::function<void(v1::Asset&)>& change) {
    v1::RenderJob job = good;
    change(job.mutable_assets()->at("quads.gltf"));
    return plain(job);
  };
  const auto invalid = [](const Answer& answer, const std::string& words) {
    expect_error(answer, StatusCode::INVALID_ARGUMENT, "INVALID_ASSET", words);
  };
  for (int twice = 0; twice < 2; ++twice) invalid(with([](auto& a) { a.mutable_data()->resize(200); }), "quads.gltf: ");
  invalid(with([](auto& a) { a.set_data("\xFF\xFE neither text nor a model \x80"); }), "quads.gltf: ");
  invalid(with([](auto& a) { a.mutable_files()->at("quads.bin").mutable_data()->resize(40); }), "buffers[0]");
  expect_error(with([](auto& a) { a.clear_files(); }), StatusCode::NOT_FOUND, "MISSING_ASSET", "quads.bin");

  v1::RenderJob sky = front_job(R"("environment": {"image": "sky.hdr"})");
  (*sky.mutable_assets())["sky.hdr"].set_data("#?RADIANCE\n");
  invalid(plain(sky), "sky.hdr: ");

  // This file is there, in the folder that the server runs in.
  expect_error(plain(job_of(R"("objects": [{"model": "examples/showroom.glb"}])")), StatusCode::NOT_FOUND,
               "MISSING_ASSET", "the server opens no paths");
  EXPECT_TRUE(files_of(render_one(good)) == before);
}

TEST(Errors, AnUnknownExtensionIsNamedWhetherRequiredOrNot) {
  const std::string used = R"("extensionsUsed": ["ACME_sparkle"],)";
  expect_error(plain(with_quads(front_job(kQuads), used + R"("extensionsRequired": ["ACME_sparkle"],)")),
               StatusCode::INVALID_ARGUMENT, "UNSUPPORTED_EXTENSION", "ACME_sparkle");
  for (int cached = 0; cached < 2; ++cached) {
    const v1::Frame frame = render_one(with_quads(front_job(kQuads), used));
    EXPECT_THAT(frame.warnings(), ElementsAre(HasSubstr("ACME_sparkle")));
    EXPECT_TRUE(files_of(frame) == files_of(render_one(with_quads(front_job(kQuads)))));
  }
}

TEST(Errors, LongAndOddTextStillArrivesAsAnError) {
  v1::RenderJob job;
  std::string text;
  for (int i = 0; i < 20000; ++i) text += "é%\n";
  job.mutable_look()->set_background(text);
  expect_error(plain(job), StatusCode::INVALID_ARGUMENT, "INVALID_JOB", "look.background is \"");
}

}  // namespace
}  // namespace offstage::test
