#include "renderer/sensor/remap.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "common/thread_pool.h"
#include "renderer/scene/framing.h"
#include "renderer/scene/world_axes.h"

namespace offstage::sensor {
namespace {

using Tap = LensMap::Tap;

std::size_t nearest_texel(const Tap& tap, uint32_t width) {
  return (static_cast<std::size_t>(std::lround(tap.at.y)) * width) + static_cast<std::size_t>(std::lround(tap.at.x));
}

template <typename Visit>
void for_each_tap(const LensMap& map, const Visit& visit) {
  parallel_for(map.camera.height, [&](std::size_t y) {
    for (std::size_t i = y * map.camera.width; i < (y + 1) * map.camera.width; ++i) {
      if (map.taps[i].face != LensMap::kNoFace) visit(i, map.taps[i]);
    }
  });
}

template <typename Value>
glm::vec4 filtered(const std::vector<Value>& rgba, uint32_t width, const glm::vec2& at) {
  const glm::uvec2 corner(at);
  const glm::vec2 share = at - glm::vec2(corner);
  glm::vec4 sum(0);
  for (const glm::uvec2 step : {glm::uvec2(0, 0), glm::uvec2(1, 0), glm::uvec2(0, 1), glm::uvec2(1, 1)}) {
    const glm::vec2 weights = glm::mix(1.0F - share, share, glm::vec2(step));
    const Value* texel = &rgba[4 * ((std::size_t{corner.y + step.y} * width) + corner.x + step.x)];
    sum += glm::vec4(texel[0], texel[1], texel[2], 1) * (weights.x * weights.y * texel[3]);
  }
  return {sum.a > 0 ? glm::vec3(sum) / sum.a : glm::vec3(0), sum.a};
}

// On a plane, the inverse of depth changes evenly across a picture. A side counts only if its next two texels say so.
double depth_at(const std::vector<float>& depths, uint32_t width, const Tap& tap) {
  const float* middle = &depths[nearest_texel(tap, width)];
  if (*middle == 0) return 0;
  const double inverse = 1.0 / *middle;
  double change = 0;
  for (int axis = 0; axis < 2; ++axis) {
    double slope = 0;
    double least_bend = HUGE_VAL;
    for (const int side : {-1, 1}) {
      const std::ptrdiff_t step = side * (axis == 0 ? 1 : std::ptrdiff_t{width});
      if (middle[step] == 0 || middle[2 * step] == 0) continue;
      const double first = (1.0 / middle[step]) - inverse;
      const double bend = std::abs((1.0 / middle[2 * step]) - (1.0 / middle[step]) - first);
      if (bend > std::min(least_bend, 0.25 * std::abs(first))) continue;
      least_bend = bend;
      slope = side * first;
    }
    change += slope * (tap.at[axis] - std::round(tap.at[axis]));
  }
  return 1 / (inverse + std::clamp(change, -inverse / 2, inverse / 2));
}

template <typename Value>
void remap_plane(const LensMap& map, std::span<const frame::Result> faces, const outputs::Kind& kind,
                 std::vector<Value> outputs::Planes::* values, std::vector<Value>& plane) {
  plane.resize(map.taps.size() * kind.channels);
  for_each_tap(map, [&](std::size_t i, const Tap& tap) {
    const frame::Result& face = faces[tap.face];
    if (!kind.value.empty()) {
      std::copy_n(&(face.*values)[kind.channels * nearest_texel(tap, face.width)], kind.channels,
                  &plane[kind.channels * i]);
      return;
    }
    glm::vec4 color = filtered(face.*values, face.width, tap.at);
    if constexpr (std::is_integral_v<Value>) color = color.a < 0.5F ? glm::vec4(0) : glm::round(color);
    for (int c = 0; c < 4; ++c) plane[(4 * i) + c] = static_cast<Value>(color[c]);
  });
}

}  // namespace

frame::Request request_for(const LensMap::Face& face, frame::Request whole) {
  scene::Camera& camera = whole.camera;
  const auto scale = static_cast<float>(face.focal / camera.focal.y);
  if (whole.look.point_size > 0) whole.look.point_size *= scale;
  whole.look.line_width *= scale;
  camera.world_from_camera =
      scene::flip_camera_axes(scene::flip_camera_axes(camera.world_from_camera) * glm::dmat4(face.camera_from_face));
  camera.width = face.size.x;
  camera.height = face.size.y;
  camera.focal = glm::dvec2(face.focal);
  camera.principal = face.principal;
  camera.fitted = false;
  camera.distortion.reset();
  whole.outputs.depth |= std::exchange(whole.outputs.position, false);
  return whole;
}

outputs::Planes remap(const LensMap& map, const frame::Request& whole, std::span<const frame::Result> faces,
                      std::vector<glm::vec3>& points) {
  outputs::Planes planes{.width = map.camera.width, .height = map.camera.height};
  for (const outputs::Row& row : outputs::kRows) {
    const auto read = [&](auto values) {
      if (!(faces.front().*values).empty()) remap_plane(map, faces, row.kind, values, planes.*values);
    };
    std::visit(read, row.values);
  }
  if (const auto& background = whole.look.background; background && !planes.color.empty()) {
    const glm::u8vec4 blank(glm::round(*background * 255.0F), 255);
    for (std::size_t i = 0; i < map.taps.size(); ++i) {
      if (map.taps[i].face == LensMap::kNoFace) std::copy_n(glm::value_ptr(blank), 4, &planes.color[4 * i]);
    }
  }
  if (planes.depth.empty()) return planes;

  points.assign(map.taps.size(), glm::vec3(0));
  if (whole.outputs.position) planes.position.resize(3 * map.taps.size());
  const glm::dmat4 world_from_camera =
      scene::WorldAxes{whole.outputs.z_up}.out(scene::flip_camera_axes(whole.camera.world_from_camera));
  for_each_tap(map, [&](std::size_t i, const Tap& tap) {
    const double depth = depth_at(faces[tap.face].depth, faces[tap.face].width, tap);
    if (depth == 0) return;
    const glm::dvec3 point = map.point_at(tap, depth);
    points[i] = point;
    planes.depth[i] = points[i].z;
    const glm::vec3 position = world_from_camera * glm::dvec4(point, 1);
    if (whole.outputs.position) std::copy_n(glm::value_ptr(position), 3, &planes.position[3 * i]);
  });
  return planes;
}

void lay_over(std::span<uint8_t> rgba, std::span<const uint8_t> opaque_background) {
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    const int alpha = std::exchange(rgba[i + 3], 255);
    for (std::size_t c = i; c < i + 3; ++c)
      rgba[c] = static_cast<uint8_t>(((rgba[c] * alpha) + (opaque_background[c] * (255 - alpha)) + 127) / 255);
  }
}

}  // namespace offstage::sensor
