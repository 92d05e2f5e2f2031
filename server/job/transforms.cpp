#include "server/job/transforms.h"

#include <cmath>
#include <glm/trigonometric.hpp>

#include "renderer/scene/pose.h"

namespace offstage::server {
namespace {

glm::dmat4 turning(int axis, double degrees) {
  glm::dvec4 quaternion(0, 0, 0, std::cos(glm::radians(degrees) / 2));
  quaternion[axis] = std::sin(glm::radians(degrees) / 2);
  return scene::compose(glm::dvec3(0), quaternion, glm::dvec3(1));
}

}  // namespace

glm::dmat4 scaling(const glm::dvec3& scale) { return scene::compose(glm::dvec3(0), {0, 0, 0, 1}, scale); }

glm::dmat4 read_rotation(const v1::Transform& transform, const Field& at) {
  if (!transform.euler().empty()) {
    if (!transform.rotation().empty()) at.fail("has rotation and euler, but only one can turn it");
    const glm::dvec3 degrees = (at / "euler").numbers(transform.euler(), {3}, "degrees about X, Y and Z");
    return turning(2, degrees.z) * turning(1, degrees.y) * turning(0, degrees.x);
  }
  if (transform.rotation().empty()) return glm::dmat4(1);
  const Field field = at / "rotation";
  const glm::dvec4 quaternion =
      field.numbers(transform.rotation(), {4}, "a quaternion x, y, z, w (for angles, use euler)");
  if (!(glm::length(quaternion) > 0)) field.fail("is 0, 0, 0, 0, but must be a quaternion such as 0, 0, 0, 1");
  return scene::compose(glm::dvec3(0), quaternion, glm::dvec3(1));
}

glm::dmat4 read_transform(const v1::Transform& transform, const Field& at) {
  if (!transform.matrix().empty()) {
    if (transform.translation_size() + transform.rotation_size() + transform.euler_size() + transform.scale_size() >
        0) {
      at.fail("has a matrix, so it cannot also have translation, rotation, euler or scale");
    }
    return (at / "matrix").matrix(transform.matrix());
  }
  glm::dmat4 matrix = read_rotation(transform, at);
  if (!transform.scale().empty()) matrix *= scaling((at / "scale").numbers(transform.scale(), {1, 3}, kPerAxis));
  if (!transform.translation().empty()) matrix[3] = {(at / "translation").vector(transform.translation()), 1};
  return matrix;
}

}  // namespace offstage::server
