// A material's numbers as shaders read them. A draw binds one record as its constants, and a compute shader reads a
// buffer of them by index.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "renderer/scene/material.h"

namespace offstage::materials {

// The factors' floats, in the table's order, where none may cross from one row into the next.
constexpr std::size_t place_factor(std::size_t& end, std::size_t floats) {
  if (end % 4 + floats > 4) end = (end + 3) / 4 * 4;
  return (end += floats) - floats;
}

inline constexpr std::size_t kFactorRows = [] {
  std::size_t end = 0;
#define OFFSTAGE_PLACE(name, Type, ...) place_factor(end, sizeof(Type) / 4);
  OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_PLACE)
#undef OFFSTAGE_PLACE
  return (end + 3) / 4;
}();

// After the factors, two rows for each slot's texture transform. Constants start at multiples of 16 rows.
using Record = std::array<glm::vec4, (kFactorRows + 2 * scene::kSlotCount + 15) / 16 * 16>;

Record record_of(scene::Material material);

// The macros through which material.hlsli reads a record, and sketch.hlsli that of whatever a ray hits.
const std::string& record_macros();

}  // namespace offstage::materials
