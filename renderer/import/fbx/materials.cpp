#include <fmt/format.h>

#include "renderer/import/building/nodes.h"
#include "renderer/import/fbx/readers.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import::fbx {
namespace {

using scene::Slot;

float number(const ufbx_material_map& map, float otherwise) {
  return map.has_value ? float_or_zero(map.value_real) : otherwise;
}

glm::vec3 color(const ufbx_material_map& map, const glm::vec3& otherwise) {
  return map.has_value ? floats_or_zero(vector(map.value_vec3)) : otherwise;
}

// A texture may be a stack, or a graph, of those that are files.
const ufbx_texture* file_of(const ufbx_material_map& map) {
  if (map.texture == nullptr || !map.texture_enabled || map.texture->file_textures.count == 0) return nullptr;
  return map.texture->file_textures[0];
}

bool is_classic(const ufbx_material& source) {
  return source.shader_type == UFBX_SHADER_UNKNOWN || source.shader_type == UFBX_SHADER_FBX_LAMBERT ||
         source.shader_type == UFBX_SHADER_FBX_PHONG || source.shader_type == UFBX_SHADER_BLENDER_PHONG;
}

// Programs differ on what a classic material's transparency means, and some write "wholly clear" for an opaque one.
float classic_alpha(const ufbx_material& source) {
  const glm::vec3 clear =
      color(source.fbx.transparency_color, glm::vec3(1)) * number(source.fbx.transparency_factor, 0);
  const float alpha = float_or_zero(ufbx_find_real(&source.props, "Opacity", 1 - ((clear.r + clear.g + clear.b) / 3)));
  return alpha > 0 ? alpha : 1;
}

void read_layers(const ufbx_material_pbr_maps& pbr, scene::Material& material) {
  material.base_color.a = number(pbr.opacity, 1);
  material.transmission = number(pbr.transmission_factor, 0);
  material.ior = number(pbr.specular_ior, material.ior);
  material.clearcoat = number(pbr.coat_factor, 0);
  material.clearcoat_roughness = number(pbr.coat_roughness, 0);
  material.sheen_color = color(pbr.sheen_color, glm::vec3(1)) * number(pbr.sheen_factor, 0);
  material.sheen_roughness = number(pbr.sheen_roughness, 0);
}

}  // namespace

uint32_t Materials::find(const ufbx_material* material, const ufbx_mesh& mesh) {
  const std::string second_set = mesh.uv_sets.count > 1 ? text(mesh.uv_sets[1].name) : "";
  const auto [known, added] =
      known_.try_emplace({material, second_set, material == nullptr && mesh.vertex_color.exists});
  if (!added) return known->second;
  scene::Material made = material != nullptr ? read(*material, mesh) : plain_material();
  if (material == nullptr && mesh.vertex_color.exists) made.base_color = glm::vec4(1);
  return known->second = add_material(context_, model_, made,
                                      material != nullptr ? std::optional(text(material->name)) : std::nullopt);
}

scene::TextureRef Materials::texture(const ufbx_material_map& map, const ufbx_mesh& mesh, const LazyText& owner) {
  const ufbx_texture* file = file_of(map);
  if (map.texture != nullptr && map.texture_enabled && map.texture->file_textures.count != 1) {
    context_.warn(
        [&] { return owner() + " has a layered or procedural texture, of which only a first picture is used"; });
  }
  if (file == nullptr) return {};
  const ufbx_blob& content = file->content.size > 0 || !file->has_file
                                 ? file->content
                                 : file->element.scene->texture_files[file->file_index].content;
  std::string name = context_.locate(name_, text(file->relative_filename));
  if (!context_.find(name) && file->absolute_filename.length > 0) {
    if (std::string other = context_.locate(name_, text(file->absolute_filename)); name.empty() || context_.find(other))
      name = std::move(other);
  }
  if (name.empty() && content.size == 0) return {};
  scene::TextureRef texture =
      content.size > 0
          ? pool_.load(fmt::format("{} (embedded, {})", name, file->has_file ? file->file_index : file->element_id),
                       std::string_view(static_cast<const char*>(content.data), content.size))
          : pool_.load(name, owner);
  const auto wrap = [](ufbx_wrap_mode mode) {
    return mode == UFBX_WRAP_CLAMP ? scene::Wrap::kClamp : scene::Wrap::kRepeat;
  };
  texture.sampler = {.wrap_u = wrap(file->wrap_u), .wrap_v = wrap(file->wrap_v)};
  const auto named = [&](std::size_t set) { return text(mesh.uv_sets[set].name) == text(file->uv_set); };
  texture.uv_set = mesh.uv_sets.count > 1 && named(1) && !named(0) ? 1 : 0;
  const ufbx_transform& moved = file->uv_transform;
  if (file->has_uv_transform) {
    set_uv_transform(texture, vector(moved.scale), 2 * std::atan2(moved.rotation.z, moved.rotation.w),
                     vector(moved.translation));
  }
  return texture;
}

scene::Material Materials::read(const ufbx_material& source, const ufbx_mesh& mesh) {
  const LazyText owner = [&] { return "the material " + quote(text(source.name)); };
  const auto load = [&](const ufbx_material_map& map) { return texture(map, mesh, owner); };
  const ufbx_material_pbr_maps& pbr = source.pbr;
  const bool classic = is_classic(source);

  scene::Material material = plain_material();
  material.base_color = {color(pbr.base_color, glm::vec3(0.8F)) * number(pbr.base_factor, 1),
                         classic ? classic_alpha(source) : 1};
  material.metallic = number(pbr.metalness, 0);
  material.roughness = number(pbr.roughness, source.shader_type == UFBX_SHADER_FBX_LAMBERT ? 1 : material.roughness);
  material.emissive = color(pbr.emission_color, glm::vec3(0)) * number(pbr.emission_factor, 1);
  if (!classic) read_layers(pbr, material);

  if (file_of(pbr.base_color) != nullptr) {
    const scene::TextureRef base = load(pbr.base_color);
    if (base.present() || file_of(pbr.base_color)->has_file) pool_.set_base_color(material, base);
  }
  for (const ufbx_material_map* map : {&pbr.opacity, &source.fbx.transparency_color, &source.fbx.transparency_factor}) {
    const TextureChannel opacity = pool_.opacity_in(load(*map));
    // The colour's own picture stands for its alpha, even where it has none.
    const bool alpha_is_lacking =
        opacity.texture.image == material.texture(Slot::kBaseColor).image && opacity.channel != 3;
    if (!opacity.texture.present() || alpha_is_lacking) continue;
    if (pool_.is_veil(opacity)) material.alpha_mode = scene::AlphaMode::kBlend;
    material.base_color.a = 1;
    pool_.set_opacity(material, opacity);
    break;
  }
  pool_.set_roughness(material, {.texture = load(pbr.glossiness), .inverted = true});
  if (!classic || source.shader_type == UFBX_SHADER_BLENDER_PHONG) pool_.set_roughness(material, {load(pbr.roughness)});
  pool_.set_metallic(material, {load(pbr.metalness)});
  pool_.set_bump(material, load(file_of(pbr.normal_map) != nullptr ? pbr.normal_map : source.fbx.bump), owner);
  if (!classic) material.texture(Slot::kOcclusion) = load(pbr.ambient_occlusion);
  material.texture(Slot::kEmissive) = load(pbr.emission_color);
  if (material.texture(Slot::kEmissive).present()) material.emissive = glm::vec3(number(pbr.emission_factor, 1));
  for (const auto& [map, what] :
       {std::pair(&pbr.specular_color, "specular"), {&pbr.displacement_map, "displacement"}}) {
    if (file_of(*map) != nullptr)
      context_.warn([&, kind = what] { return fmt::format("{} has a {} map, which is ignored", owner(), kind); });
  }
  return material;
}

}  // namespace offstage::import::fbx
