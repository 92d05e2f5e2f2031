// OpenUSD's values as ours.
#pragma once

#include <pxr/base/gf/matrix4d.h>
#include <pxr/usd/usd/attribute.h>

#include <glm/gtc/type_ptr.hpp>

#include "renderer/import/json.h"

namespace offstage::import::usd {

// A model at rest is as it stands at its first key.
inline constexpr pxr::UsdTimeCode kAtRest = pxr::UsdTimeCode::EarliestTime();

// Its matrices multiply row vectors, and so lie in memory as GLM's do.
inline glm::dmat4 matrix(const pxr::GfMatrix4d& m) { return glm::make_mat4(m.data()); }
inline glm::vec3 vector(const pxr::GfVec3f& v) { return {v[0], v[1], v[2]}; }

template <typename Value>
Value value_of(const pxr::UsdAttribute& attribute, Value otherwise = {}) {
  if (attribute) attribute.Get(&otherwise, kAtRest);
  return otherwise;
}

inline std::string describe(const pxr::UsdObject& object) { return quote(object.GetPath().GetString()); }

}  // namespace offstage::import::usd
