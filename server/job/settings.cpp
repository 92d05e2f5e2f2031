#include "server/job/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <glm/trigonometric.hpp>

#include "proto/merge.h"
#include "renderer/encode/encode.h"
#include "server/job/camera.h"

namespace offstage::server {
namespace {

// Far beyond any real light, and low enough that shading stays finite.
constexpr Interval kBrightness{.min = 0, .max = 1e12};

void apply_camera(Settings& settings, const v1::Camera& change, const Field& at) {
  merge(settings.given_camera, change);
  const v1::Camera& camera = settings.given_camera;
  settings.camera = read_camera(camera, settings.world, at);
  settings.model_camera = camera.from_model();
  settings.axes = camera.axes() == v1::Camera::GLTF ? v1::Camera::GLTF : v1::Camera::OPENCV;
  settings.fit_job = camera.fit() == v1::Camera::JOB;
}

void apply_environment(Settings& settings, const v1::Environment& environment, const Field& at) {
  frame::Lighting& out = settings.lighting;
  (at / "image").text(environment.image());
  if (!environment.image().empty()) settings.environment = environment.image();
  if (environment.has_rotation()) out.rotation = glm::radians((at / "rotation").number(environment.rotation()));
  if (environment.has_intensity()) out.intensity = (at / "intensity").number(environment.intensity(), kBrightness);
  if (environment.has_skybox()) out.skybox = environment.skybox();
  if (environment.has_ground_shadow()) {
    out.ground_shadow = (at / "ground_shadow").number(environment.ground_shadow(), kUnit);
  }
  if (environment.has_ground_height()) out.ground_height = (at / "ground_height").number(environment.ground_height());
}

std::optional<glm::vec3> read_background(const std::string& text, const Field& at) {
  if (text == "transparent") return std::nullopt;
  uint32_t rgb = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 7 || text[0] != '#' || std::from_chars(text.data() + 1, end, rgb, 16).ptr != end) {
    at.fail(fmt::format(R"(is {:?}, but must be "transparent" or a colour such as "#FFFFFF")", text));
  }
  return glm::vec3(rgb >> 16, (rgb >> 8) & 255, rgb & 255) / 255.0F;
}

void apply_look(frame::Look& out, const v1::Look& look, const Field& at) {
  if (look.has_msaa()) {
    if (!std::has_single_bit(look.msaa()) || look.msaa() > 16) {
      (at / "msaa").fail(fmt::format("is {}, but must be 1, 2, 4, 8 or 16 samples", look.msaa()));
    }
    out.samples = look.msaa();
  }
  (at / "quality").choice(look.quality(), v1::Look::Quality_MAX);
  if (look.quality() != v1::Look::QUALITY_UNSPECIFIED) {
    out.quality = look.quality() == v1::Look::HIGH ? frame::Quality::kHigh : frame::Quality::kStandard;
  }
  if (look.has_ambient_occlusion()) out.ambient_occlusion = look.ambient_occlusion();
  if (look.has_bloom()) out.bloom = (at / "bloom").number(look.bloom(), {.min = 0, .max = 100});
  if (look.has_exposure()) out.exposure = (at / "exposure").number(look.exposure(), {.min = -64, .max = 64});
  (at / "tonemap").choice(look.tonemap(), v1::Look::Tonemap_MAX);
  if (look.tonemap() == v1::Look::NEUTRAL) out.tone_map = frame::ToneMap::kNeutral;
  if (look.tonemap() == v1::Look::ACES) out.tone_map = frame::ToneMap::kAces;
  if (look.tonemap() == v1::Look::AGX) out.tone_map = frame::ToneMap::kAgx;
  if (look.tonemap() == v1::Look::NONE) out.tone_map = frame::ToneMap::kNone;
  if (!look.background().empty()) out.background = read_background(look.background(), at / "background");
  const auto whole = [&](const char* name, uint32_t value, const Interval& interval) {
    return static_cast<uint32_t>((at / name).number(static_cast<double>(value), interval));
  };
  if (look.has_samples()) out.paths = whole("samples", look.samples(), {.min = 1, .max = frame::kMaxPaths});
  if (look.has_bounces()) out.bounces = whole("bounces", look.bounces(), {.min = 0, .max = frame::kMaxBounces});
  constexpr Interval kWidths{.min = 1, .max = 256};
  if (look.has_point_size())
    out.point_size = look.point_size() == 0 ? 0 : (at / "point_size").number(look.point_size(), kWidths);
  if (look.has_line_width()) out.line_width = (at / "line_width").number(look.line_width(), kWidths);
  if (look.has_denoise()) out.denoise = look.denoise();
}

void read_cone(scene::Light& out, const v1::Light& light, const Field& at) {
  if (out.kind != scene::LightKind::kSpot && (light.has_inner_cone() || light.has_outer_cone())) {
    at.fail("has a cone, but its type is not SPOT");
  }
  const float outer = light.has_outer_cone() ? light.outer_cone() : 45;
  out.outer_cone = glm::radians((at / "outer_cone").number(outer, {.min = 0, .max = 90, .open_min = true}));
  out.inner_cone = glm::radians((at / "inner_cone").number(light.inner_cone(), {.min = 0, .max = outer}));
}

scene::Light read_light(const v1::Light& light, scene::WorldAxes world, const Field& at) {
  scene::Light out{.direction = {0, -1, 0}};
  (at / "type").choice(light.type(), v1::Light::Type_MAX);
  if (light.type() == v1::Light::POINT) out.kind = scene::LightKind::kPoint;
  if (light.type() == v1::Light::SPOT) out.kind = scene::LightKind::kSpot;
  const bool directional = out.kind == scene::LightKind::kDirectional;

  if (!light.color().empty())
    out.color = (at / "color").numbers(light.color(), {3}, "red, green and blue", kBrightness);
  if (light.has_intensity()) out.intensity = (at / "intensity").number(light.intensity(), kBrightness);
  if (!light.position().empty()) out.position = world.in((at / "position").vector(light.position()));
  if (!light.direction().empty() && !light.target().empty())
    at.fail("has direction and target, but only one can aim it");
  if (!light.direction().empty()) {
    const Field field = at / "direction";
    out.direction = field.direction(world.in(field.vector(light.direction())));
  } else if (!light.target().empty()) {
    const Field field = at / "target";
    out.direction = field.direction(world.in(field.vector(light.target())) - out.position, "must differ from position");
  } else if (directional && !light.position().empty()) {
    at.fail("has a position, but is directional: add a target for it to shine at, or make its type POINT or SPOT");
  }
  if (light.has_range()) out.range = (at / "range").number(light.range(), kPositive);
  read_cone(out, light, at);
  if (light.has_shadows()) out.shadows = light.shadows();
  out.radius = directional ? glm::radians((at / "radius").number(light.radius(), {.min = 0, .max = 90}))
                           : (at / "radius").number(light.radius(), kNotNegative);
  return out;
}

// The job and its views have these fields in common.
template <typename Message>
void apply(Settings& settings, const Message& message, const Field& at) {
  apply_camera(settings, message.camera(), at / "camera");
  apply_environment(settings, message.environment(), at / "environment");
  apply_look(settings.look, message.look(), at / "look");
  const Field look = at / "look";
  (look / "background_image").text(message.look().background_image());
  if (message.look().has_background_image()) settings.background_image = message.look().background_image();
  if (message.has_time()) settings.time = (at / "time").number(message.time());

  (at / "lights").count(message.lights_size(), frame::kMaxLights, "lights");
  if (!message.lights().empty()) settings.lights.clear();
  for (int i = 0; i < message.lights_size(); ++i) {
    const scene::Light light = read_light(message.lights(i), settings.world, at.item("lights", i));
    if (light.intensity > 0) settings.lights.push_back(light);
  }
}

}  // namespace

Settings read_settings(const v1::RenderJob& job) {
  Settings settings{.world = axes_of(job)};
  apply(settings, job, Field());
  return settings;
}

Settings read_view(Settings base, const v1::View& view, const Field& at) {
  (at / "name").text(view.name());
  apply(base, view, at);
  return base;
}

void check_together(const Settings& settings, std::span<const OutputSpec> outputs, const Field& at) {
  const scene::CameraSettings& camera = settings.camera;
  const bool webp = std::ranges::find(outputs, v1::Output::WEBP, &OutputSpec::format) != outputs.end();
  if (webp && std::max(camera.width, camera.height) > encode::kMaxWebpSide) {
    (at / "camera")
        .fail(fmt::format("is {}x{} pixels, but WEBP's limit is {} a side", camera.width, camera.height,
                          encode::kMaxWebpSide),
              Reason::kLimitExceeded);
  }
  // Framing an empty scene finds what is wrong with the camera whatever it looks at.
  scene::CameraSettings trial = camera;
  if (!trial.target) trial.eye.reset();
  if (!settings.model_camera.empty() && trial.clip_near == 0) trial.clip_near.reset();  // It may be orthographic.
  at.within([&] { scene::frame_camera(trial, {.poses = 0}); });
}

}  // namespace offstage::server
