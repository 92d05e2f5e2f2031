// One mesh of a format that has a scene, from faces whose corners each have their own values.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "renderer/import/context.h"

namespace offstage::import {

// A value that every corner of a primitive leaves as it is here is not stored.
struct Corner {
  uint32_t point = 0;
  glm::vec3 normal{0};
  std::array<glm::vec2, 2> uvs{};  // v runs down.
  glm::vec4 color{1};              // Linear.
};

class MeshBuilder {
 public:
  explicit MeshBuilder(Context& context) : context_(context) {}

  // Returns its number. Faces that use one that is not finite are left out.
  uint32_t add_point(const glm::dvec3& position);
  std::span<const glm::dvec3> points() const { return points_; }

  // One corner is a point, two are a line, and more are a polygon. Throws for a point that is not there.
  void add_face(uint32_t material, std::span<const Corner> corners);

  void add_influence(uint32_t point, scene::Influence influence);
  // Points that have no influence get this joint.
  void bind_rest_to(uint32_t joint) { resting_joint_ = joint; }
  // Returns offsets to fill in, one for each point. Normals may be given too.
  scene::Shape& add_target();
  // Corners that have no normal get that of the faces around their point. Otherwise they are flat.
  void smooth() { smooth_ = true; }

  // The model has its materials. Nothing if there is no face.
  std::optional<uint32_t> finish(scene::Model& model) &&;

 private:
  scene::Primitive gather(std::vector<Corner> corners) const;
  void add_smooth_normals();

  Context& context_;
  std::vector<glm::dvec3> points_;
  std::map<std::pair<uint32_t, scene::Topology>, std::vector<Corner>> parts_;  // By material.
  std::vector<std::vector<scene::Influence>> influences_;
  uint32_t resting_joint_ = 0;
  std::vector<scene::Shape> targets_;
  bool smooth_ = false;
  std::vector<uint32_t> polygon_;
  std::vector<uint32_t> triangles_;
};

}  // namespace offstage::import
