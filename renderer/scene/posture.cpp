#include "renderer/scene/posture.h"

#include <glm/gtc/matrix_transform.hpp>

#include "renderer/scene/extent.h"

namespace offstage::scene {
namespace {

glm::dmat4 posed(glm::dmat4 local, const NodePose& pose) {
  local = pose.matrix.value_or(local);
  const glm::dvec3 translation = pose.translation.value_or(glm::dvec3(local[3]));
  if (pose.rotation || pose.scale) {
    const glm::dmat3 turn(rigid(local));
    const glm::dmat3 stretch =
        pose.scale ? glm::dmat3(glm::scale(glm::dmat4(1), *pose.scale)) : glm::transpose(turn) * glm::dmat3(local);
    local = glm::dmat4(pose.rotation.value_or(turn) * stretch);
  }
  local[3] = {translation, 1};
  return local;
}

}  // namespace

void take_posture(const Model& model, const Posture& posture, std::span<glm::dmat4> parent_from_node) {
  for (const auto& [node, pose] : posture.nodes) parent_from_node[node] = posed(parent_from_node[node], pose);
  const auto given = [&](uint32_t joint) { return posture.joints.contains(joint) ? posture.joints.at(joint) : 0; };
  for (uint32_t i = 0; i < model.joints.size(); ++i) {
    const Joint& joint = model.joints[i];
    const bool follows = joint.follows && !posture.joints.contains(i);
    const double position = follows ? (joint.multiplier * given(*joint.follows)) + joint.offset : given(i);
    glm::dmat4& local = parent_from_node[joint.node];
    if (joint.kind == JointKind::kRevolute) local = glm::rotate(local, position, joint.axis);
    if (joint.kind == JointKind::kPrismatic) local = glm::translate(local, position * joint.axis);
  }
}

}  // namespace offstage::scene
