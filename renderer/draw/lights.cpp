#include "renderer/draw/lights.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace offstage::passes {
namespace {

constexpr double kWidestSingleMap = 1.05;  // Radians from the axis. A wider spot takes a cube.
constexpr double kMapMargin = 1.02;        // Room for filtering at a map's edge.

glm::dvec3 perpendicular(const glm::dvec3& direction) {
  return glm::normalize(glm::cross(direction, std::abs(direction.y) < 0.9 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, 1)));
}

// The map spends its texels on what the camera sees, but reaches to every caster.
LightConstants fitted_parallel_light(const PassContext& context, const glm::dvec3& direction, uint32_t tile) {
  const scene::Bounds& seen = context.draws.bounds_in_view();
  const glm::dvec3 right = perpendicular(direction);
  const glm::dvec3 half = (seen.max - seen.min) / 2.0;
  const double half_width =
      std::max(glm::dot(glm::abs(right), half), glm::dot(glm::abs(glm::cross(right, direction)), half));
  const double reach = std::max(2 * context.scene.bounds.radius(), 1e-9);
  return parallel_light(context, direction, seen.center(), std::max(half_width, reach * 1e-6) * kMapMargin, reach,
                        tile);
}

LightConstants local_light(const PassContext& context, const scene::Light& light, const glm::dvec3& position,
                           uint32_t tile) {
  const bool spot = light.kind == scene::LightKind::kSpot;
  const bool cube = !spot || light.outer_cone > kWidestSingleMap;
  LightConstants result{
      .position = position - eye_of(context.camera),
      .inverse_range = light.range ? 1 / *light.range : 0,
      .direction = light.direction,
      .local = 1,
      .first_tile = static_cast<float>(tile),
      .right = perpendicular(light.direction),
      .tiles = cube ? 6.0F : 1.0F,
      .map_scale = static_cast<float>(1 / (kMapMargin * (cube ? 1 : std::tan(std::max(light.outer_cone, 1e-3F))))),
      .depth_scale = static_cast<float>(context.scene.bounds.radius() * 1e-4)};
  if (spot) {
    result.cone_scale = 1 / std::max(std::cos(light.inner_cone) - std::cos(light.outer_cone), 1e-3F);
    result.cone_offset = -std::cos(light.outer_cone) * result.cone_scale;
  }
  return result;
}

// Points of a sunflower spiral, on a disc that faces along `axis`.
glm::dvec3 disc_point(uint32_t round, const glm::dvec3& axis) {
  const double angle = round * std::numbers::pi * (3 - std::sqrt(5.0));
  const glm::dvec3 right = perpendicular(axis);
  return std::sqrt((round + 0.5) / kRounds) * (std::cos(angle) * right + std::sin(angle) * glm::cross(right, axis));
}

}  // namespace

LightConstants parallel_light(const PassContext& context, const glm::dvec3& direction, const glm::dvec3& center,
                              double half_width, double half_depth, uint32_t tile) {
  return {.position = center - eye_of(context.camera),
          .direction = direction,
          .first_tile = static_cast<float>(tile),
          .right = perpendicular(direction),
          .tiles = 1,
          .map_scale = static_cast<float>(1 / half_width),
          .depth_scale = static_cast<float>(0.5 / half_depth)};
}

std::vector<LightConstants> scene_lights(const PassContext& context, std::optional<uint32_t> round) {
  std::vector<LightConstants> lights;
  if (context.draws.bounds_in_view().empty()) return lights;
  uint32_t tiles = 0;
  for (const scene::Light& light : context.scene.lights) {
    const auto moved = [&](const glm::dvec3& from, const glm::dvec3& axis) {
      return round ? from + static_cast<double>(light.radius) * disc_point(*round, axis) : from;
    };
    const glm::dvec3 to_scene = context.draws.bounds_in_view().center() - light.position;
    LightConstants result =
        light.kind == scene::LightKind::kDirectional
            ? fitted_parallel_light(context, glm::normalize(moved(light.direction, light.direction)), tiles)
            : local_light(context, light,
                          moved(light.position, to_scene == glm::dvec3(0) ? light.direction : glm::normalize(to_scene)),
                          tiles);
    result.color = light.color * light.intensity;
    if (light.shadows && tiles + static_cast<uint32_t>(result.tiles) <= kShadowTiles) {
      tiles += static_cast<uint32_t>(result.tiles);
    } else {
      result.first_tile = -1;
      result.tiles = 0;
    }
    lights.push_back(result);
  }
  return lights;
}

std::vector<LightConstants> environment_lights(const PassContext& context, uint32_t round) {
  std::vector<LightConstants> lights;
  for (uint32_t i = 0; i < kEnvironmentDirections; ++i) {
    const scene::LightSample& sample = context.lighting.environment->samples.at(round * kEnvironmentDirections + i);
    lights.push_back(fitted_parallel_light(context, -world_direction(context.lighting, sample.direction), i));
    lights.back().color = glm::vec3(sample.weight);
  }
  return lights;
}

}  // namespace offstage::passes
