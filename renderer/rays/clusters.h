// Groups a scene's triangles into meshes that move as one. A ray is quickest through few of them, and quickest of all
// through one.
#pragma once

#include <vector>

#include "renderer/draw/draw_list.h"

namespace offstage::rays {

// A piece of triangles.
struct Part {
  const scene::Piece* piece = nullptr;
  const passes::Batch* batch = nullptr;
  const glm::dmat4* model_from_mesh = nullptr;  // Only where it is to be baked into the vertices.
  uint32_t row = 0;                             // In the frame's buffer, once it is laid out.
};

// One mesh in one place: a body, or a model's pieces that have the same transform, or one piece that is deformed.
struct Cluster {
  std::vector<Part> parts;
  glm::dmat4 world_from_mesh{1};
  glm::dvec3 middle{0};  // Baked vertices are relative to this place in the model,
  double reach = 0;      // and this many metres from it at most.
  std::size_t mesh = 0;
};

std::vector<Cluster> clusters_of(const scene::PosedScene& scene, const passes::DrawList& draws);

// The part's primitive, in its cluster's space.
scene::Primitive baked(const Part& part, const Cluster& cluster);

}  // namespace offstage::rays
