// How the colours, coordinates and materials of OBJ, STL and PLY become glTF's.
#pragma once

#include <span>

#include "renderer/scene/model.h"

namespace offstage::import {

// 0 for a NaN, or for what a float cannot hold.
float float_or_zero(double value);

glm::vec3 floats_or_zero(const glm::dvec3& vector);

// As Polygons::colors holds it: one that is not finite is none.
glm::vec3 color_or_none(const glm::dvec3& color);

// Brings colours to the range from 0 to 1. Files do not say what they are out of, so the brightest decides among 1, 255
// and 65535. Whole numbers are never out of 1.
void normalise_colors(std::span<glm::vec3> colors, bool whole_numbers);

glm::vec4 vertex_color(const glm::vec3& srgb);
glm::vec2 vertex_uv(double u, double v);  // In these formats v runs up the texture.

// For a format that has no material, or where the file gives none.
scene::Material plain_material();

}  // namespace offstage::import
