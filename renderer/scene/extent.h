// How far posed geometry reaches, from its vertices. Boxes only rule out the pieces that cannot matter.
#pragma once

#include <span>

#include "renderer/scene/posed_scene.h"

namespace offstage::scene {

// After morphing and skinning, in the mesh's own axes. Of splats, their outline.
std::span<const glm::vec3> positions(const PosedScene& scene, const Piece& piece);

// The smallest axis-aligned box around a transformed one.
Bounds transformed(const Bounds& bounds, const glm::dmat4& transform);

// The next two need a scene with at least one piece.

// The greatest dot(direction, vertex). It reads no vertices of a piece that lies square to the direction.
double reach(const PosedScene& scene, const glm::dvec3& direction);

// The vertex that lies furthest along `direction`. With a pivot, the scene may turn about the vertical through it, and
// the vertex is given at the turn that takes it furthest.
glm::dvec3 furthest(const PosedScene& scene, const glm::dvec3& direction, const glm::dvec3* pivot = nullptr);

Bounds tight_bounds(const PosedScene& scene);

// The rotation and translation of a transform, without its scale, shear or mirroring. It keeps the Z axis's direction.
glm::dmat4 rigid(const glm::dmat4& transform);

bool is_finite(const glm::dvec3& vector);
bool is_finite(const glm::dmat4& matrix);

}  // namespace offstage::scene
