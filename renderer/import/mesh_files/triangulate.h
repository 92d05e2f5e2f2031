// Polygons into triangles, by clipping ears (Eberly, "Triangulation by Ear Clipping", 2002).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "renderer/scene/math.h"

namespace offstage::import {

// Of unit length, or zero. `polygon` holds indices into `positions`.
glm::dvec3 polygon_normal(std::span<const glm::dvec3> positions, std::span<const uint32_t> polygon);

// Appends two triangles fewer than the polygon has corners, as indices into `polygon`, wound as it is. It may be
// concave, and may touch itself, as one that is cut open to a hole does.
void triangulate(std::span<const glm::dvec3> positions, std::span<const uint32_t> polygon,
                 std::vector<uint32_t>& triangles);

}  // namespace offstage::import
