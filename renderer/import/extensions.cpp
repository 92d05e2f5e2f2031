// Apart from the readers, so that the server can list the extensions without linking a decoder.
#include <array>
#include <set>
#include <vector>

#include "renderer/import/import.h"
#include "renderer/scene/material_table.h"

namespace offstage::import {
namespace {

// Those that the table of materials does not name.
constexpr auto kOthers = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",  // These two hold only metadata.
    "KHR_xmp_json_ld",
});

#define OFFSTAGE_FACTOR_PLACE(name, type, initial, lowest, highest, models, place) place,
#define OFFSTAGE_TEXTURE_PLACE(slot, name, srgb, layer, models, place) place,
constexpr auto kMaterialPlaces = std::to_array<std::string_view>(
    {OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_FACTOR_PLACE) OFFSTAGE_MATERIAL_TEXTURES(OFFSTAGE_TEXTURE_PLACE)});

std::vector<std::string_view> list_extensions() {
  constexpr std::string_view kPrefix = "extensions/";
  std::set<std::string_view> names(kOthers.begin(), kOthers.end());
  for (std::string_view place : kMaterialPlaces) {
    if (!place.starts_with(kPrefix)) continue;
    place.remove_prefix(kPrefix.size());
    names.insert(place.substr(0, place.find('/')));
  }
  return {names.begin(), names.end()};
}

}  // namespace

std::span<const std::string_view> supported_extensions() {
  static const std::vector<std::string_view> kAll = list_extensions();
  return kAll;
}

}  // namespace offstage::import
