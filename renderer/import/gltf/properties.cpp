#include "renderer/import/gltf/properties.h"

#include <algorithm>
#include <numbers>

namespace offstage::import::gltf {

using scene::floats_of;
using scene::kAny;
using scene::Models;
using scene::Shading;

std::vector<Property> properties_of(scene::Material& material) {
  std::vector<Property> list;
#define OFFSTAGE_PROPERTY(name, Type, initial, low, high, models, gltf) \
  if (includes(Models::models, material.shading)) list.push_back({gltf, floats_of(material.name), low, high});
  OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_PROPERTY)
#undef OFFSTAGE_PROPERTY
  if (material.shading == Shading::kSpecularGlossiness) {
    std::erase_if(list, [](const Property& property) { return property.pointer.starts_with("pbrMetallicRoughness"); });
    list.push_back({"extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor", floats_of(material.base_color)});
    list.push_back(
        {"extensions/KHR_materials_pbrSpecularGlossiness/specularFactor", floats_of(material.specular_color)});
  }
  return list;
}

std::vector<Property> properties_of(scene::TextureRef& texture) {
  return {{"extensions/KHR_texture_transform/offset", floats_of(texture.offset), -kAny, kAny},
          {"extensions/KHR_texture_transform/rotation", floats_of(texture.rotation), -kAny, kAny},
          {"extensions/KHR_texture_transform/scale", floats_of(texture.scale), -kAny, kAny}};
}

std::vector<Property> properties_of(scene::Light& light) {
  constexpr float kRightAngle = std::numbers::pi_v<float> / 2;
  std::vector<Property> list{{"color", floats_of(light.color), 0, kAny},
                             {"intensity", floats_of(light.intensity), 0, kAny},
                             {"spot/innerConeAngle", floats_of(light.inner_cone), 0, kRightAngle},
                             {"spot/outerConeAngle", floats_of(light.outer_cone), 1e-4F, kRightAngle}};
  if (light.range) list.push_back({"range", floats_of(*light.range), 0, kAny});
  return list;
}

std::vector<TextureProperty> textures_of(Shading shading) {
  std::vector<TextureProperty> list;
  for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
    if (includes(scene::kSlots[slot].models, shading))
      list.push_back({scene::kSlots[slot].gltf, static_cast<scene::Slot>(slot)});
  }
  if (shading == Shading::kSpecularGlossiness)
    list.front().pointer = "extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture";
  return list;
}

Json follow(Json from, std::string_view pointer) {
  while (from && !pointer.empty()) {
    const std::string_view key = pointer.substr(0, pointer.find('/'));
    from = from[key];
    pointer.remove_prefix(std::min(key.size() + 1, pointer.size()));
  }
  return from;
}

void read_properties(const Json& json, std::span<const Property> properties) {
  for (const Property& property : properties) {
    const Json value = follow(json, property.pointer);
    if (!value) continue;
    if (property.values.size() == 1) {
      property.values[0] = static_cast<float>(value.number());
    } else {
      value.read(property.values);
    }
    for (float& number : property.values) number = std::clamp(number, property.low, property.high);
  }
}

}  // namespace offstage::import::gltf
