#include "renderer/import/gltf/properties.h"

#include <algorithm>
#include <numbers>

namespace offstage::import::gltf {
namespace {

using scene::Shading;
using scene::Slot;

template <typename T>
std::span<float> floats(T& value) {
  return {&value[0], static_cast<std::size_t>(T::length())};
}

std::span<float> floats(float& value) { return {&value, 1}; }

template <typename T>
void append(std::vector<T>& list, std::initializer_list<T> more) {
  list.insert(list.end(), more);
}

}  // namespace

std::vector<Property> properties_of(scene::Material& material) {
  scene::Material& m = material;
  std::vector<Property> list{{"alphaCutoff", floats(m.alpha_cutoff), 0, kUnbounded}};
  if (m.shading == Shading::kSpecularGlossiness) {
    append(list, {{"extensions/KHR_materials_pbrSpecularGlossiness/diffuseFactor", floats(m.base_color)},
                  {"extensions/KHR_materials_pbrSpecularGlossiness/specularFactor", floats(m.specular_color)},
                  {"extensions/KHR_materials_pbrSpecularGlossiness/glossinessFactor", floats(m.glossiness)}});
  } else {
    list.push_back({"pbrMetallicRoughness/baseColorFactor", floats(m.base_color)});
  }
  if (m.shading == Shading::kUnlit) return list;
  append(list,
         {{"normalTexture/scale", floats(m.normal_scale), -kUnbounded, kUnbounded},
          {"occlusionTexture/strength", floats(m.occlusion_strength)},
          {"emissiveFactor", floats(m.emissive), 0, kUnbounded},
          {"extensions/KHR_materials_emissive_strength/emissiveStrength", floats(m.emissive_strength), 0, kUnbounded}});
  if (m.shading == Shading::kSpecularGlossiness) return list;

  constexpr float kShortest = 1e-12F;  // It divides.
  // clang-format off
  append(list, {
      {"pbrMetallicRoughness/metallicFactor", floats(m.metallic)},
      {"pbrMetallicRoughness/roughnessFactor", floats(m.roughness)},
      {"extensions/KHR_materials_ior/ior", floats(m.ior), 0, kUnbounded},
      {"extensions/KHR_materials_specular/specularFactor", floats(m.specular)},
      {"extensions/KHR_materials_specular/specularColorFactor", floats(m.specular_color), 0, kUnbounded},
      {"extensions/KHR_materials_clearcoat/clearcoatFactor", floats(m.clearcoat)},
      {"extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor", floats(m.clearcoat_roughness)},
      {"extensions/KHR_materials_clearcoat/clearcoatNormalTexture/scale", floats(m.clearcoat_normal_scale),
       -kUnbounded, kUnbounded},
      {"extensions/KHR_materials_sheen/sheenColorFactor", floats(m.sheen_color)},
      {"extensions/KHR_materials_sheen/sheenRoughnessFactor", floats(m.sheen_roughness)},
      {"extensions/KHR_materials_transmission/transmissionFactor", floats(m.transmission)},
      {"extensions/KHR_materials_volume/thicknessFactor", floats(m.thickness), 0, kUnbounded},
      {"extensions/KHR_materials_volume/attenuationDistance", floats(m.attenuation_distance), kShortest, kUnbounded},
      {"extensions/KHR_materials_volume/attenuationColor", floats(m.attenuation_color)},
      {"extensions/KHR_materials_dispersion/dispersion", floats(m.dispersion), 0, kUnbounded},
      {"extensions/KHR_materials_iridescence/iridescenceFactor", floats(m.iridescence)},
      {"extensions/KHR_materials_iridescence/iridescenceIor", floats(m.iridescence_ior), 1, kUnbounded},
      {"extensions/KHR_materials_iridescence/iridescenceThicknessMinimum", floats(m.iridescence_thickness_min),
       0, kUnbounded},
      {"extensions/KHR_materials_iridescence/iridescenceThicknessMaximum", floats(m.iridescence_thickness_max),
       0, kUnbounded},
      {"extensions/KHR_materials_anisotropy/anisotropyStrength", floats(m.anisotropy)},
      {"extensions/KHR_materials_anisotropy/anisotropyRotation", floats(m.anisotropy_rotation),
       -kUnbounded, kUnbounded}});
  // clang-format on
  return list;
}

std::vector<Property> properties_of(scene::TextureRef& texture) {
  return {{"extensions/KHR_texture_transform/offset", floats(texture.offset), -kUnbounded, kUnbounded},
          {"extensions/KHR_texture_transform/rotation", floats(texture.rotation), -kUnbounded, kUnbounded},
          {"extensions/KHR_texture_transform/scale", floats(texture.scale), -kUnbounded, kUnbounded}};
}

std::vector<Property> properties_of(scene::Light& light) {
  constexpr float kRightAngle = std::numbers::pi_v<float> / 2;
  std::vector<Property> list{{"color", floats(light.color), 0, kUnbounded},
                             {"intensity", floats(light.intensity), 0, kUnbounded},
                             {"spot/innerConeAngle", floats(light.inner_cone), 0, kRightAngle},
                             {"spot/outerConeAngle", floats(light.outer_cone), 1e-4F, kRightAngle}};
  if (light.range) list.push_back({"range", floats(*light.range), 0, kUnbounded});
  return list;
}

std::vector<TextureProperty> textures_of(Shading shading) {
  std::vector<TextureProperty> list;
  if (shading == Shading::kSpecularGlossiness) {
    list = {{"extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture", Slot::kBaseColor},
            {"extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture", Slot::kSpecularGlossiness}};
  } else {
    list = {{"pbrMetallicRoughness/baseColorTexture", Slot::kBaseColor}};
  }
  if (shading == Shading::kUnlit) return list;
  append(
      list,
      {{"normalTexture", Slot::kNormal}, {"occlusionTexture", Slot::kOcclusion}, {"emissiveTexture", Slot::kEmissive}});
  if (shading == Shading::kSpecularGlossiness) return list;
  append(list, {{"pbrMetallicRoughness/metallicRoughnessTexture", Slot::kMetallicRoughness},
                {"extensions/KHR_materials_specular/specularTexture", Slot::kSpecular},
                {"extensions/KHR_materials_specular/specularColorTexture", Slot::kSpecularColor},
                {"extensions/KHR_materials_clearcoat/clearcoatTexture", Slot::kClearcoat},
                {"extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture", Slot::kClearcoatRoughness},
                {"extensions/KHR_materials_clearcoat/clearcoatNormalTexture", Slot::kClearcoatNormal},
                {"extensions/KHR_materials_sheen/sheenColorTexture", Slot::kSheenColor},
                {"extensions/KHR_materials_sheen/sheenRoughnessTexture", Slot::kSheenRoughness},
                {"extensions/KHR_materials_transmission/transmissionTexture", Slot::kTransmission},
                {"extensions/KHR_materials_volume/thicknessTexture", Slot::kThickness},
                {"extensions/KHR_materials_iridescence/iridescenceTexture", Slot::kIridescence},
                {"extensions/KHR_materials_iridescence/iridescenceThicknessTexture", Slot::kIridescenceThickness},
                {"extensions/KHR_materials_anisotropy/anisotropyTexture", Slot::kAnisotropy}});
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
