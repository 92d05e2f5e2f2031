// Morph targets and skins, applied to vertices.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "renderer/scene/posed_scene.h"

namespace offstage::scene {

// A skin at one instant. Skinned vertices are floats, so they are kept in a space of their own, close to them: that way
// a model far from the origin loses nothing. The space has the skeleton's scale and handedness, as a rigid mesh would.
struct PosedSkin {
  glm::dmat4 model_from_skinned{1};
  std::vector<glm::dmat4x3> skinned_from_mesh;  // One a joint.
};

// `anchor` is any primitive with influences that the skin will move.
PosedSkin pose_skin(const Skin& skin, std::span<const glm::dmat4> model_from_node, const Primitive& anchor);

// Morphs, then skins if `skin` is given. Gives nothing when no vertex would change.
std::shared_ptr<const Deformed> deform(const Primitive& primitive, std::span<const float> weights,
                                       const PosedSkin* skin);

}  // namespace offstage::scene
