#include "renderer/scene/deform.h"

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>

namespace offstage::scene {
namespace {

// An attribute is copied from the primitive only once some target moves it.
template <typename Value>
void add_offsets(std::vector<Value>& values, const std::vector<Value>& rest, const std::vector<Value>& offsets,
                 float weight) {
  if (offsets.empty() || rest.empty()) return;
  if (values.empty()) values = rest;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += offsets[i] * weight;
}

// A collapsed joint, or targets that cancel, can leave no direction at all.
glm::vec3 unit_or(const glm::dvec3& vector, const glm::vec3& fallback) {
  const double length = glm::length(vector);
  return length > 0 && std::isfinite(length) ? glm::vec3(vector / length) : fallback;
}

void apply_targets(const Primitive& primitive, std::span<const float> weights, Deformed& out) {
  const Shape& rest = primitive.shape;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    const MorphTarget& target = primitive.targets[i];
    add_offsets(out.shape.positions, rest.positions, target.offsets.positions, weights[i]);
    add_offsets(out.shape.normals, rest.normals, target.offsets.normals, weights[i]);
    add_offsets(out.shape.tangents, rest.tangents, target.offsets.tangents, weights[i]);
    for (std::size_t set = 0; set < kUvSets; ++set)
      add_offsets(out.uvs[set], primitive.uvs[set], target.uvs[set], weights[i]);
    add_offsets(out.colors, primitive.colors, target.colors, weights[i]);
  }
  for (std::size_t i = 0; i < out.shape.normals.size(); ++i) {
    out.shape.normals[i] = unit_or(out.shape.normals[i], rest.normals[i]);
  }
  for (std::size_t i = 0; i < out.shape.tangents.size(); ++i) {
    out.shape.tangents[i] = {unit_or(out.shape.tangents[i], rest.tangents[i]), rest.tangents[i].w};
  }
  for (glm::vec4& color : out.colors) color = glm::clamp(color, 0.0F, 1.0F);
}

void apply_skin(const Primitive& primitive, const PosedSkin& skin, Shape& shape) {
  if (shape.positions.empty()) shape.positions = primitive.shape.positions;
  if (shape.normals.empty()) shape.normals = primitive.shape.normals;
  if (shape.tangents.empty()) shape.tangents = primitive.shape.tangents;
  const std::size_t count = primitive.influences_per_vertex;
  for (std::size_t i = 0; i < shape.positions.size(); ++i) {
    glm::dmat4x3 blend(0);
    for (const Influence& influence : std::span(primitive.influences).subspan(i * count, count)) {
      if (influence.weight != 0) blend += skin.skinned_from_mesh[influence.joint] * double{influence.weight};
    }
    shape.positions[i] = blend * glm::dvec4(shape.positions[i], 1);
    if (shape.normals.empty()) continue;

    // The inverse transpose but for its scale, so that it exists for a flattened joint too.
    const glm::dmat3 cofactors(glm::cross(blend[1], blend[2]), glm::cross(blend[2], blend[0]),
                               glm::cross(blend[0], blend[1]));
    const double handedness = glm::dot(blend[0], cofactors[0]) < 0 ? -1 : 1;
    shape.normals[i] = unit_or(cofactors * glm::dvec3(shape.normals[i]) * handedness, shape.normals[i]);
    if (shape.tangents.empty()) continue;
    glm::vec4& tangent = shape.tangents[i];
    tangent = glm::vec4(unit_or(glm::dmat3(blend) * glm::dvec3(tangent), tangent), tangent.w * handedness);
  }
}

}  // namespace

PosedSkin pose_skin(const Skin& skin, std::span<const glm::dmat4> model_from_node, const Primitive& anchor) {
  std::vector<glm::dmat4> model_from_mesh;
  model_from_mesh.reserve(skin.joints.size());
  double volume = 0;  // The largest of any joint: animations hide parts by shrinking them.
  for (std::size_t i = 0; i < skin.joints.size(); ++i) {
    model_from_mesh.push_back(model_from_node[skin.joints[i]] * glm::dmat4(skin.inverse_binds[i]));
    const double determinant = glm::determinant(glm::dmat3(model_from_mesh.back()));
    if (std::abs(determinant) > std::abs(volume)) volume = determinant;
  }

  const std::span influences = std::span(anchor.influences).first(anchor.influences_per_vertex);
  const uint32_t heaviest = std::ranges::max(influences, {}, &Influence::weight).joint;
  const glm::dvec3 origin = model_from_mesh[heaviest] * glm::dvec4(anchor.shape.positions[0], 1);
  const double scale = volume == 0 ? 1 : std::cbrt(volume);  // Negative for a mirrored skeleton.

  PosedSkin posed{.model_from_skinned = glm::dmat4(glm::dmat3(scale))};
  posed.model_from_skinned[3] = glm::dvec4(origin, 1);
  posed.skinned_from_mesh.reserve(model_from_mesh.size());
  for (glm::dmat4& matrix : model_from_mesh) {
    matrix[3] -= glm::dvec4(origin, 0);
    posed.skinned_from_mesh.push_back(glm::dmat4x3(matrix) / scale);
  }
  return posed;
}

std::shared_ptr<const Deformed> deform(const Primitive& primitive, std::span<const float> weights,
                                       const PosedSkin* skin) {
  weights = weights.first(std::min(weights.size(), primitive.targets.size()));
  if (skin == nullptr && std::ranges::all_of(weights, [](float weight) { return weight == 0; })) return nullptr;
  auto deformed = std::make_shared<Deformed>();
  apply_targets(primitive, weights, *deformed);
  if (skin != nullptr) apply_skin(primitive, *skin, deformed->shape);
  return deformed;
}

}  // namespace offstage::scene
