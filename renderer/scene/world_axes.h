// The renderer's world has +Y up. A job's may have +Z, and is converted on its way in and out.
#pragma once

#include <glm/matrix.hpp>

#include "renderer/scene/math.h"

namespace offstage::scene {

struct WorldAxes {
  bool z_up = false;

  glm::dmat3 inward() const { return z_up ? kYUpFromZUp : glm::dmat3(1); }

  glm::dvec3 in(const glm::dvec3& v) const { return z_up ? glm::dvec3(v.x, v.z, 0 - v.y) : v; }
  glm::dvec3 out(const glm::dvec3& v) const { return z_up ? glm::dvec3(v.x, 0 - v.z, v.y) : v; }
  glm::dvec3 size(const glm::dvec3& v) const { return z_up ? glm::dvec3(v.x, v.z, v.y) : v; }  // Either way.

  // Of a transform into the world from axes that stay as they are, such as a camera's.
  glm::dmat4 in(const glm::dmat4& m) const { return z_up ? glm::dmat4(kYUpFromZUp) * m : m; }
  glm::dmat4 out(const glm::dmat4& m) const { return z_up ? glm::dmat4(glm::transpose(kYUpFromZUp)) * m : m; }

  // Of one from an object's own space, which has the world's axes.
  glm::dmat4 in_both(const glm::dmat4& m) const { return z_up ? in(m)*out(glm::dmat4(1)) : m; }

  Bounds out(const Bounds& bounds) const {
    if (bounds.empty()) return bounds;
    return {glm::min(out(bounds.min), out(bounds.max)), glm::max(out(bounds.min), out(bounds.max))};
  }
};

}  // namespace offstage::scene
