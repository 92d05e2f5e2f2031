#include "renderer/draw/view.h"

#include <array>
#include <bit>
#include <cmath>
#include <glm/gtc/color_space.hpp>
#include <glm/matrix.hpp>

namespace offstage::passes {
namespace {

// Reversed depth: 1 at the near plane and 0 at the far one.
glm::dmat4 clip_from_camera(const scene::Camera& camera, glm::dvec2 principal) {
  const glm::dvec2 size(camera.width, camera.height);
  const glm::dvec2 scale = 2.0 * camera.focal / size;
  const glm::dvec2 shift = (2.0 * principal / size - 1.0) * glm::dvec2(1, -1);
  const glm::dvec4 w = camera.orthographic ? glm::dvec4(0, 0, 0, 1) : glm::dvec4(0, 0, -1, 0);
  const double depth_scale = (camera.orthographic ? 1 : camera.clip_near) / (camera.clip_far - camera.clip_near);
  return glm::transpose(glm::dmat4(glm::dvec4(scale.x, 0, 0, 0) + shift.x * w,
                                   glm::dvec4(0, scale.y, 0, 0) + shift.y * w,
                                   glm::dvec4(0, 0, 1, camera.clip_far) * depth_scale, w));
}

glm::uvec2 reduced_size(const scene::Camera& camera, uint32_t step) {
  return (glm::uvec2(camera.width, camera.height) + step - 1U) / step;
}

scene::Camera cropped(scene::Camera camera, const Crop& crop) {
  const glm::uvec2 size = reduced_size(camera, crop.step);
  const gpu::Rect tile = crop.tile.value_or(gpu::Rect{.width = size.x, .height = size.y});
  camera.width = tile.width;
  camera.height = tile.height;
  camera.focal /= crop.step;
  if (crop.step > 1) camera.principal = (camera.principal + 0.5) / static_cast<double>(crop.step) - 0.5;
  camera.principal -= glm::dvec2(tile.x, tile.y);
  return camera;
}

template <typename Point>
Outline project(std::span<const Point> points, const glm::dmat4& clip_from_points, const View& view) {
  const glm::dvec2 size(view.constants.size);
  Outline outline;
  for (const Point& point : points) {
    const glm::dvec4 clip = clip_from_points * glm::dvec4(point, 1);
    if (!(clip.w > 0)) return {.low = glm::dvec2(0), .high = size};  // What passes beside the eye can show anywhere.
    const glm::dvec2 at = glm::dvec2(clip.x, -clip.y) / clip.w;
    outline.add({at, at});
  }
  return {(outline.low + 1.0) * size / 2.0, (outline.high + 1.0) * size / 2.0};
}

}  // namespace

std::pair<glm::vec3, glm::vec3> high_and_low(const glm::dvec3& place) {
  // By its bits, since GCC 12 drops a conversion to float and back when it vectorises one.
  glm::dvec3 high = place;
  for (int i = 0; i < 3; ++i) high[i] = std::bit_cast<double>(std::bit_cast<uint64_t>(place[i]) >> 29 << 29);
  return {high, place - high};
}

uint32_t step_to_fit(const scene::Camera& camera, uint32_t side) {
  uint32_t step = 1;
  while (uint64_t{camera.width} * camera.height > uint64_t{side} * side * step * step) step *= 2;
  return step;
}

gpu::Rect View::area() const {
  const glm::uvec2 start(constants.area_start);
  const glm::uvec2 size(constants.area_end - constants.area_start);
  return {start.x, start.y, size.x, size.y};
}

void View::confine(const gpu::Rect& area) {
  constants.area_start = {area.x, area.y};
  constants.area_end = {area.x + area.width, area.y + area.height};
}

glm::dvec3 world_direction(const scene::Lighting& lighting, const glm::dvec3& direction) {
  const double cosine = std::cos(lighting.rotation);
  const double sine = std::sin(lighting.rotation);
  return {cosine * direction.x + sine * direction.z, direction.y, cosine * direction.z - sine * direction.x};
}

glm::u8vec4 background_pixel(const scene::Look& look) {
  return look.background ? glm::u8vec4(glm::round(*look.background * 255.0F), 255) : glm::u8vec4(0);
}

Outline outline_of(const scene::Bounds& bounds, const View& view, const glm::dvec3& eye) {
  if (bounds.empty()) return {};
  std::array<glm::dvec3, 8> corners{};
  for (int i = 0; i < 8; ++i) corners[i] = bounds.corner(i) - eye;
  return project<glm::dvec3>(corners, view.constants.clip_from_world, view);
}

Outline outline_of(std::span<const glm::vec3> points, glm::dmat4 world_from_mesh, const View& view,
                   const glm::dvec3& eye) {
  world_from_mesh[3] -= glm::dvec4(eye, 0);
  return project(points, glm::dmat4(view.constants.clip_from_world) * world_from_mesh, view);
}

View make_view(const scene::Camera& whole, const scene::Lighting& lighting, const scene::Look& look, const Crop& crop) {
  const scene::Camera camera = cropped(whole, crop);
  const glm::dmat3 axes(camera.world_from_camera);
  const glm::dvec2 principal = camera.principal + 0.5;
  // With no tone map the display clips at 1, and clipping each sample is then all that an edge needs.
  const bool clips = look.tone_map == scene::ToneMap::kNone;
  const auto [eye_high, eye_low] = high_and_low(eye_of(camera));
  return {.crop = crop,
          .constants = {
              .clip_from_world = clip_from_camera(camera, principal) * glm::dmat4(glm::transpose(axes)),
              .right = axes[0],
              .orthographic = camera.orthographic ? 1.0F : 0.0F,
              .up = axes[1],
              .exposure = std::exp2(look.exposure),
              .forward = -axes[2],
              .environment_intensity = lighting.intensity,
              .inverse_focal = 1.0 / camera.focal,
              .principal = principal,
              .size = {camera.width, camera.height},
              .environment_turn = {std::cos(lighting.rotation), std::sin(lighting.rotation)},
              .background = glm::convertSRGBToLinear(glm::vec3(background_pixel(look)) / 255.0F),
              .background_alpha = look.background ? 1.0F : 0.0F,
              .curve_knee = clips ? 1.0F : 0.5F,
              .curve_limit = clips ? 1.0F : 65000.0F,
              .mip_bias = look.quality == scene::Quality::kHigh ? -1.5F : -0.5F,
              .area_end = {camera.width, camera.height},
              .tile_origin = crop.tile ? glm::vec2(crop.tile->x, crop.tile->y) : glm::vec2(0),
              .picture_size = reduced_size(whole, crop.step),
              .eye_high = eye_high,
              .eye_low = eye_low,
              .clip_near = static_cast<float>(camera.clip_near),
              .clip_far = static_cast<float>(camera.clip_far),
              .sky_intensity = lighting.intensity * lighting.environment->sky_scale,
              .point_size = look.point_size / static_cast<float>(crop.step),
              .line_width = look.line_width / static_cast<float>(crop.step),
          }};
}

}  // namespace offstage::passes
