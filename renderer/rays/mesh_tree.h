// The lower level of the hierarchy: the triangles of primitives that move as one, and what their vertices carry.
#pragma once

#include <span>
#include <vector>

#include "renderer/rays/tree.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::rays {

inline constexpr uint32_t kMeshDepth = 16;  // Each level takes a place in a ray's stack.
inline constexpr uint32_t kMostPrimitivesInAMesh = 1 << 21;
inline constexpr uint32_t kMostVertices = 1 << 25;  // Of a primitive.

// Where a primitive's vertices are, as spot.hlsli reads them. A vertex's first row has its normal and its tangent,
// folded to two numbers each, and its first coordinates. Further sets follow, two to a row, and then its colour.
struct VertexLayout {
  uint32_t first_row = 0;
  uint32_t stride = 1;     // 0 if vertices have nothing but a position.
  uint32_t color_row = 0;  // 0 if there is none.
  bool normals = false;
};

struct MeshTree {
  Tree tree;
  std::vector<Row> vertices;  // Padded to whole items.
  std::vector<VertexLayout> layouts;
  std::vector<bool> encloses;  // Whether each primitive is near enough to closed that what goes in comes out.

  uint64_t rows() const { return (4 * tree.items.size()) + vertices.size(); }
  uint64_t bytes() const { return rows() * sizeof(Row); }
};

// A leaf is two triangles with an edge in common: corners 0, 1, 2 and 3, 2, 1. With only one, corner 3 is corner 1.
struct Quad {
  std::array<glm::vec3, 4> corners;
  glm::uvec4 vertices{0};
  uint32_t primitive = 0;  // Among the mesh's.
};

Quad quad_of(const Item& leaf);

bool has_attributes(const scene::Primitive& primitive);  // Beside positions.
uint64_t most_bytes_for(const scene::Primitive& primitive);
MeshTree build_mesh_tree(std::span<const scene::Primitive* const> primitives);

// From the tree of that one primitive at rest.
MeshTree refit_mesh_tree(const MeshTree& at_rest, const scene::Primitive& primitive, const scene::Deformed& deformed);

}  // namespace offstage::rays
