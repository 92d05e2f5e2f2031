// What OBJ, STL and PLY all hold, as their readers leave it: faces whose corners point into lists of values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "renderer/import/context.h"
#include "renderer/scene/model.h"

namespace offstage::import {

inline constexpr uint32_t kNoValue = ~0U;

template <typename Value>
struct Attribute {
  std::vector<Value> values;
  bool per_position = false;        // A corner's value has the index of its position.
  std::vector<uint32_t> of_corner;  // Otherwise. Corners beyond its end have none.

  void set(std::size_t corner, uint32_t index) {
    if (of_corner.size() <= corner) of_corner.resize(corner + 1, kNoValue);
    of_corner[corner] = index;
  }
  void add(std::size_t corner, const Value& value) {
    set(corner, static_cast<uint32_t>(values.size()));
    values.push_back(value);
  }
};

// A polygon, a line through its corners, or that many points.
struct Face {
  uint32_t first = 0;  // Into Polygons::corners.
  uint32_t count = 0;
  uint32_t node = 0;
  uint32_t material = 0;
  uint32_t smoothing = 0;  // Polygons of one group that have no normals get smooth ones. 0 is none.
  scene::Topology topology = scene::Topology::kTriangles;
};

struct Polygons {
  std::vector<glm::dvec3> positions;  // Some may not be finite.
  std::vector<uint32_t> corners;      // Into positions.
  Attribute<glm::vec3> normals;
  Attribute<glm::vec2> uvs;
  Attribute<glm::vec3> colors;  // sRGB, from 0 to 1. A negative red is none.
  std::vector<Face> faces;
  uint64_t short_faces = 0;  // Left out of those, for having too few corners.
  std::vector<std::string> node_names{""};

  std::span<const uint32_t> corners_of(const Face& face) const {
    return std::span(corners).subspan(face.first, face.count);
  }

  // Null if the corner has none.
  template <typename Value>
  const Value* find(const Attribute<Value>& attribute, std::size_t corner) const {
    const uint32_t own = corner < attribute.of_corner.size() ? attribute.of_corner[corner] : kNoValue;
    const uint32_t index = attribute.per_position ? corners[corner] : own;
    return index < attribute.values.size() ? &attribute.values[index] : nullptr;
  }

  // Of the corners that were added since the last face.
  void end_face(Face face);
  // Makes points of the positions from `first` up to `end`.
  void add_cloud(Context& context, uint32_t first, uint32_t end, uint32_t node = 0);
};

// Gives the model, which has its materials, the faces as its primitives, and a root for each node that has any.
void add_polygons(Context& context, Polygons polygons, scene::Model& model);

}  // namespace offstage::import
