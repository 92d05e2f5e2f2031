// How the colours, coordinates and materials of OBJ, STL and PLY become glTF's.
#pragma once

#include "renderer/scene/model.h"

namespace offstage::import {

// 0 for a NaN, or for what a float cannot hold.
float float_or_zero(double value);

glm::vec4 vertex_color(const glm::dvec3& srgb);
glm::vec2 vertex_uv(double u, double v);  // In these formats v runs up the texture.

// For a format that has no material, or where the file gives none.
scene::Material plain_material();

// Merges vertices, and makes the primitives what the renderer relies on. The materials must be there by now.
void finish_geometry(scene::Model& model);

}  // namespace offstage::import
