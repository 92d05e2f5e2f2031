// What every format's primitives need before the renderer can rely on them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "renderer/scene/model.h"

namespace offstage::import {

// Unit length, or zero. Doubles, because the squares of a tiny or a huge model's edges are beyond a float.
glm::dvec3 direction(const glm::dvec3& vector);

// Gives the primitive the listed vertices, in that order, in every attribute. Its indices are left to the caller.
void select_vertices(scene::Primitive& primitive, std::span<const uint32_t> vertices);

// Returns the vertices that the indices use, in rising order, and renumbers the indices to match. Primitives often
// share one large set of vertices, of which each should cost, and be bounded by, only its own part.
std::vector<uint32_t> compact(std::vector<uint32_t>& indices);

// Triangles with no skin or morph targets come to share the vertices that are equal in every attribute.
void merge_equal_vertices(scene::Primitive& primitive);

// Sets the bounds, and makes normals and tangents unit length. A normal with no direction takes that of the triangles
// around it. Tangents are dropped if any has no direction, or if there are no normals.
void finish_shape(scene::Primitive& primitive);

void measure_uv_density(scene::Primitive& primitive);

// Adds the tangents that MikkTSpace gives for a texture's coordinates. Vertices on a mirror seam are split.
void generate_tangents(scene::Primitive& primitive, const scene::TextureRef& texture);

}  // namespace offstage::import
