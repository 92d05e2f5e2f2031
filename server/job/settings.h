// A job's camera, light, look and outputs, checked and turned into the renderer's types.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "offstage/v1/job.pb.h"
#include "renderer/frame/request.h"
#include "renderer/scene/framing.h"
#include "renderer/scene/world_axes.h"
#include "server/job/field.h"
#include "server/job/outputs.h"

namespace offstage::server {

inline constexpr const char* kStudio = "studio";

// All that a view can change but the objects. It starts with the defaults of job version 1.
struct Settings {
  scene::WorldAxes world;
  v1::Camera given_camera;  // The next four are read from it.
  scene::CameraSettings camera;
  std::string model_camera;  // Its name or index, if the camera is a model's.
  v1::Camera::Axes axes = v1::Camera::OPENCV;
  bool fit_job = false;

  std::string environment = kStudio;
  frame::Lighting lighting;  // Without its environment.
  std::vector<scene::Light> lights;
  frame::Look look;  // Without its background image.
  std::string background_image;
  std::optional<double> time;
  std::optional<scene::Anchor> anchor;  // Of a mounted camera, once the job has its models.
};

inline scene::WorldAxes axes_of(const v1::RenderJob& job) { return {job.world_up() == v1::Object::Z}; }

Settings read_settings(const v1::RenderJob& job);
Settings read_view(Settings base, const v1::View& view, const Field& at);

// Throws for values that are each right but do not go together, such as a far plane before the near one.
void check_together(const Settings& settings, std::span<const OutputSpec> outputs, const Field& at);

}  // namespace offstage::server
