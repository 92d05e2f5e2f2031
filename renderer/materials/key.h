// What of a material decides its shader: the layers and textures in use. Its numbers are a Record.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "renderer/gpu/device/command_list.h"
#include "renderer/residency/uploads.h"
#include "renderer/scene/model.h"

namespace offstage::materials {

// How much of a material a pass needs. Each reads no texture that the next does not.
enum class Detail : uint8_t {
  kSolid,     // Nothing: the surface has no holes.
  kCoverage,  // Its alpha.
  kColor,     // Its colour, emission and roughness.
  kShaded,
};

bool has_layer(const scene::Material& material, scene::Layer layer);

// glTF leaves lines and points that have no normals unlit, but for their emission.
bool is_unlit(const scene::Material& material, const scene::Primitive& primitive);

// What is solid of a masked material's base colour texture, if its mip levels could lose that.
std::optional<residency::ImageUse> cut_out_of(const scene::Material& material, const scene::Primitive& primitive);

// Whether a shader reads that image too.
enum class Coverage : uint8_t {
  kNone,
  kWhereMinified,
  kEverywhere,  // The frame has only its smaller levels.
};

struct Key {
  static constexpr uint8_t kNone = 0xFF;

  // Textures, samplers and coordinates are each numbered in the order of their first use.
  struct Map {
    uint8_t texture = kNone;
    uint8_t sampler = 0;
    uint8_t uv = kNone;    // The primitive may lack the set.
    bool moved = false;    // By a texture transform.
    bool slanted = false;  // It is kept sharp at a slant.

    auto operator<=>(const Map&) const = default;
  };

  Detail detail = Detail::kSolid;
  scene::AlphaMode alpha_mode = scene::AlphaMode::kOpaque;
  Coverage coverage = Coverage::kNone;  // key_of() leaves it to the pass.
  bool unlit = false;
  bool tangents = false;
  uint32_t layers = 0;  // A bit for each scene::Layer.
  uint8_t uv_count = 0;
  std::array<uint8_t, scene::kUvSets> uv_sets{};  // The primitive's, for each of those in use.
  std::array<Map, scene::kSlotCount> maps;

  auto operator<=>(const Key&) const = default;
};

Key key_of(const scene::Material& material, const scene::Primitive& primitive, Detail detail);

// The HLSL that says which layers and how many sets of coordinates a surface has.
std::string layer_macros(uint32_t layers, int uv_sets);

// The HLSL that specialises material.hlsli. The key's textures and samplers follow those that `before` counts.
std::string macros_of(const Key& key, const gpu::Layout& before);

// Those textures and samplers, in that order.
struct Sources {
  std::vector<residency::ImageUse> images;
  std::optional<residency::ImageUse> cut_out;  // It comes last, if the key has a coverage.
  std::vector<gpu::Sampler> samplers;

  auto operator<=>(const Sources&) const = default;
};

Sources sources_of(const Key& key, const scene::Material& material, const scene::Primitive& primitive);

}  // namespace offstage::materials
