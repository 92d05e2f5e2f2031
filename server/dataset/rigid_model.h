// An object as BOP keeps it: one mesh in millimetres, with +Z up and the middle of its box at the origin.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "renderer/scene/pose.h"

namespace offstage::server {

class RigidModel {
 public:
  // With the scale of its transform, and at its own time or else `time`.
  RigidModel(scene::Object object, std::optional<double> time);

  bool operator==(const RigidModel& other) const;

  // In metres. Nothing unless these pieces, of an object with that entry, are this model, only moved and turned.
  std::optional<glm::dmat4> world_from_model(const scene::IdEntry& entry, std::span<const scene::Piece> pieces) const;

  struct Files {
    std::string ply;
    scene::Bounds bounds;
    double diameter = 0;
  };
  Files files() const;

 private:
  scene::Posed posed_;
  glm::dmat4 posed_from_model_{1};
};

}  // namespace offstage::server
