#include "renderer/scene/shapes.h"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace offstage::scene {
namespace {

// A sphere that fills a 1024-pixel picture strays from a true one by about a quarter of a pixel.
constexpr uint32_t kSegments = 96;

struct Vertex {
  glm::vec3 position;
  glm::vec3 normal;
  glm::vec3 tangent;
};

// Adds a sheet of quads. Seen from its front, u runs right and v runs down, as in a glTF texture.
template <typename Surface>
void add_sheet(Primitive& primitive, uint32_t columns, uint32_t rows, const Surface& surface) {
  std::vector<glm::vec3>& positions = primitive.shape.positions;
  const auto first = static_cast<uint32_t>(positions.size());
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const glm::vec2 uv = glm::vec2(column, row) / glm::vec2(columns, rows);
      const Vertex vertex = surface(uv);
      positions.push_back(vertex.position);
      primitive.shape.normals.push_back(vertex.normal);
      primitive.shape.tangents.emplace_back(vertex.tangent, 1);
      primitive.uvs[0].push_back(uv);
      primitive.bounds.add(glm::dvec3(vertex.position));
    }
  }
  const auto add_triangle = [&](uint32_t a, uint32_t b, uint32_t c) {
    const bool at_pole = positions[a] == positions[b] || positions[b] == positions[c] || positions[c] == positions[a];
    if (!at_pole) primitive.indices.insert(primitive.indices.end(), {a, b, c});
  };
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < columns; ++column) {
      const uint32_t top = first + (row * (columns + 1)) + column;
      const uint32_t bottom = top + columns + 1;
      add_triangle(top, bottom, bottom + 1);
      add_triangle(top, bottom + 1, top + 1);
    }
  }
}

void add_square(Primitive& primitive, const glm::vec3& normal, const glm::vec3& right, float offset) {
  const glm::vec3 up = glm::cross(normal, right);
  add_sheet(primitive, 1, 1, [&](const glm::vec2& uv) {
    return Vertex{normal * offset + right * (uv.x - 0.5F) + up * (0.5F - uv.y), normal, right};
  });
}

// The horizontal unit vector at u, with the seam at the back. It is the same at 0 and 1, so the seam has no crack.
glm::vec3 around(float u) {
  const double angle = 2 * std::numbers::pi * (u - std::floor(u) - 0.5);
  return glm::dvec3(std::sin(angle), 0, std::cos(angle));
}

glm::vec3 eastward(const glm::vec3& outward) { return {outward.z, 0, -outward.x}; }

void add_box(Primitive& primitive) {
  for (const float side : {1.0F, -1.0F}) {
    add_square(primitive, {0, 0, side}, {side, 0, 0}, 0.5F);
    add_square(primitive, {side, 0, 0}, {0, 0, -side}, 0.5F);
    add_square(primitive, {0, side, 0}, {1, 0, 0}, 0.5F);
  }
}

void add_sphere(Primitive& primitive) {
  add_sheet(primitive, kSegments, kSegments / 2, [](const glm::vec2& uv) {
    const glm::vec3 outward = around(uv.x);
    const auto ring = static_cast<float>(std::sin(std::numbers::pi * std::min(uv.y, 1 - uv.y)));
    const glm::vec3 normal = outward * ring + glm::vec3(0, std::cos(std::numbers::pi * uv.y), 0);
    return Vertex{normal / 2.0F, normal, eastward(outward)};
  });
}

void add_cylinder(Primitive& primitive) {
  add_sheet(primitive, kSegments, 1, [](const glm::vec2& uv) {
    const glm::vec3 outward = around(uv.x);
    return Vertex{outward / 2.0F + glm::vec3(0, 0.5F - uv.y, 0), outward, eastward(outward)};
  });
  for (const float side : {1.0F, -1.0F}) {
    add_sheet(primitive, kSegments, 1, [side](const glm::vec2& uv) {
      const glm::vec3 outward = around(uv.x);
      const float radius = (side > 0 ? uv.y : 1 - uv.y) / 2;
      return Vertex{outward * radius + glm::vec3(0, side / 2, 0), {0, side, 0}, eastward(outward)};
    });
  }
}

std::shared_ptr<const Model> build(ShapeKind kind) {
  auto model = std::make_shared<Model>();
  Primitive& primitive = model->primitives.emplace_back();
  std::string name;
  switch (kind) {
    case ShapeKind::kBox:
      name = "box";
      add_box(primitive);
      break;
    case ShapeKind::kSphere:
      name = "sphere";
      add_sphere(primitive);
      break;
    case ShapeKind::kPlane:
      name = "plane";
      add_square(primitive, {0, 1, 0}, {1, 0, 0}, 0);
      break;
    case ShapeKind::kCylinder:
      name = "cylinder";
      add_cylinder(primitive);
      break;
  }
  model->materials.push_back({.double_sided = kind == ShapeKind::kPlane,
                              .base_color = {0.6F, 0.6F, 0.6F, 1},
                              .metallic = 0,
                              .roughness = 0.6F,
                              .thickness = kind == ShapeKind::kPlane ? 0.0F : 1.0F});  // As glass, it is solid.
  model->meshes.push_back({.primitives = {0}});
  model->nodes.push_back({.name = std::move(name), .mesh = 0});
  model->scenes.push_back({.roots = {0}});
  return model;
}

}  // namespace

std::shared_ptr<const Model> shape_model(ShapeKind kind) {
  static const std::array models{build(ShapeKind::kBox), build(ShapeKind::kSphere), build(ShapeKind::kPlane),
                                 build(ShapeKind::kCylinder)};
  return models.at(static_cast<std::size_t>(kind));
}

}  // namespace offstage::scene
