// What a job does to a model beyond playing its animation.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "renderer/scene/posed_scene.h"

namespace offstage::scene {

// Each part replaces the node's own, or that of `matrix`.
struct NodePose {
  std::optional<glm::dmat4> matrix;
  std::optional<glm::dvec3> translation;
  std::optional<glm::dmat3> rotation;
  std::optional<glm::dvec3> scale;
};

struct Posture {
  std::map<uint32_t, NodePose> nodes;
  std::map<uint32_t, double> joints;
  std::shared_ptr<const Deformed> vertices;  // Of a model that has one primitive.
};

// Changes each node's transform to its parent. Joints that follow others move with no posture too.
void take_posture(const Model& model, const Posture& posture, std::span<glm::dmat4> parent_from_node);

}  // namespace offstage::scene
