#include "renderer/import/mesh_files/surfaces.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "renderer/import/panorama.h"

namespace offstage::import {

float float_or_zero(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : 0;
}

glm::vec3 floats_or_zero(const glm::dvec3& vector) {
  return {float_or_zero(vector.x), float_or_zero(vector.y), float_or_zero(vector.z)};
}

glm::vec3 color_or_none(const glm::dvec3& color) {
  return std::isfinite(color.r + color.g + color.b) ? glm::max(floats_or_zero(color), 0.0F) : glm::vec3(-1);
}

void normalise_colors(std::span<glm::vec3> colors, bool whole_numbers) {
  float brightest = whole_numbers ? 255 : 1;
  for (const glm::vec3& color : colors) brightest = std::max({brightest, color.r, color.g, color.b});
  // Filters and rounding leave a little more than the full value.
  const float full = brightest <= 1.5F ? 1 : brightest <= 1.5F * 255 ? 255 : 65535;
  for (glm::vec3& color : colors) color = glm::min(color / full, 1.0F);
}

glm::vec4 vertex_color(const glm::vec3& srgb) {
  return {linear_from_srgb(srgb.r), linear_from_srgb(srgb.g), linear_from_srgb(srgb.b), 1};
}

glm::vec2 vertex_uv(double u, double v) { return {float_or_zero(u), 1 - float_or_zero(v)}; }

scene::Material plain_material() {
  // Both sides, since scans are open surfaces and their winding is not to be trusted.
  return {.double_sided = true, .base_color = {0.5F, 0.5F, 0.5F, 1}, .metallic = 0, .roughness = 0.6F};
}

}  // namespace offstage::import
