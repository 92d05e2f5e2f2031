// glTF's material and its extensions as one flat structure. Defaults are the specification's.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

#include "renderer/scene/material_table.h"
#include "renderer/scene/math.h"

namespace offstage::scene {

enum class Wrap : uint8_t { kRepeat, kClamp, kMirror };
enum class Filter : uint8_t { kLinear, kNearest };
enum class MipFilter : uint8_t { kLinear, kNearest, kNone };

struct Sampler {
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  Filter magnify = Filter::kLinear;
  Filter minify = Filter::kLinear;
  MipFilter mip = MipFilter::kLinear;

  bool operator==(const Sampler&) const = default;
};

// Sets of texture coordinates that one primitive can use.
inline constexpr std::size_t kUvSets = 8;

struct TextureRef {
  int32_t image = -1;   // Into Model::images; -1 for no texture.
  uint32_t uv_set = 0;  // Below kUvSets.
  Sampler sampler;
  // KHR_texture_transform.
  glm::vec2 offset{0};
  float rotation = 0;
  glm::vec2 scale{1};

  bool present() const { return image >= 0; }
};

enum class Shading : uint8_t { kMetallicRoughness, kSpecularGlossiness, kUnlit };
enum class AlphaMode : uint8_t { kOpaque, kMask, kBlend };

// Sets of shading models, with a bit for each.
enum class Models : uint8_t { kMetal = 1, kGloss = 2, kLit = 3, kAll = 7 };
constexpr bool includes(Models models, Shading shading) {
  return ((static_cast<unsigned>(models) >> static_cast<unsigned>(shading)) & 1U) != 0;
}

inline constexpr float kAny = std::numeric_limits<float>::max();

#define OFFSTAGE_ENUMERATOR(name, ...) name,
enum class Layer : uint8_t { OFFSTAGE_MATERIAL_LAYERS(OFFSTAGE_ENUMERATOR) };
enum class Slot : uint8_t { OFFSTAGE_MATERIAL_TEXTURES(OFFSTAGE_ENUMERATOR) };
#undef OFFSTAGE_ENUMERATOR

struct SlotRow {
  std::string_view name;
  bool srgb;
  Layer layer;
  Models models;
  std::string_view gltf;
};

#define OFFSTAGE_SLOT_ROW(slot, name, srgb, layer, models, gltf) \
  SlotRow{#name, srgb, Layer::layer, Models::models, gltf},
inline constexpr std::array kSlots{OFFSTAGE_MATERIAL_TEXTURES(OFFSTAGE_SLOT_ROW)};
#undef OFFSTAGE_SLOT_ROW
inline constexpr std::size_t kSlotCount = kSlots.size();

// A specular-glossiness material keeps its diffuse factor and texture as the base colour, and its specular factor as
// specular_color.
struct Material {
  Shading shading = Shading::kMetallicRoughness;
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  bool double_sided = false;

#define OFFSTAGE_MEMBER(name, Type, initial, ...) Type name{initial};
  OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_MEMBER)
#undef OFFSTAGE_MEMBER

  std::array<TextureRef, kSlotCount> textures;

  TextureRef& texture(Slot slot) { return textures[static_cast<std::size_t>(slot)]; }
  const TextureRef& texture(Slot slot) const { return textures[static_cast<std::size_t>(slot)]; }
};

// The floats of a factor.
inline std::span<float> floats_of(float& value) { return {&value, 1}; }
template <glm::length_t kLength>
std::span<float> floats_of(glm::vec<kLength, float>& value) {
  return {&value[0], kLength};
}

}  // namespace offstage::scene
