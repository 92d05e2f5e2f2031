#include "renderer/materials/material.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/error.h"

namespace offstage::passes {
namespace {

using scene::Material;
using scene::Slot;

// In the order of scene::Slot.
constexpr std::array<std::string_view, scene::kSlotCount> kSlotNames{"BASE_COLOR",
                                                                     "METALLIC_ROUGHNESS",
                                                                     "NORMAL",
                                                                     "OCCLUSION",
                                                                     "EMISSIVE",
                                                                     "SPECULAR_GLOSSINESS",
                                                                     "SPECULAR",
                                                                     "SPECULAR_COLOR",
                                                                     "CLEARCOAT",
                                                                     "CLEARCOAT_ROUGHNESS",
                                                                     "CLEARCOAT_NORMAL",
                                                                     "SHEEN_COLOR",
                                                                     "SHEEN_ROUGHNESS",
                                                                     "TRANSMISSION",
                                                                     "THICKNESS",
                                                                     "IRIDESCENCE",
                                                                     "IRIDESCENCE_THICKNESS",
                                                                     "ANISOTROPY"};

// As material.hlsli declares them.
struct MaterialConstants {
  glm::vec4 base_color;
  glm::vec3 emissive;
  float alpha_cutoff;
  glm::vec4 metallic_roughness_normal_occlusion;
  glm::vec3 specular_color;
  float specular;
  glm::vec3 sheen_color;
  float sheen_roughness;
  glm::vec3 absorption;
  float thickness;
  glm::vec4 clearcoat_roughness_normal_glossiness;
  glm::vec4 ior_reflectance_transmission_dispersion;
  glm::vec4 iridescence_ior_thicknesses;
  glm::vec4 anisotropy_turn;
  std::array<glm::vec4, 2 * scene::kSlotCount> uv_rows;
};

MaterialConstants constants_of(const Material& m, float cutoff) {
  // An index of 0 is glTF's way of saying infinite.
  const float ior = m.ior == 0 ? 1e4F : std::max(m.ior, 1.0F);
  const float reflectance = std::pow((ior - 1) / (ior + 1), 2.0F);
  MaterialConstants constants{
      m.base_color,
      m.emissive * m.emissive_strength,
      cutoff,
      {m.metallic, m.roughness, m.normal_scale, m.occlusion_strength},
      m.specular_color,
      m.specular,
      m.sheen_color,
      m.sheen_roughness,
      -glm::log(glm::max(m.attenuation_color, 1e-6F)) / std::max(m.attenuation_distance, 1e-12F),
      m.thickness,
      {m.clearcoat, m.clearcoat_roughness, m.clearcoat_normal_scale, m.glossiness},
      {ior, reflectance, m.transmission, m.dispersion},
      {m.iridescence, m.iridescence_ior, m.iridescence_thickness_min, m.iridescence_thickness_max},
      {m.anisotropy, std::cos(m.anisotropy_rotation), std::sin(m.anisotropy_rotation), 0}};
  for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
    const scene::TextureRef& ref = m.textures[slot];
    const float cosine = std::cos(ref.rotation);
    const float sine = std::sin(ref.rotation);
    constants.uv_rows[2 * slot] = {cosine * ref.scale.x, sine * ref.scale.y, ref.offset.x, 0};
    constants.uv_rows[2 * slot + 1] = {-sine * ref.scale.x, cosine * ref.scale.y, ref.offset.y, 0};
  }
  return constants;
}

gpu::Sampler sampler_of(const scene::Sampler& sampler) {
  constexpr std::array kModes{D3D12_TEXTURE_ADDRESS_MODE_WRAP, D3D12_TEXTURE_ADDRESS_MODE_CLAMP,
                              D3D12_TEXTURE_ADDRESS_MODE_MIRROR};
  const auto type = [](bool linear) { return linear ? D3D12_FILTER_TYPE_LINEAR : D3D12_FILTER_TYPE_POINT; };
  return {.filter = D3D12_ENCODE_BASIC_FILTER(
              type(sampler.minify == scene::Filter::kLinear), type(sampler.magnify == scene::Filter::kLinear),
              type(sampler.mip == scene::MipFilter::kLinear), D3D12_FILTER_REDUCTION_TYPE_STANDARD),
          .address_u = kModes[static_cast<std::size_t>(sampler.wrap_u)],
          .address_v = kModes[static_cast<std::size_t>(sampler.wrap_v)],
          .mips = sampler.mip != scene::MipFilter::kNone};
}

// Declares each texture and sampler once, however many slots share it, and defines SLOT_MAP(vertex) to sample it.
class Maps {
 public:
  Maps(gpu::Variant& variant, const Material& material, const residency::ResidentModel& model)
      : variant_(variant), material_(material), model_(model) {}

  void add(std::initializer_list<Slot> slots) {
    for (const Slot slot : slots) {
      const scene::TextureRef& ref = material_.texture(slot);
      if (!ref.present()) continue;
      const auto index = static_cast<std::size_t>(slot);
      std::string uv = fmt::format("UV{}(v)", ref.uv_set);
      if (ref.offset != glm::vec2(0) || ref.rotation != 0 || ref.scale != glm::vec2(1)) {
        uv = fmt::format("MOVED({}, {})", index, uv);
      }
      const std::size_t map = texture(model_.texture(ref.image, slot));
      const std::size_t filter = sampler(sampler_of(ref.sampler));
      variant_.defines +=
          fmt::format("#define {}_MAP(v) TAP(map{}, filter{}, {})\n", kSlotNames[index], map, filter, uv);
      use.uv[ref.uv_set] = true;
      use.tangent |= slot == Slot::kNormal || slot == Slot::kClearcoatNormal;
    }
  }

  AttributeUse use;

 private:
  std::size_t texture(const gpu::Texture& texture) {
    std::vector<gpu::View>& views = variant_.bindings.textures;
    const auto index =
        static_cast<std::size_t>(std::ranges::find(views, &texture, &gpu::View::resource) - views.begin());
    if (index == views.size()) {
      views.push_back(texture.view());
      variant_.defines += fmt::format("Texture2D map{0} : register(t{0});\n", index);
    }
    return index;
  }

  std::size_t sampler(const gpu::Sampler& sampler) {
    std::vector<gpu::Sampler>& samplers = variant_.bindings.samplers;
    const auto own = samplers.begin() + static_cast<std::ptrdiff_t>(first_sampler_);
    const auto index = static_cast<std::size_t>(std::find(own, samplers.end(), sampler) - samplers.begin());
    if (index == D3D12_COMMONSHADER_SAMPLER_SLOT_COUNT) {
      throw Error(Reason::kLimitExceeded,
                  fmt::format("a material has more than {} different samplers", index - first_sampler_));
    }
    if (index == samplers.size()) {
      samplers.push_back(sampler);
      variant_.defines += fmt::format("SamplerState filter{0} : register(s{0});\n", index);
    }
    return index;
  }

  gpu::Variant& variant_;
  const Material& material_;
  const residency::ResidentModel& model_;
  std::size_t first_sampler_ = variant_.bindings.samplers.size();
};

void add_layers(gpu::Variant& variant, const Material& material, Maps& maps) {
  const auto layer = [&](std::string_view name, bool present, std::initializer_list<Slot> slots) {
    variant.flag(name, present);
    if (present) maps.add(slots);
  };
  maps.add({Slot::kNormal, Slot::kOcclusion});
  layer("EMISSIVE", material.emissive * material.emissive_strength != glm::vec3(0), {Slot::kEmissive});
  if (material.shading == scene::Shading::kSpecularGlossiness) {
    layer("SPECULAR_GLOSSINESS", true, {Slot::kSpecularGlossiness});
    return;
  }
  maps.add({Slot::kMetallicRoughness, Slot::kSpecular, Slot::kSpecularColor});
  layer("CLEARCOAT", material.clearcoat > 0, {Slot::kClearcoat, Slot::kClearcoatRoughness, Slot::kClearcoatNormal});
  layer("SHEEN", material.sheen_color != glm::vec3(0), {Slot::kSheenColor, Slot::kSheenRoughness});
  layer("IRIDESCENCE", material.iridescence > 0, {Slot::kIridescence, Slot::kIridescenceThickness});
  layer("ANISOTROPY", material.anisotropy > 0, {Slot::kAnisotropy});
  layer("TRANSMISSION", transmits(material), {Slot::kTransmission});
  layer("VOLUME", transmits(material) && material.thickness > 0, {Slot::kThickness});
  layer("DISPERSION", transmits(material) && material.thickness > 0 && material.dispersion > 0, {});
  maps.use.tangent |= material.anisotropy > 0;
}

}  // namespace

bool transmits(const Material& material) {
  return material.shading == scene::Shading::kMetallicRoughness && material.transmission > 0;
}

AttributeUse add_material(gpu::Variant& variant, gpu::CommandList& list, const Material& material,
                          const residency::ResidentModel& model, Detail detail, float cutoff) {
  if (detail == Detail::kSolid) return {};
  variant.bindings.constants[1] = list.constants(constants_of(material, cutoff));
  Maps maps(variant, material, model);
  maps.add({Slot::kBaseColor});
  variant.flag("CUT_OUT", detail == Detail::kCoverage || material.alpha_mode == scene::AlphaMode::kMask);
  if (detail == Detail::kColor) {
    const bool glossiness = material.shading == scene::Shading::kSpecularGlossiness;
    variant.flag("SPECULAR_GLOSSINESS", glossiness);
    maps.add({Slot::kEmissive, glossiness ? Slot::kSpecularGlossiness : Slot::kMetallicRoughness});
  }
  if (detail == Detail::kShaded) {
    variant.flag("BLENDED", material.alpha_mode == scene::AlphaMode::kBlend);
    if (material.shading != scene::Shading::kUnlit) add_layers(variant, material, maps);
  }
  return maps.use;
}

}  // namespace offstage::passes
