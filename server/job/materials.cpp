#include "server/job/materials.h"

#include <algorithm>

namespace offstage::server {
namespace {

void apply_factors(scene::MaterialOverride& out, const v1::Material& material, const Field& at) {
  if (!material.base_color().empty()) {
    out.base_color = (at / "base_color").numbers(material.base_color(), {3, 4}, "red, green, blue and alpha", kUnit);
  }
  if (material.has_metallic()) out.metallic = (at / "metallic").number(material.metallic(), kUnit);
  if (material.has_roughness()) out.roughness = (at / "roughness").number(material.roughness(), kUnit);
  if (!material.emissive().empty()) {
    out.emissive = (at / "emissive").numbers(material.emissive(), {3}, "red, green and blue", kNotNegative);
  }
  if (material.has_transmission()) out.transmission = (at / "transmission").number(material.transmission(), kUnit);
  if (material.has_unlit()) out.unlit = material.unlit();
  if (material.has_double_sided()) out.double_sided = material.double_sided();
}

void apply_textures(scene::MaterialOverride& out, const v1::Material& material, const JobAssets* assets,
                    const Field& at) {
  const auto apply = [&](scene::Slot slot, const std::string& name, const char* field) {
    (at / field).text(name);
    if (assets != nullptr && !name.empty()) out.textures[slot] = assets->picture(name, at / field);
  };
  apply(scene::Slot::kBaseColor, material.base_color_texture(), "base_color_texture");
  apply(scene::Slot::kMetallicRoughness, material.metallic_roughness_texture(), "metallic_roughness_texture");
  apply(scene::Slot::kEmissive, material.emissive_texture(), "emissive_texture");
}

}  // namespace

void apply_material(scene::Object& object, const v1::Material& material, const JobAssets* assets, const Field& at) {
  const auto apply = [&](scene::MaterialOverride& out) {
    apply_factors(out, material, at);
    apply_textures(out, material, assets, at);
  };
  const Field name = at / "name";
  name.text(material.name());
  if (material.name().empty() || assets == nullptr) return apply(object.material);
  for (const uint32_t index : name.within([&] { return scene::find_materials(*object.model, material.name()); }))
    apply(object.materials[index]);
}

bool has_unmapped_texture(const scene::Object& object) {
  if (object.material.textures.empty() && object.materials.empty()) return false;
  return std::ranges::any_of(object.model->primitives, [&](const scene::Primitive& primitive) {
    const auto unmapped = [&](const auto& texture) {
      return primitive.uvs[object.model->materials[primitive.material].texture(texture.first).uv_set].empty();
    };
    const auto own = object.materials.find(primitive.material);
    return std::ranges::any_of(object.material.textures, unmapped) ||
           (own != object.materials.end() && std::ranges::any_of(own->second.textures, unmapped));
  });
}

}  // namespace offstage::server
