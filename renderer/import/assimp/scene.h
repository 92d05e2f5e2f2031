// A scene as Assimp leaves it, turned into a model.
#pragma once

#include <assimp/scene.h>

#include <string_view>

#include "renderer/import/context.h"

namespace offstage::import::assimp {

// Without the root's transform, in which Assimp puts the file's units and axes. `name` is the file's.
scene::Model convert(Context& context, std::string_view name, const aiScene& file);

inline glm::dmat4 matrix(const aiMatrix4x4& m) {
  return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
}

}  // namespace offstage::import::assimp
