// Simple shapes as models.
#pragma once

#include <cstdint>
#include <memory>

#include "renderer/scene/model.h"

namespace offstage::scene {

enum class ShapeKind : uint8_t { kBox, kSphere, kPlane, kCylinder };

// One metre across, centred on the origin, light grey and matt, with normals, tangents and UVs. The plane faces +Y and
// has two sides; the cylinder's axis is Y. Size it with Object::object_from_model. Each call with one kind gives the
// same model, so shapes instance and are uploaded once.
std::shared_ptr<const Model> shape_model(ShapeKind kind);

}  // namespace offstage::scene
