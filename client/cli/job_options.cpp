#include "client/cli/job_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "client/cli/output_kinds.h"
#include "client/cli/values.h"
#include "client/lib/job_file.h"
#include "client/lib/json.h"
#include "common/files.h"
#include "proto/job_names.h"
#include "proto/merge.h"

namespace offstage::cli {
namespace {

using Edits = std::vector<JobOptions::Edit>;
using Job = v1::RenderJob;
using Text = const std::string&;

constexpr const char* kPlace = "where the camera stands";
constexpr const char* kLens = "the lens";
constexpr const char* kDistortion = "the distortion";
constexpr const char* kVariant = "the variant";

// The choices are in the enum's order, after UNSPECIFIED.
template <typename Enum>
Enum parse_enum(Text text, std::string_view choices) {
  return static_cast<Enum>(parse_choice(text, choices) + 1);
}

void assign(google::protobuf::RepeatedField<double>* field, const std::vector<double>& values) {
  field->Assign(values.begin(), values.end());
}

std::vector<double> parse_point(Text text) { return parse_numbers(text, "X,Y,Z", 3, 3); }

double below(Text text, double value, double limit) {
  if (value >= limit) refuse_value(text, fmt::format("a number below {}", limit));
  return value;
}

std::string named(Text text) {
  if (text.empty()) refuse_value(text, "a name");
  return text;
}

v1::Camera& camera(Job& job) { return *job.mutable_camera(); }
v1::Environment& environment(Job& job) { return *job.mutable_environment(); }
v1::Look& look(Job& job) { return *job.mutable_look(); }

// A new way of placing the camera replaces the job file's.
v1::Camera& unplaced_camera(Job& job) {
  clear_placement(camera(job));
  return camera(job);
}

template <typename Setter, typename Value>
void set_on_models(Job& job, Setter setter, const Value& value) {
  for (v1::Object& object : *job.mutable_objects()) {
    if (object.has_model()) (object.*setter)(value);
  }
}

void set_size(Job& job, Text text) {
  const auto [width, height] = parse_size(text);
  camera(job).set_width(width);
  camera(job).set_height(height);
}

void set_orbit(Job& job, Text text) {
  const std::vector<double> values = parse_numbers(text, "THETA,PHI or THETA,PHI,R", 2, 3);
  v1::Orbit& orbit = *unplaced_camera(job).mutable_orbit();
  orbit.set_theta(values[0]);
  orbit.set_phi(values[1]);
  if (values.size() == 2) return;
  if (values[2] < 0) refuse_value(text, "a distance R of at least 0");
  orbit.set_distance(values[2]);
}

void set_intrinsics(Job& job, Text text) {
  const std::vector<double> values = parse_numbers(text, "FX,FY,CX,CY", 4, 4);
  v1::Intrinsics& intrinsics = *camera(job).mutable_intrinsics();
  intrinsics.set_fx(values[0]);
  intrinsics.set_fy(values[1]);
  intrinsics.set_cx(values[2]);
  intrinsics.set_cy(values[3]);
}

void set_distortion(Job& job, Text text, bool fisheye) {
  const std::vector<double> values =
      parse_numbers(text, fisheye ? "K1,K2,K3,K4" : "K1,K2,P1,P2[,K3[,K4,K5,K6]]", 4, fisheye ? 4 : 8);
  v1::Distortion& distortion = *camera(job).mutable_distortion();
  assign(distortion.mutable_coefficients(), values);
  distortion.set_fisheye(fisheye);
}

void set_background(Job& job, Text text) {
  const std::string digits = text.substr(text.starts_with('#') ? 1 : 0);
  if (digits.size() == 6 && lower_case(digits).find_first_not_of("0123456789abcdef") == std::string::npos) {
    look(job).set_background("#" + digits);
  } else if (lower_case(text) == "transparent") {
    look(job).set_background("transparent");
  } else {
    refuse_value(text, "transparent or #RRGGBB");
  }
  if (job.environment().skybox()) environment(job).clear_skybox();
}

void set_background_image(Job& job, Text text) {
  look(job).set_background_image(named(text));
  if (job.environment().skybox()) environment(job).clear_skybox();
}

// "FIELD=VALUE" as a member of a job file's JSON, whose parser words the mistakes. It takes numbers in quotation marks.
std::string as_member(Text part, std::string_view example) {
  const std::size_t mark = part.find('=');
  if (mark == std::string::npos) refuse_value(part, fmt::format("FIELD=VALUE, such as {}", example));
  const std::string field = split(part, '=').front();
  if (field == "name" || field.ends_with("_texture"))
    return fmt::format("{}:{}", client::json_string(field), client::json_string(part.substr(mark + 1)));
  if (part.substr(mark + 1).starts_with('#')) refuse_value(part, "linear numbers for a colour, such as 1,0.2,0");
  std::vector<std::string> values = split(part.substr(mark + 1), ',');
  for (std::string& value : values) {
    if (value != "true" && value != "false") value = client::json_string(value);
  }
  return fmt::format("{}:{}", client::json_string(field),
                     values.size() == 1 && field != "scale" ? values[0] : fmt::format("[{}]", fmt::join(values, ",")));
}

void add_light(Job& job, Text text) {
  const std::vector<std::string> parts = split(text, ':');
  parse_choice(parts[0], "directional|point|spot");
  std::string json = R"({"type":)" + client::json_string(parts[0]);
  for (std::size_t i = 1; i < parts.size(); ++i) json += "," + as_member(parts[i], "intensity=3");
  client::parse_json(json + "}", *job.add_lights());
}

// The members of "[NAME:]FIELD=VALUE...", the name's first.
std::vector<std::string> members_of(Text text, std::string_view example) {
  // A name or a path may hold a colon, so only one before a field parts them.
  const auto starts_field = [&](std::size_t at) {
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at);
    return end != std::string::npos && end > at && text[end] == '=';
  };
  std::vector<std::string> parts{starts_field(0) ? "" : "name="};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ':' && starts_field(at + 1)) {
      parts.emplace_back();
    } else {
      parts.back() += text[at];
    }
  }
  if (parts.size() == 1 && !starts_field(0))
    refuse_value(text, fmt::format("a name and FIELD=VALUE, such as {}", example));
  for (std::string& part : parts) part = as_member(part, example);
  return parts;
}

void add_node(Job& job, Text text) {
  const std::vector<std::string> parts = members_of(text, "arm:euler=0,0,45");
  v1::NodeChange node;
  client::parse_json(
      fmt::format(R"({{{},"transform":{{{}}}}})", parts.front(), fmt::join(parts.begin() + 1, parts.end(), ",")), node);
  for (v1::Object& object : *job.mutable_objects()) {
    if (object.has_model()) *object.add_nodes() = node;
  }
}

void set_joint(Job& job, Text text) {
  const std::size_t mark = text.rfind('=');
  if (mark == std::string::npos || mark == 0) refuse_value(text, "NAME=POSITION, such as elbow=0.5");
  const double position = parse_number(text.substr(mark + 1));
  for (v1::Object& object : *job.mutable_objects()) {
    if (object.has_model()) (*object.mutable_joints())[text.substr(0, mark)] = position;
  }
}

void add_material(Job& job, Text text) {
  v1::Material material;
  client::parse_json(fmt::format("{{{}}}", fmt::join(members_of(text, "Fabric:roughness=0.8"), ",")), material);
  for (v1::Object& object : *job.mutable_objects()) {
    if (object.has_model()) *object.add_materials() = material;
  }
}

void set_outputs(Job& job, Text text) {
  job.clear_outputs();
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> parts = split(item, ':');
    if (parts.size() > 2) refuse_value(item, "KIND or KIND:FORMAT");
    v1::Output& output = *job.add_outputs();
    const auto kind = kind_named(parts[0]);
    if (!kind) refuse_choice(parts[0], kind_choices());
    output.set_kind(*kind);
    if (parts.size() == 1) continue;
    const auto format = format_named(parts[1]);
    if (!format) refuse_choice(parts[1], format_choices());
    output.set_format(*format);
  }
}

void set_frames(Job& job, Text text) {
  job.clear_frames();
  uint64_t next = 0;
  for (const std::string& item : split(text, ',')) {
    const std::vector<std::string> ends = split(item, '-');
    if (ends.size() > 2 || ends[0].empty()) refuse_value(item, "N, FIRST-LAST or FIRST-");
    v1::FrameRange& range = *job.add_frames();
    range.set_first(parse_whole(ends[0], 0));
    if (range.first() < next) refuse_value(text, "ranges that rise and do not overlap");
    if (!ends.back().empty())
      range.set_count(parse_whole(ends.back(), range.first(), UINT32_MAX - 1) - range.first() + 1);
    next = range.has_count() ? uint64_t{range.first()} + range.count() : UINT64_MAX;
  }
}

// clang-format off
Edits camera_edits() {
  return {
      {"--size", "WxH", "In pixels (1024x1024)", set_size},
      {"--orbit", "THETA,PHI[,R]", "Degrees around and down from +Y (30,70); without R the model is fitted",
       set_orbit, kPlace},
      {"--eye", "X,Y,Z", "Where the camera stands",
       [](Job& job, Text text) { assign(unplaced_camera(job).mutable_eye(), parse_point(text)); }, kPlace},
      {"--pose", "M00,M01,...,M33", "World from camera, row by row; needs --axes", [](Job& job, Text text) {
         assign(unplaced_camera(job).mutable_world_from_camera(), parse_numbers(text, "16 values", 16, 16));
       }, kPlace},
      {"--camera", "NAME|INDEX", "One of the model's own cameras",
       [](Job& job, Text text) { unplaced_camera(job).set_from_model(named(text)); }, kPlace},
      {"--axes", "opencv|gltf", "The camera axes of --pose and of reported poses (opencv)",
       [](Job& job, Text text) { camera(job).set_axes(parse_enum<v1::Camera::Axes>(text, "opencv|gltf")); }},
      {"--target", "X,Y,Z", "What the camera looks at (the model's middle)",
       [](Job& job, Text text) { assign(camera(job).mutable_target(), parse_point(text)); }},
      {"--camera-up", "X,Y,Z", "With --eye: up in the picture (0,1,0)",
       [](Job& job, Text text) { assign(camera(job).mutable_up(), parse_point(text)); }},
      {"--fov", "DEG", "Vertical field of view (30)",
       [](Job& job, Text text) { camera(job).set_fov(parse_positive(text)); }, kLens},
      {"--ortho", "HEIGHT", "Orthographic, this many metres high; 0 fits the model",
       [](Job& job, Text text) { camera(job).set_ortho_height(parse_number(text, 0)); }, kLens},
      {"--intrinsics", "FX,FY,CX,CY", "OpenCV's, in pixels", set_intrinsics, kLens},
      {"--distortion", "K1,K2,P1,P2[,K3]", "OpenCV's, for every output",
       [](Job& job, Text text) { set_distortion(job, text, false); }, kDistortion},
      {"--fisheye", "K1,K2,K3,K4", "OpenCV's fisheye model, likewise",
       [](Job& job, Text text) { set_distortion(job, text, true); }, kDistortion},
      {"--camera-on", "NODE", "Fix the camera to a node; --pose, or --eye and --target, are then in its axes",
       [](Job& job, Text text) { camera(job).mutable_parent()->set_node(named(text)); }},
      {"--near", "M", "Clip what is nearer (automatic)",
       [](Job& job, Text text) { camera(job).set_clip_near(parse_number(text)); }},
      {"--far", "M", "Clip what is farther (automatic)",
       [](Job& job, Text text) { camera(job).set_clip_far(parse_number(text)); }},
      {"--margin", "SHARE", "What fitting leaves empty at each side (0.06)",
       [](Job& job, Text text) { camera(job).set_margin(below(text, parse_number(text, 0), 0.5)); }},
      {"--fit-box", "X,Y,Z", "Fit a box of this size, in which the model stands, in its place",
       [](Job& job, Text text) { assign(camera(job).mutable_fit_box(), parse_point(text)); }},
      {"--aperture", "F_NUMBER", "At high quality, blur what is out of focus, as a full-frame camera does",
       [](Job& job, Text text) { camera(job).set_aperture(parse_number(text, 0.01, 1000)); }},
      {"--focus", "METRES", "With --aperture: how far off things are sharp (the target)",
       [](Job& job, Text text) { camera(job).set_focus(parse_positive(text)); }},
  };
}

Edits look_edits() {
  return {
      {"--environment", "NAME|FILE",
       fmt::format("{}, or an equirectangular .hdr, .exr, .png or .jpg (studio)", fmt::join(kBuiltInEnvironments, ", ")),
       [](Job& job, Text text) { environment(job).set_image(named(text)); }},
      {"--environment-rotation", "DEG", "About +Y (0)",
       [](Job& job, Text text) { environment(job).set_rotation(parse_number(text)); }},
      {"--environment-intensity", "X", "Multiplies its light (1)",
       [](Job& job, Text text) { environment(job).set_intensity(static_cast<float>(parse_number(text, 0))); }},
      {"--light", "TYPE[:FIELD=VALUE]...",
       "Add a directional, point or spot light, such as point:position=0,2,1:intensity=20; may be repeated", add_light},
      {"--model-lights", "on|off|still", "The model's own; still ones do not turn with it (on)",
       [](Job& job, Text text) { job.set_model_lights(parse_enum<Job::ModelLights>(text, "on|off|still")); }},
      {"--background", "transparent|#RRGGBB", "(transparent)", set_background},
      {"--background-image", "FILE", "A picture that covers the background", set_background_image},
      {"--skybox", "", "Show the environment in place of the background",
       [](Job& job, Text) { environment(job).set_skybox(true); }},
      {"--ground-shadow", "OPACITY", "A soft shadow under the model, from 0 to 1 (0)",
       [](Job& job, Text text) { environment(job).set_ground_shadow(static_cast<float>(parse_number(text, 0, 1))); }},
      {"--ground-height", "Y", "Where that shadow falls (the lowest point)",
       [](Job& job, Text text) { environment(job).set_ground_height(parse_number(text)); }},
      {"--tonemap", "neutral|aces|agx|none", "(neutral)",
       [](Job& job, Text text) { look(job).set_tonemap(parse_enum<v1::Look::Tonemap>(text, "neutral|aces|agx|none")); }},
      {"--exposure", "EV", "In stops (0)",
       [](Job& job, Text text) { look(job).set_exposure(static_cast<float>(parse_number(text, -64, 64))); }},
      {"--msaa", "N", "Samples a pixel (4)",
       [](Job& job, Text text) { look(job).set_msaa(1U << parse_choice(text, "1|2|4|8|16")); }},
      {"--ambient-occlusion", "on|off", "(on)",
       [](Job& job, Text text) { look(job).set_ambient_occlusion(parse_choice(text, "on|off") == 0); }},
      {"--bloom", "STRENGTH", "(0)",
       [](Job& job, Text text) { look(job).set_bloom(static_cast<float>(parse_number(text, 0))); }},
      {"--point-size", "PIXELS", "From 1 to 256 (a cloud's points close up into a surface)",
       [](Job& job, Text text) { look(job).set_point_size(static_cast<float>(parse_number(text, 1, 256))); }},
      {"--line-width", "PIXELS", "From 1 to 256 (1)",
       [](Job& job, Text text) { look(job).set_line_width(static_cast<float>(parse_number(text, 1, 256))); }},
      {"--quality", "standard|high", "High traces paths (standard)",
       [](Job& job, Text text) { look(job).set_quality(parse_enum<v1::Look::Quality>(text, "standard|high")); }},
      {"--samples", "N", "At high quality, paths through each pixel (32)",
       [](Job& job, Text text) { look(job).set_samples(parse_whole(text, 1, 1'000'000)); }},
      {"--bounces", "N", "At high quality, reflections after the first surface (32)",
       [](Job& job, Text text) { look(job).set_bounces(parse_whole(text, 0, 256)); }},
      {"--denoise", "on|off", "At high quality (on)",
       [](Job& job, Text text) { look(job).set_denoise(parse_choice(text, "on|off") == 0); }},
  };
}

Edits model_edits() {
  using v1::Object;
  return {
      {"--units", "m|cm|mm|in", "What the model's file is in (what it says, else m)",
       [](Job& job, Text text) { set_on_models(job, &Object::set_units, parse_enum<Object::Units>(text, "m|cm|mm|in")); }},
      {"--up", "y|z", "The model's up axis (what it says, else y)",
       [](Job& job, Text text) { set_on_models(job, &Object::set_up, parse_enum<Object::UpAxis>(text, "y|z")); }},
      {"--world-up", "y|z", "The up axis of every position, and of all that is reported (y)",
       [](Job& job, Text text) { job.set_world_up(parse_enum<Object::UpAxis>(text, "y|z")); }},
      {"--joint", "NAME=POSITION", "Set a robot's joint, in radians or metres; may be repeated", set_joint},
      {"--node", "NAME:FIELD=VALUE...", "Pose a node, such as arm:euler=0,0,45; may be repeated", add_node},
      {"--normalize", "SIZE", "Scale the model until its longest side has this many metres, and centre it",
       [](Job& job, Text text) { set_on_models(job, &Object::set_normalize, parse_positive(text)); }},
      {"--rest", "", "Stand it on y = 0", [](Job& job, Text) { set_on_models(job, &Object::set_rest, true); }},
      {"--material", "[NAME:]FIELD=VALUE...",
       "Change its materials, or those of one name, such as Fabric:base_color_texture=red.jpg; may be repeated",
       add_material},
      {"--scene", "NAME|INDEX", "Which of the model's scenes (its own choice)",
       [](Job& job, Text text) { set_on_models(job, &Object::set_scene<Text>, named(text)); }},
      {"--variant", "NAME", "A material variant",
       [](Job& job, Text text) { set_on_models(job, &Object::set_variant<Text>, named(text)); }, kVariant},
      {"--animation", "NAME|INDEX", "The one that --time and --frame-rate play (the first)",
       [](Job& job, Text text) { set_on_models(job, &Object::set_animation<Text>, named(text)); }},
      {"--placeholder-textures", "", "Warn of a missing texture and use a stand-in",
       [](Job& job, Text) { job.set_placeholder_textures(true); }},
  };
}

Edits time_edits() {
  return {
      {"--time", "S", "Seconds into the animation (the rest pose)",
       [](Job& job, Text text) { job.set_time(parse_number(text)); }},
      {"--turntable", "N", "N frames in which the model makes one turn",
       [](Job& job, Text text) { job.set_turntable(parse_whole(text, 1)); }},
      {"--frame-rate,--fps", "N", "Play the animation at N frames a second",
       [](Job& job, Text text) { job.set_frame_rate(parse_positive(text)); }},
      {"--duration", "S", "With --frame-rate: how long (to the animation's end)",
       [](Job& job, Text text) { job.set_duration(parse_positive(text)); }},
      {"--loop", "", "Start the animation again at its end", [](Job& job, Text) { job.set_loop(true); }},
  };
}

Edits output_edits() {
  return {
      {"--outputs", "KIND[:FORMAT],...", "Any of " + kind_choices() + " (color)", set_outputs},
      {"--ids", "object|node", "What the id output tells apart (object)",
       [](Job& job, Text text) { job.set_id_mode(parse_enum<Job::IdMode>(text, "object|node")); }},
      {"--translucency", "threshold|solid|ignored", "Whether glass is in depth, normals and ids (threshold)",
       [](Job& job, Text text) { job.set_translucency(parse_enum<Job::Translucency>(text, "threshold|solid|ignored")); }},
      {"--all-variants", "", "Render each of a model's variants, named by {variant} in -o",
       [](Job& job, Text) { job.set_all_variants(true); }, kVariant},
      {"--dataset", "coco|bop", "Write that layout, with its annotations, into the folder that -o names",
       [](Job& job, Text text) { job.set_dataset(parse_enum<Job::Dataset>(text, "coco|bop")); }},
      {"--frames", "RANGES", "Only these frames, such as 0-9,20,30-", set_frames},
  };
}
// clang-format on

}  // namespace

std::vector<Option> JobOptions::bind(const Edits& edits) {
  std::vector<Option> options;
  for (const Edit& edit : edits) {
    const auto take = [this, edit](Text text) {
      Job trial;
      edit.apply(trial, text);
      for (const auto& [other, ignored] : given_) {
        if (*edit.decides == '\0' || std::string_view(edit.decides) != other.decides || other.apply == edit.apply)
          continue;
        throw UsageError(fmt::format("{} already decides {}; give only one of them", other.names, edit.decides));
      }
      given_.emplace_back(edit, text);
    };
    options.push_back({edit.names, edit.value, edit.help, take});
  }
  return options;
}

std::vector<Option> JobOptions::model_options() {
  std::vector<Option> options = bind(model_edits());
  options.push_back(allow_read_option());
  return options;
}

std::vector<OptionGroup> JobOptions::picture_options() {
  return {{"Camera", bind(camera_edits())},
          {"Light and look", bind(look_edits())},
          {"Model", model_options()},
          {"Time", bind(time_edits())}};
}

std::vector<Option> JobOptions::output_options() { return bind(output_edits()); }

Option JobOptions::allow_read_option() {
  return {"--allow-read", "DIR", "Let models name files in this folder too; may be repeated", [this](Text text) {
            if (!std::filesystem::is_directory(path_from_utf8(text))) refuse_value(text, "a folder that exists");
            readable_folders_.push_back(path_from_utf8(text));
          }};
}

v1::RenderJob JobOptions::job_for(const std::filesystem::path& input) const { return changed(client::load_job(input)); }

v1::RenderJob JobOptions::changed(Job job) const {
  for (const auto& [edit, text] : given_) edit.apply(job, text);
  for (const auto& [edit, text] : given_) {
    if (std::string_view(edit.names) == "--fov" && job.camera().fov() >= 180 && !job.camera().distortion().fisheye())
      refuse_value(text, "a --fov below 180, or else --fisheye");
  }
  return job;
}

std::vector<std::string> camera_arguments(const v1::Camera& camera) {
  std::vector<std::string> words;
  const auto add = [&](std::string_view name, const auto& numbers) {
    if (numbers.begin() != numbers.end()) words.push_back(fmt::format("--{}={}", name, fmt::join(numbers, ",")));
  };
  const auto add_if = [&](bool set, std::string_view name, double number) {
    if (set) add(name, std::vector{number});
  };
  if (camera.has_width() || camera.has_height()) {
    words.push_back(fmt::format("--size={}x{}", camera.has_width() ? camera.width() : 1024,
                                camera.has_height() ? camera.height() : 1024));
  }
  if (camera.has_orbit()) {
    const v1::Orbit& orbit = camera.orbit();
    std::vector values{orbit.has_theta() ? orbit.theta() : 30, orbit.has_phi() ? orbit.phi() : 70};
    if (orbit.has_distance()) values.push_back(orbit.distance());
    add("orbit", values);
  }
  add("eye", camera.eye());
  add("pose", camera.world_from_camera());
  if (!camera.from_model().empty()) words.push_back("--camera=" + camera.from_model());
  if (camera.axes() != v1::Camera::AXES_UNSPECIFIED)
    words.push_back("--axes=" + lower_case(v1::Camera::Axes_Name(camera.axes())));
  add("target", camera.target());
  add("camera-up", camera.up());
  add_if(camera.has_fov(), "fov", camera.fov());
  add_if(camera.has_ortho_height(), "ortho", camera.ortho_height());
  if (camera.has_intrinsics()) {
    const v1::Intrinsics& lens = camera.intrinsics();
    add("intrinsics", std::vector{lens.fx(), lens.fy(), lens.cx(), lens.cy()});
  }
  add_if(camera.has_clip_near(), "near", camera.clip_near());
  add_if(camera.has_clip_far(), "far", camera.clip_far());
  add_if(camera.has_margin(), "margin", camera.margin());
  return words;
}

}  // namespace offstage::cli
