#include "renderer/import/building/backed_faces.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <unordered_map>

namespace offstage::import {
namespace {

constexpr std::size_t kSamples = 32;

// The same from whichever corner it starts, and another for the other winding.
uint64_t key_of(const scene::Primitive& primitive, std::size_t triangle, bool reversed) {
  std::array<uint64_t, 3> corners{};
  for (std::size_t i = 0; i < 3; ++i) {
    const glm::vec3 position = primitive.shape.positions[primitive.indices[(3 * triangle) + i]] + 0.0F;  // No -0.
    corners[reversed ? 2 - i : i] =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(&position), sizeof position});
  }
  const auto [a, b, c] = corners;
  return (a * (b >> 1U)) + (b * (c >> 1U)) + (c * (a >> 1U));
}

std::size_t triangles_of(const scene::Primitive& primitive) {
  return primitive.topology == scene::Topology::kTriangles ? primitive.indices.size() / 3 : 0;
}

std::vector<uint64_t> twins_of_some(const scene::Primitive& primitive) {
  std::vector<uint64_t> keys;
  const std::size_t count = triangles_of(primitive);
  for (std::size_t i = 0; i < count; i += (count / kSamples) + 1) {
    if (key_of(primitive, i, true) != key_of(primitive, i, false)) keys.push_back(key_of(primitive, i, true));
  }
  return keys;
}

}  // namespace

void show_fronts_of_backed_faces(const scene::Mesh& mesh, scene::Model& model) {
  std::unordered_map<uint64_t, bool> found;
  for (const uint32_t index : mesh.primitives) {
    for (const uint64_t key : twins_of_some(model.primitives[index])) found[key] = false;
  }
  for (const uint32_t index : mesh.primitives) {
    for (std::size_t i = 0; i < triangles_of(model.primitives[index]); ++i) {
      if (const auto twin = found.find(key_of(model.primitives[index], i, false)); twin != found.end())
        twin->second = true;
    }
  }
  for (const uint32_t index : mesh.primitives) {
    scene::Primitive& primitive = model.primitives[index];
    const std::vector<uint64_t> keys = twins_of_some(primitive);
    const auto backed = std::ranges::count_if(keys, [&](uint64_t key) { return found.at(key); });
    if (keys.empty() || 10 * backed < 9 * std::ssize(keys)) continue;
    scene::Material material = model.materials[primitive.material];
    material.double_sided = false;
    model.material_names.resize(model.materials.size());
    model.material_names.push_back(model.material_name(primitive.material));
    primitive.material = static_cast<uint32_t>(model.materials.size());
    model.materials.push_back(material);
  }
}

}  // namespace offstage::import
