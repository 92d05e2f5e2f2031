// The constants that every pass of a frame shares: the camera, the exposure and the environment.
//
// Shaders work in world axes with the origin at the camera, so a scene far from the world's origin keeps its precision.
#pragma once

#include <cmath>
#include <glm/ext/vector_uint4_sized.hpp>
#include <optional>
#include <span>
#include <utility>

#include "renderer/gpu/device/command_list.h"
#include "renderer/scene/camera.h"
#include "renderer/scene/look.h"

namespace offstage::passes {

// As view.hlsli declares them.
struct ViewConstants {
  glm::mat4 clip_from_world{1};
  glm::vec3 right{0};
  float orthographic = 0;
  glm::vec3 up{0};
  float exposure = 1;
  glm::vec3 forward{0};
  float environment_intensity = 1;
  glm::vec2 inverse_focal{0};
  glm::vec2 principal{0};  // In SV_Position's units, where pixel centres are at halves.
  glm::vec2 size{0};
  glm::vec2 environment_turn{1, 0};  // Cosine and sine.
  glm::vec3 background{0};           // Linear.
  float background_alpha = 0;
  float curve_knee = 0;
  float curve_limit = 0;
  float mip_bias = 0;
  uint32_t light_count = 0;
  glm::vec2 area_start{0};
  glm::vec2 area_end{0};
  glm::vec2 tile_origin{0};
  glm::vec2 picture_size{0};
  glm::vec3 eye_high{0};
  uint32_t first_row = 0;
  glm::vec3 eye_low{0};
  uint32_t first_triangle = 0;
  float clip_near = 0;
  float clip_far = 0;
  float sky_intensity = 1;
  float occlusion_step = 1;
  glm::vec4 ground_area{0};
  float ground_level = 0;
  uint32_t pixel_rays = 1;
  uint32_t most_shadow_rays = 1;
  float baked_reach = 0;
  float point_size = 0;
  float line_width = 1;
};

// A place as the sum of two floats, which keeps 47 bits of it.
std::pair<glm::vec3, glm::vec3> high_and_low(const glm::dvec3& place);

// The share of the picture that a view shows.
struct Crop {
  uint32_t step = 1;              // The picture's pixels across each of the view's.
  std::optional<gpu::Rect> tile;  // In the view's pixels. By default, all.
};

// The least power of 2 that leaves the picture no more pixels than a square of this side.
uint32_t step_to_fit(const scene::Camera& camera, uint32_t side);

struct View {
  Crop crop;
  ViewConstants constants;

  // The part of the picture in which anything can show: at first, all of it.
  gpu::Rect area() const;
  glm::uvec2 size() const { return constants.size; }
  void confine(const gpu::Rect& area);

  gpu::BufferRange upload(gpu::CommandList& list) const { return list.constants(constants); }
};

// Where the picture shows nothing. Shaders get the same whole levels, so that the two agree.
glm::u8vec4 background_pixel(const scene::Look& look);

View make_view(const scene::Camera& whole, const scene::Lighting& lighting, const scene::Look& look,
               const Crop& crop = {});

// The box around a projection, in the view's pixels. At first it is empty.
struct Outline {
  glm::dvec2 low{HUGE_VAL};
  glm::dvec2 high{-HUGE_VAL};

  void add(const Outline& other) { *this = {glm::min(low, other.low), glm::max(high, other.high)}; }
};
Outline outline_of(const scene::Bounds& bounds, const View& view, const glm::dvec3& eye);
Outline outline_of(std::span<const glm::vec3> points, glm::dmat4 world_from_mesh, const View& view,
                   const glm::dvec3& eye);

// Of a direction in the environment's own axes.
glm::dvec3 world_direction(const scene::Lighting& lighting, const glm::dvec3& direction);

inline glm::dvec3 eye_of(const scene::Camera& camera) { return camera.world_from_camera[3]; }

}  // namespace offstage::passes
