#include <google/protobuf/text_format.h>

#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "server/job/job.h"
#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"

namespace offstage::test {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

void check_request(const frame::Request& request) {
  const scene::Camera& camera = request.camera;
  bool sound = camera.width > 0 && camera.width <= frame::kMaxSize && camera.height > 0 &&
               camera.height <= frame::kMaxSize && std::isfinite(camera.clip_near) && std::isfinite(camera.clip_far) &&
               camera.clip_near < camera.clip_far && (camera.orthographic || camera.clip_near > 0);
  for (int i = 0; i < 16; ++i) sound = sound && std::isfinite(camera.world_from_camera[i / 4][i % 4]);
  for (int i = 0; i < 2; ++i) sound = sound && std::isfinite(camera.focal[i]) && std::isfinite(camera.principal[i]);
  if (!sound) throw std::logic_error("the camera breaks what renderer/scene/camera.h promises");
}

bool run(std::string_view input) try {
  static const auto kModel = std::make_shared<const scene::Model>(model_with_everything());
  static const auto kEnvironment = std::make_shared<const scene::Environment>();
  v1::RenderJob spec;
  const google::protobuf::LogSilencer silencer;
  if (!spec.ParseFromArray(input.data(), static_cast<int>(input.size()))) return false;
  server::validate(spec);

  server::JobAssets assets{.environments = {{server::kStudio, kEnvironment}}};
  server::check_limits(spec, assets.limits);
  for (const auto& [name, asset] : spec.assets()) {
    assets.models[name] = kModel;
    assets.environments[name] = kEnvironment;
  }
  const server::Job job(spec, std::move(assets));
  for (int i = 0; i < std::clamp(spec.views_size(), 1, 4); ++i) {
    const server::FramedView shot = job.framed(spec.views().empty() ? v1::View() : spec.views(i), i);
    check_request(shot.frame(0).request);
    check_request(shot.frame(job.frames_per_view() - 1).request);
  }
  return true;
} catch (const Error&) {
  return false;
}

std::vector<std::string> seeds() {
  constexpr std::array kJobs{
      R"(objects { shape: BOX size: 2 label: "a" id: 7 material { base_color: [1, 0, 0] metallic: 1 } }
         objects { shape: PLANE transform { translation: [0, -1, 0] euler: [0, 25, 0] scale: 2 } }
         lights { type: SPOT position: [0, 3, 0] target: [0, 0, 0] outer_cone: 30 range: 9 }
         camera { width: 64 height: 48 eye: [0, 1, 3] target: [0, 0, 0] intrinsics { fx: 60 fy: 60 cx: 31 cy: 23 } }
         outputs { kind: DEPTH format: PNG depth_scale: 100 } outputs { format: WEBP quality: 50 }
         views { name: "moved" objects { label: "a" transform { rotation: [0, 1, 0, 1] } } }
         views { camera { axes: OPENCV world_from_camera: [1, 0, 0, 0, 0, 0, -1, 4, 0, 1, 0, 0, 0, 0, 0, 1] } })",
      R"(assets { key: "a" value { data: "x" files { key: "b" value { data: "y" } } } }
         objects { model: "a" animation: "all" variant: "brushed" scene: "0" time: 0.5 }
         environment { image: "a" rotation: 10 } look { background: "#102030" msaa: 4 exposure: 1 }
         frame_rate: 2 loop: true id_mode: PER_NODE outputs { kind: ID } frames { first: 1 count: 1 }
         views { camera { from_model: "0" } } views { time: 1 objects { index: 0 visible: false } })",
      R"(objects { shape: BOX transform { matrix: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] } } turntable: 3
         camera { orbit { theta: 10 phi: 80 } ortho_height: 0 margin: 0.1 fit: JOB clip_far: 50 }
         views { camera { fov: 50 clip_near: 0.1 up: [0, 0, 1] orbit { distance: 4 } } })"};
  std::vector<std::string> seeds;
  for (const char* text : kJobs) {
    v1::RenderJob job;
    if (!google::protobuf::TextFormat::ParseFromString(text, &job)) throw std::logic_error(text);
    seeds.push_back(job.SerializeAsString());
  }
  return seeds;
}

// Sets, adds to or clears one field somewhere in the message.
void mutate_field(Message& message, Random& random) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::array kReals{0.0,
                              1.0,
                              -1.0,
                              0.5,
                              2.0,
                              90.0,
                              179.99999,
                              180.0,
                              0.49999999,
                              1e-6,
                              1e-30,
                              1e-160,
                              5e-324,
                              1e6,
                              1e15,
                              -1e15,
                              1e30,
                              kInfinity,
                              std::numeric_limits<double>::quiet_NaN()};
  constexpr std::array<uint32_t, 10> kWholes{0, 1, 2, 3, 4, 5, 16384, 16385, 1'000'000'000, UINT32_MAX};
  constexpr std::array kTexts{"", "a", "0", "1", "all", "studio", "transparent", "#FFFFFF", "#-1FFFF", "\n{}"};

  const auto& access = *message.GetReflection();
  std::vector<const FieldDescriptor*> present;
  access.ListFields(message, &present);
  const auto* type = message.GetDescriptor();
  const FieldDescriptor* field = !present.empty() && random() % 2 == 0
                                     ? pick(present, random)
                                     : type->field(static_cast<int>(random() % type->field_count()));
  if (random() % 16 == 0) return access.ClearField(&message, field);

  const bool list = field->is_repeated();
  const int size = list ? access.FieldSize(message, field) : 0;
  const int index = size > 0 && random() % 8 != 0 ? static_cast<int>(random() % size) : -1;
  const double real = pick(kReals, random);
  const auto single = static_cast<float>(real);
  const auto numbers = [&](auto set, auto set_item, auto add, auto value) {
    if (!list) return (access.*set)(&message, field, value);
    if (index >= 0) return (access.*set_item)(&message, field, index, value);
    for (int i = size == 0 ? 3 : 1; i > 0; --i) (access.*add)(&message, field, value);
  };
  using R = google::protobuf::Reflection;
  const FieldDescriptor::CppType kind = field->cpp_type();
  if (kind == FieldDescriptor::CPPTYPE_DOUBLE) numbers(&R::SetDouble, &R::SetRepeatedDouble, &R::AddDouble, real);
  if (kind == FieldDescriptor::CPPTYPE_FLOAT) numbers(&R::SetFloat, &R::SetRepeatedFloat, &R::AddFloat, single);
  if (kind == FieldDescriptor::CPPTYPE_MESSAGE) {
    mutate_field(!list       ? *access.MutableMessage(&message, field)
                 : index < 0 ? *access.AddMessage(&message, field)
                             : *access.MutableRepeatedMessage(&message, field, index),
                 random);
  }
  if (list) return;
  if (kind == FieldDescriptor::CPPTYPE_UINT32) access.SetUInt32(&message, field, pick(kWholes, random));
  if (kind == FieldDescriptor::CPPTYPE_ENUM) access.SetEnumValue(&message, field, static_cast<int>(random() % 8) - 1);
  if (kind == FieldDescriptor::CPPTYPE_BOOL) access.SetBool(&message, field, random() % 2 == 0);
  if (kind == FieldDescriptor::CPPTYPE_STRING) access.SetString(&message, field, pick(kTexts, random));
}

std::string mutate(std::string input, Random& random) {
  v1::RenderJob job;
  const google::protobuf::LogSilencer silencer;
  if (!job.ParseFromString(input)) return mutate_bytes(std::move(input), random);
  mutate_field(job, random);
  return job.SerializeAsString();
}

}  // namespace

const Target kJobTarget{run, seeds, mutate};

}  // namespace offstage::test
