// One model at one instant, in its own space. Every object that shows it so is made from the same one.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "renderer/scene/posture.h"

namespace offstage::scene {

// Every index is in range.
struct ModelState {
  uint32_t scene = 0;
  std::optional<uint32_t> variant;
  std::optional<uint32_t> animation;
  double time = 0;
  const Posture* posture = nullptr;

  auto operator<=>(const ModelState&) const = default;
};

struct ModelPart {
  uint32_t primitive = 0;
  uint32_t mesh_node = 0;  // Into ModelPose::mesh_nodes.
  uint32_t copy = 0;       // Among that node's instances.
  const Material* material = nullptr;
  uint32_t material_index = 0;  // Of that, or of what it is an animated copy of.
  std::shared_ptr<const Deformed> deformed;
  glm::dmat4 model_from_mesh{1};
  Bounds mesh_bounds;
};

struct ModelPose {
  std::vector<glm::dmat4> model_from_node;
  std::vector<uint32_t> mesh_nodes;    // Every node with a mesh, shown or not, in order.
  std::vector<uint32_t> camera_nodes;  // Those in the scene, in the order of their cameras.
  std::vector<ModelPart> parts;        // What is shown, depth first.
  std::vector<Light> lights;
  std::vector<std::shared_ptr<const Material>> animated_materials;
};

ModelPose pose_model(const Model& model, const ModelState& state);

// KHR_lights_punctual: a transform moves and turns a light, and changes neither its range nor its intensity.
Light transformed(Light light, const glm::dmat4& transform);

}  // namespace offstage::scene
