#include "renderer/import/mesh_files/surfaces.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "common/thread_pool.h"
#include "renderer/import/geometry.h"
#include "renderer/import/panorama.h"

namespace offstage::import {

using scene::Primitive;

float float_or_zero(double value) {
  return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : 0;
}

glm::vec4 vertex_color(const glm::dvec3& srgb) {
  const auto linear = [](double value) { return linear_from_srgb(std::clamp(float_or_zero(value), 0.0F, 1.0F)); };
  return {linear(srgb.r), linear(srgb.g), linear(srgb.b), 1};
}

glm::vec2 vertex_uv(double u, double v) { return {float_or_zero(u), 1 - float_or_zero(v)}; }

scene::Material plain_material() {
  // Both sides, since scans are open surfaces and their winding is not to be trusted.
  return {.double_sided = true, .base_color = {0.5F, 0.5F, 0.5F, 1}, .metallic = 0, .roughness = 0.6F};
}

void finish_geometry(scene::Model& model) {
  // Vertex colours are the colour, and a texture is too: neither tints the other, nor does the material's own.
  std::map<uint32_t, uint32_t> whitened;
  for (Primitive& primitive : model.primitives) {
    scene::Material material = model.materials.at(primitive.material);
    if (material.texture(scene::Slot::kBaseColor).present() && !primitive.uvs[0].empty()) primitive.colors = {};
    if (primitive.colors.empty()) continue;
    const auto [entry, added] = whitened.emplace(primitive.material, static_cast<uint32_t>(model.materials.size()));
    primitive.material = entry->second;
    material.base_color = {1, 1, 1, material.base_color.a};
    material.texture(scene::Slot::kBaseColor) = {};
    if (added) model.materials.push_back(material);
  }

  parallel_for(model.primitives.size(), [&](std::size_t i) {
    Primitive& primitive = model.primitives[i];
    const bool triangles = primitive.topology == scene::Topology::kTriangles;
    auto& normals = primitive.shape.normals;
    if (std::ranges::all_of(normals, [](const glm::vec3& normal) { return normal == glm::vec3(0); })) normals = {};
    if (triangles) merge_equal_vertices(primitive);
    finish_shape(primitive);
    const scene::TextureRef& normal_map = model.materials[primitive.material].texture(scene::Slot::kNormal);
    if (triangles && normal_map.present()) generate_tangents(primitive, normal_map);
  });
}

}  // namespace offstage::import
