#include "renderer/scene/model_pose.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <unordered_map>
#include <utility>

#include "renderer/scene/animation.h"
#include "renderer/scene/deform.h"
#include "renderer/scene/pose.h"

namespace offstage::scene {
namespace {

struct NodeState {
  glm::dvec3 translation;
  glm::dvec4 rotation;
  glm::dvec3 scale;
  bool visible;
  std::vector<float> weights;
};

// Everything that an animation can change.
struct Animatable {
  std::vector<NodeState> nodes;
  std::vector<Light> lights;
  std::unordered_map<uint32_t, std::shared_ptr<Material>> materials;  // Only those that it does change.
};

template <typename Target>
void write_floats(Target& target, uint32_t offset, const std::vector<double>& values) {
  static_assert(std::is_trivially_copyable_v<Target>);
  const std::vector<float> floats(values.begin(), values.end());
  const std::span bytes = std::as_writable_bytes(std::span(&target, 1)).subspan(offset, floats.size() * sizeof(float));
  std::memcpy(bytes.data(), floats.data(), bytes.size());
}

void apply(const Model& model, const Channel& channel, double time, Animatable& state) {
  const std::vector<double> value = sample(channel, time);
  switch (channel.property) {
    case Animated::kTranslation:
      state.nodes[channel.target].translation = {value[0], value[1], value[2]};
      break;
    case Animated::kRotation:
      state.nodes[channel.target].rotation = {value[0], value[1], value[2], value[3]};
      break;
    case Animated::kScale:
      state.nodes[channel.target].scale = {value[0], value[1], value[2]};
      break;
    case Animated::kWeights:
      std::ranges::transform(value, state.nodes[channel.target].weights.begin() + channel.offset,
                             [](double weight) { return static_cast<float>(weight); });
      break;
    case Animated::kVisibility:
      state.nodes[channel.target].visible = value[0] != 0;
      break;
    case Animated::kMaterial: {
      std::shared_ptr<Material>& material = state.materials[channel.target];
      if (!material) material = std::make_shared<Material>(model.materials[channel.target]);
      write_floats(*material, channel.offset, value);
      break;
    }
    case Animated::kLight:
      write_floats(state.lights[channel.target], channel.offset, value);
      break;
  }
}

Animatable animate(const Model& model, const ModelState& state) {
  Animatable result{.lights = model.lights};
  result.nodes.reserve(model.nodes.size());
  for (const Node& node : model.nodes) {
    result.nodes.push_back({node.translation, node.rotation, node.scale, node.visible, node.weights});
  }
  if (state.animation) {
    for (const Channel& channel : model.animations[*state.animation].channels)
      apply(model, channel, state.time, result);
  }
  return result;
}

// Parents come before their children. It keeps its own stack, since a chain of nodes can be very long.
std::vector<uint32_t> depth_first(const Model& model, std::span<const uint32_t> roots) {
  std::vector<uint32_t> order;
  std::vector<uint32_t> stack(roots.rbegin(), roots.rend());
  while (!stack.empty()) {
    const std::vector<uint32_t>& children = model.nodes[order.emplace_back(stack.back())].children;
    stack.pop_back();
    stack.insert(stack.end(), children.rbegin(), children.rend());
  }
  return order;
}

// Covers the whole forest, since a skin's joints may lie outside the scene. Children of a hidden node become hidden.
std::vector<glm::dmat4> place_nodes(const Model& model, std::vector<NodeState>& nodes, const Posture& posture) {
  std::vector<bool> is_child(nodes.size());
  for (const Node& node : model.nodes) {
    for (const uint32_t child : node.children) is_child[child] = true;
  }
  std::vector<uint32_t> roots;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (!is_child[i]) roots.push_back(i);
  }

  std::vector<glm::dmat4> model_from_node(nodes.size());  // At first, to their parents.
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::optional<glm::dmat4>& matrix = model.nodes[i].matrix;
    model_from_node[i] = matrix ? *matrix : compose(nodes[i].translation, nodes[i].rotation, nodes[i].scale);
  }
  take_posture(model, posture, model_from_node);
  for (const uint32_t index : depth_first(model, roots)) {
    const Node& node = model.nodes[index];
    const NodeState& state = nodes[index];
    for (const uint32_t child : node.children) {
      model_from_node[child] = model_from_node[index] * model_from_node[child];
      nodes[child].visible = nodes[child].visible && state.visible;
    }
  }
  return model_from_node;
}

Bounds mesh_bounds(const Primitive& primitive, const Deformed* deformed) {
  const bool moved = deformed != nullptr && !deformed->shape.positions.empty();
  if (!moved && primitive.splats.outline.empty()) return primitive.bounds;
  Bounds bounds;
  for (const glm::vec3& position : moved ? deformed->shape.positions : primitive.splats.outline)
    bounds.add(glm::dvec3(position));
  return bounds;
}

const Material* material_of(const Model& model, uint32_t index, const Animatable& animated) {
  const auto copy = animated.materials.find(index);
  return copy == animated.materials.end() ? &model.materials[index] : copy->second.get();
}

void add_parts(const Model& model, uint32_t node_index, const Mesh& mesh, const ModelState& state,
               const Animatable& animated, ModelPose& pose) {
  const Node& node = model.nodes[node_index];
  const auto mesh_node = std::ranges::lower_bound(pose.mesh_nodes, node_index) - pose.mesh_nodes.begin();
  std::optional<PosedSkin> skin;
  for (const uint32_t index : mesh.primitives) {
    const Primitive& primitive = model.primitives[index];
    const PosedSkin* skinning = nullptr;
    if (node.skin && primitive.influences_per_vertex > 0) {
      if (!skin) skin = pose_skin(model.skins[*node.skin], pose.model_from_node, primitive);
      skinning = &*skin;
    }
    const bool varies = state.variant && !primitive.variant_materials.empty();
    const uint32_t material = varies ? primitive.variant_materials[*state.variant] : primitive.material;
    ModelPart part{
        .primitive = index,
        .mesh_node = static_cast<uint32_t>(mesh_node),
        .material = material_of(model, material, animated),
        .material_index = material,
        .deformed = deform(primitive, animated.nodes[node_index].weights, skinning),
        // Only its joints place a skinned mesh: its own node's transform is ignored.
        .model_from_mesh = skinning != nullptr ? skinning->model_from_skinned : pose.model_from_node[node_index]};
    if (state.posture != nullptr && state.posture->vertices) part.deformed = state.posture->vertices;
    part.mesh_bounds = mesh_bounds(primitive, part.deformed.get());

    if (node.instances.empty()) pose.parts.push_back(part);
    const glm::dmat4 before = skinning != nullptr ? part.model_from_mesh : glm::dmat4(1);
    const glm::dmat4 after = skinning != nullptr ? glm::dmat4(1) : part.model_from_mesh;
    for (const glm::mat4& instance : node.instances) {
      pose.parts.emplace_back(part).model_from_mesh = after * glm::dmat4(instance) * before;
      ++part.copy;
    }
  }
}

}  // namespace

ModelPose pose_model(const Model& model, const ModelState& state) {
  Animatable animated = animate(model, state);
  const Posture none;
  ModelPose pose{.model_from_node =
                     place_nodes(model, animated.nodes, state.posture != nullptr ? *state.posture : none)};
  for (uint32_t i = 0; i < model.nodes.size(); ++i) {
    if (model.nodes[i].mesh) pose.mesh_nodes.push_back(i);
  }
  for (const uint32_t index : depth_first(model, model.scenes[state.scene].roots)) {
    const Node& node = model.nodes[index];
    if (node.camera) pose.camera_nodes.push_back(index);
    if (!animated.nodes[index].visible) continue;
    if (node.light) pose.lights.push_back(transformed(animated.lights[*node.light], pose.model_from_node[index]));
    if (node.mesh) add_parts(model, index, model.meshes[*node.mesh], state, animated, pose);
  }
  std::ranges::stable_sort(pose.camera_nodes, {}, [&](uint32_t node) { return model.nodes[node].camera; });
  for (auto& [index, material] : animated.materials) pose.animated_materials.push_back(std::move(material));
  return pose;
}

Light transformed(Light light, const glm::dmat4& transform) {
  light.position = transform * glm::dvec4(light.position, 1);
  const glm::dvec3 direction = transform * glm::dvec4(light.direction, 0);
  if (glm::length(direction) > 0) light.direction = glm::normalize(direction);
  return light;
}

}  // namespace offstage::scene
