#include "renderer/rays/mesh_tree.h"

#include <algorithm>
#include <glm/packing.hpp>
#include <optional>
#include <utility>

namespace offstage::rays {
namespace {

// Each corner's w has its vertex above seven bits. Those hold the kind in the first, and the primitive in the others.
Item leaf_of(const Quad& quad) {
  const glm::uvec4 low(static_cast<uint32_t>(Kind::kQuad), quad.primitive, quad.primitive >> 7U, quad.primitive >> 14U);
  Item leaf{};
  for (int i = 0; i < 4; ++i) leaf[i] = row_of(quad.corners[i], (quad.vertices[i] << 7U) | (low[i] & 127U));
  return leaf;
}

Quad placed(const glm::uvec4& vertices, uint32_t primitive, std::span<const glm::vec3> positions) {
  return {{positions[vertices.x], positions[vertices.y], positions[vertices.z], positions[vertices.w]},
          vertices,
          primitive};
}

Box box_of(const glm::uvec4& vertices, std::span<const glm::vec3> positions) {
  Box box;
  for (int i = 0; i < 4; ++i) box.add({positions[vertices[i]], positions[vertices[i]]});
  return box;
}

glm::uvec4 alone(const glm::uvec3& triangle) { return {triangle, triangle.y}; }

std::optional<glm::uvec4> joined(const glm::uvec3& a, const glm::uvec3& b) {
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      if (a[(i + 1) % 3] == b[(j + 2) % 3] && a[(i + 2) % 3] == b[(j + 1) % 3]) {
        return glm::uvec4(a[i], a[(i + 1) % 3], a[(i + 2) % 3], b[j]);
      }
    }
  }
  return std::nullopt;
}

// A triangle joins one of the next few, unless their box would be larger than their own two.
template <typename Take>
void pair_triangles(const scene::Primitive& primitive, const Take& take) {
  constexpr std::size_t kReach = 8;
  const std::span<const glm::vec3> positions = primitive.shape.positions;
  const auto triangle = [&](std::size_t i) {
    return glm::uvec3(primitive.indices[3 * i], primitive.indices[(3 * i) + 1], primitive.indices[(3 * i) + 2]);
  };
  const auto area = [&](const glm::uvec4& vertices) { return box_of(vertices, positions).area(); };
  std::vector<bool> taken(primitive.indices.size() / 3);
  for (std::size_t i = 0; i < taken.size(); ++i) {
    if (taken[i]) continue;
    glm::uvec4 vertices = alone(triangle(i));
    for (std::size_t j = i + 1; j < std::min(i + kReach, taken.size()); ++j) {
      const std::optional<glm::uvec4> both = taken[j] ? std::nullopt : joined(triangle(i), triangle(j));
      if (!both || area(*both) > area(vertices) + area(alone(triangle(j)))) continue;
      vertices = *both;
      taken[j] = true;
      break;
    }
    take(vertices);
  }
}

// The faces of a closed surface, as vectors, sum to nothing. Those of a hemisphere sum to half its area.
bool encloses(const scene::Primitive& primitive) {
  glm::dvec3 sum(0);
  double area = 0;
  for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
    const auto corner = [&](std::size_t k) { return glm::dvec3(primitive.shape.positions[primitive.indices[i + k]]); };
    const glm::dvec3 face = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
    sum += face;
    area += glm::length(face);
  }
  return glm::length(sum) < 0.3 * area;
}

uint32_t folded(const glm::vec3& direction) {
  const glm::vec3 size = glm::abs(direction);
  const glm::vec2 flat = glm::vec2(direction) / std::max(size.x + size.y + size.z, 1e-30F);
  if (direction.z >= 0) return glm::packSnorm2x16(flat);
  return glm::packSnorm2x16({std::copysign(1 - std::abs(flat.y), flat.x), std::copysign(1 - std::abs(flat.x), flat.y)});
}

uint32_t sets_of(const scene::Primitive& primitive) {
  uint32_t sets = scene::kUvSets;
  while (sets > 0 && primitive.uvs[sets - 1].empty()) --sets;
  return sets;
}

VertexLayout layout_of(const scene::Primitive& primitive) {
  VertexLayout layout{.stride = 1 + (sets_of(primitive) / 2), .normals = !primitive.shape.normals.empty()};
  if (!primitive.colors.empty()) layout.color_row = layout.stride++;
  if (!has_attributes(primitive)) layout.stride = 0;
  return layout;
}

void append_vertices(MeshTree& mesh, const scene::Primitive& primitive, const scene::Deformed& deformed) {
  VertexLayout& layout = mesh.layouts.emplace_back(layout_of(primitive));
  layout.first_row = static_cast<uint32_t>(mesh.vertices.size());
  mesh.vertices.resize(layout.first_row + std::max<std::size_t>(layout.stride * primitive.shape.positions.size(), 1),
                       Row(0));
  const auto write = [&](const auto& moved, const auto& at_rest, uint32_t row, const auto& put) {
    std::size_t at = layout.first_row + row;
    for (const auto& value : moved.empty() ? at_rest : moved)
      put(mesh.vertices[std::exchange(at, at + layout.stride)], value);
  };
  write(deformed.shape.normals, primitive.shape.normals, 0, [](Row& row, const glm::vec3& n) { row.x = folded(n); });
  write(deformed.shape.tangents, primitive.shape.tangents, 0,
        [](Row& row, const glm::vec4& t) { row.y = (folded(t) & ~1U) | (t.w < 0 ? 1U : 0U); });
  write(deformed.colors, primitive.colors, layout.color_row,
        [](Row& row, const glm::vec4& color) { row = row_of(color); });
  for (uint32_t set = 0; set < scene::kUvSets; ++set) {
    write(deformed.uvs[set], primitive.uvs[set], (set + 1) / 2, [&](Row& row, const glm::vec2& uv) {
      const auto bits = std::bit_cast<glm::uvec2>(uv);
      row = set % 2 == 0 ? Row(row.x, row.y, bits) : Row(bits, row.z, row.w);
    });
  }
}

void pad(MeshTree& mesh) { mesh.vertices.resize((mesh.vertices.size() + 3) / 4 * 4, Row(0)); }

}  // namespace

Quad quad_of(const Item& leaf) {
  Quad quad{.primitive = (leaf[1].w & 127U) | ((leaf[2].w & 127U) << 7U) | ((leaf[3].w & 127U) << 14U)};
  for (int i = 0; i < 4; ++i) {
    quad.corners[i] = std::bit_cast<glm::vec3>(glm::uvec3(leaf[i]));
    quad.vertices[i] = leaf[i].w >> 7U;
  }
  return quad;
}

bool has_attributes(const scene::Primitive& primitive) {
  return !primitive.shape.normals.empty() || !primitive.shape.tangents.empty() || !primitive.colors.empty() ||
         sets_of(primitive) > 0;
}

uint64_t most_bytes_for(const scene::Primitive& primitive) {
  return (primitive.indices.size() / 2 * sizeof(Item)) +
         (layout_of(primitive).stride * primitive.shape.positions.size() * sizeof(Row));
}

MeshTree build_mesh_tree(std::span<const scene::Primitive* const> primitives) {
  MeshTree mesh;
  std::vector<std::pair<glm::uvec4, uint32_t>> quads;
  std::vector<Box> boxes;
  for (uint32_t i = 0; i < primitives.size(); ++i) {
    const scene::Primitive& primitive = *primitives[i];
    pair_triangles(primitive, [&](const glm::uvec4& vertices) {
      quads.emplace_back(vertices, i);
      boxes.push_back(box_of(vertices, primitive.shape.positions));
    });
    append_vertices(mesh, primitive, {});
    mesh.encloses.push_back(encloses(primitive));
  }
  pad(mesh);
  const auto leaf = [&](uint32_t index) {
    const auto& [vertices, primitive] = quads[index];
    return leaf_of(placed(vertices, primitive, primitives[primitive]->shape.positions));
  };
  mesh.tree = build_tree(boxes, leaf, kMeshDepth);
  return mesh;
}

MeshTree refit_mesh_tree(const MeshTree& at_rest, const scene::Primitive& primitive, const scene::Deformed& deformed) {
  MeshTree mesh{.tree = at_rest.tree, .encloses = at_rest.encloses};
  append_vertices(mesh, primitive, deformed);
  pad(mesh);
  if (deformed.shape.positions.empty()) return mesh;
  refit(mesh.tree, [&](Item& leaf) {
    const glm::uvec4 vertices = quad_of(leaf).vertices;
    leaf = leaf_of(placed(vertices, 0, deformed.shape.positions));
    return box_of(vertices, deformed.shape.positions);
  });
  return mesh;
}

}  // namespace offstage::rays
