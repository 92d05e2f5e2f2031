// The solids that URDF and USD describe by their sizes. Each is centred on the origin, and its axis is Z.
#pragma once

#include <cstdint>

#include "renderer/import/building/mesh_builder.h"

namespace offstage::import {

struct Placed {
  MeshBuilder& mesh;
  uint32_t material = 0;
  glm::dmat4 mesh_from_solid{1};
};

void add_box(const Placed& to, const glm::dvec3& size);
// A cylinder or a cone.
void add_frustum(const Placed& to, double bottom_radius, double top_radius, double height);
// With no height between its ends, a sphere.
void add_capsule(const Placed& to, double radius, double height);

}  // namespace offstage::import
