// The outputs that a frame can have: one row each. It includes no Direct3D header.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "renderer/encode/encode.h"
#include "renderer/outputs/kind.h"
#include "renderer/scene/look.h"

// ROW(its name, as Output.Kind has it in upper case; the type of its values; its Kind; whether it is wanted by default)
// clang-format off
#define OFFSTAGE_OUTPUTS(ROW) \
  ROW(color, uint8_t, kColor, true) \
  ROW(linear_color, float, kLinearColor, false) \
  ROW(depth, float, kDepth, false) \
  ROW(normal, float, kNormal, false) \
  ROW(id, uint32_t, kId, false) \
  ROW(albedo, float, kAlbedo, false) \
  ROW(position, float, kPosition, false) \
  ROW(flow, float, kFlow, false) \
  ROW(amodal, uint8_t, kAmodal, false) \
  ROW(piece, uint32_t, kPiece, false) \
  ROW(element, uint32_t, kElement, false)
// clang-format on

namespace offstage::outputs {

#define OFFSTAGE_DECLARE(name, Value, kind, ...) extern const Kind kind;
OFFSTAGE_OUTPUTS(OFFSTAGE_DECLARE)
#undef OFFSTAGE_DECLARE

struct Wanted {
#define OFFSTAGE_FLAG(name, Value, kind, by_default) bool name = by_default;
  OFFSTAGE_OUTPUTS(OFFSTAGE_FLAG)
#undef OFFSTAGE_FLAG
  scene::Translucency translucency = scene::Translucency::kThreshold;
  bool z_up = false;  // Of the world that positions and normals are reported in.
};

// Rows run top to bottom, with no padding. An output that was not asked for is empty.
struct Planes {
  uint32_t width = 0;
  uint32_t height = 0;
#define OFFSTAGE_PLANE(name, Value, ...) std::vector<Value> name;
  OFFSTAGE_OUTPUTS(OFFSTAGE_PLANE)
#undef OFFSTAGE_PLANE

  template <typename Value>
  encode::Pixels<Value> pixels(const std::vector<Value>& values, const Kind& kind) const {
    const auto channels = kind.channels > 0 ? kind.channels : static_cast<uint32_t>(values.size() / width / height);
    return {.width = width, .height = height, .channels = channels, .values = values};
  }
};

struct Row {
  std::string_view name;
  const Kind& kind;
  bool Wanted::* wanted;
  std::variant<std::vector<uint8_t> Planes::*, std::vector<float> Planes::*, std::vector<uint32_t> Planes::*> values;

  bool eight_bit() const { return values.index() == 0; }
  uint32_t pixel_bytes() const { return kind.channels * (eight_bit() ? 1 : 4); }
};

#define OFFSTAGE_ROW(name, Value, kind, ...) Row{#name, kind, &Wanted::name, &Planes::name},
inline constexpr std::array kRows{OFFSTAGE_OUTPUTS(OFFSTAGE_ROW)};
#undef OFFSTAGE_ROW

}  // namespace offstage::outputs
