#include "renderer/scene/overrides.h"

namespace offstage::scene {
namespace {

void override_metallic_roughness(Material& material, const MaterialOverride& changes) {
  if (material.shading == Shading::kSpecularGlossiness) {
    material.shading = Shading::kMetallicRoughness;
    material.metallic = 0;
    material.roughness = 1 - material.glossiness;
    material.specular_color = glm::vec3(1);
    material.texture(Slot::kSpecularGlossiness) = {};
  }
  material.metallic = changes.metallic.value_or(material.metallic);
  material.roughness = changes.roughness.value_or(material.roughness);
  if (changes.metallic && changes.roughness) material.texture(Slot::kMetallicRoughness) = {};
}

Material overridden(Material material, const MaterialOverride& changes) {
  if (changes.base_color) {
    material.base_color = *changes.base_color;
    if (material.alpha_mode != AlphaMode::kMask) material.texture(Slot::kBaseColor) = {};
    if (material.alpha_mode == AlphaMode::kBlend) material.alpha_mode = AlphaMode::kOpaque;
    if (changes.base_color->a < 1) material.alpha_mode = AlphaMode::kBlend;
  }
  // Only the metallic-roughness model transmits.
  if (changes.metallic || changes.roughness || changes.transmission > 0) override_metallic_roughness(material, changes);
  if (changes.emissive) {
    material.emissive = *changes.emissive;
    material.emissive_strength = 1;
    material.texture(Slot::kEmissive) = {};
  }
  if (changes.transmission) {
    material.transmission = *changes.transmission;
    material.texture(Slot::kTransmission) = {};
  }
  if (changes.unlit && *changes.unlit != (material.shading == Shading::kUnlit)) {
    material.shading = *changes.unlit ? Shading::kUnlit : Shading::kMetallicRoughness;
  }
  material.double_sided = changes.double_sided.value_or(material.double_sided);
  return material;
}

void set_texture(Material& material, Slot slot, TextureRef texture, const MaterialOverride& changes) {
  if (slot == Slot::kBaseColor)
    material.base_color = changes.base_color.value_or(glm::vec4(1, 1, 1, material.base_color.a));
  if (slot == Slot::kMetallicRoughness) {
    override_metallic_roughness(
        material, {.metallic = changes.metallic.value_or(1.0F), .roughness = changes.roughness.value_or(1.0F)});
  }
  if (slot == Slot::kEmissive) {
    material.emissive = changes.emissive.value_or(glm::vec3(1));
    material.emissive_strength = 1;
  }
  material.texture(slot) = texture;
}

}  // namespace

const Material* Overrides::apply(const Material* original, const MaterialOverride& changes) {
  if (changes == MaterialOverride{}) return original;
  const glm::vec4 color = changes.base_color.value_or(glm::vec4(0));
  const glm::vec3 emissive = changes.emissive.value_or(glm::vec3(0));
  const Key key({color.r, color.g, color.b, color.a, emissive.r, emissive.g, emissive.b},
                changes.base_color.has_value(), changes.emissive.has_value(), changes.metallic, changes.roughness,
                changes.transmission, changes.unlit, changes.double_sided, changes.textures);
  const Material*& copy = copies_[original][key];
  if (copy != nullptr) return copy;
  Material material = overridden(*original, changes);
  for (const auto& [slot, picture] : changes.textures) {
    TextureRef texture = original->texture(slot);
    texture.image = number_of(picture);
    set_texture(material, slot, texture, changes);
  }
  return copy = scene_.materials.emplace_back(std::make_shared<Material>(material)).get();
}

int32_t Overrides::number_of(const std::shared_ptr<const Image>& picture) {
  const auto [known, added] =
      numbers_.try_emplace(picture.get(), PosedScene::kFirstPicture + static_cast<int32_t>(numbers_.size()));
  if (added) scene_.pictures.push_back(picture);
  return known->second;
}

}  // namespace offstage::scene
