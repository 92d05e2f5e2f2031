#include "renderer/materials/key.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "common/error.h"
#include "renderer/materials/record.h"

namespace offstage::materials {
namespace {

using scene::Layer;
using scene::Material;
using scene::Slot;

#define OFFSTAGE_NAME(layer, name, ...) #name,
constexpr std::array kLayerNames{OFFSTAGE_MATERIAL_LAYERS(OFFSTAGE_NAME)};
#undef OFFSTAGE_NAME

constexpr uint32_t bit(Layer layer) { return 1U << static_cast<uint32_t>(layer); }

uint32_t layers_of(const Material& m) {
  uint32_t layers = 0;
#define OFFSTAGE_TEST(layer, name, models, present) \
  if (includes(scene::Models::models, m.shading) && (present)) layers |= bit(Layer::layer);
  OFFSTAGE_MATERIAL_LAYERS(OFFSTAGE_TEST)
#undef OFFSTAGE_TEST
  return layers;
}

bool reads(const Key& key, Slot slot) {
  if (slot == Slot::kBaseColor || slot == Slot::kEmissive) return true;
  if (key.unlit || key.detail == Detail::kCoverage) return false;
  return key.detail == Detail::kShaded || slot == Slot::kMetallicRoughness || slot == Slot::kSpecularGlossiness;
}

// Blur shows most in a surface's colours. On a CPU each map that is kept sharp adds to the frame's time.
bool is_slanted(const scene::SlotRow& row, const scene::Sampler& sampler) {
  return row.srgb && row.layer != Layer::kEmissive && sampler.minify == scene::Filter::kLinear &&
         sampler.mip != scene::MipFilter::kNone;
}

// The place of a value among the first `count` of a list, to which it is added if it is new.
template <typename List>
uint8_t number(const typename List::value_type& value, List& list, uint8_t& count) {
  const auto place = static_cast<uint8_t>(std::find(list.begin(), list.begin() + count, value) - list.begin());
  if (place == count) list[count++] = value;
  return place;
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

// Calls `visit` with each slot that has a texture, and whether it is the first to use that texture, and that sampler.
template <typename Visit>
void for_each_map(const Key& key, const Visit& visit) {
  uint8_t textures = 0;
  uint8_t samplers = 0;
  for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
    const Key::Map& map = key.maps[slot];
    if (map.texture == Key::kNone) continue;
    visit(slot, map.texture == textures, map.sampler == samplers);
    textures = std::max<uint8_t>(textures, map.texture + 1);
    samplers = std::max<uint8_t>(samplers, map.sampler + 1);
  }
}

}  // namespace

bool has_layer(const Material& material, Layer layer) { return (layers_of(material) & bit(layer)) != 0; }

bool is_unlit(const Material& material, const scene::Primitive& primitive) {
  return material.shading == scene::Shading::kUnlit ||
         (primitive.topology != scene::Topology::kTriangles && primitive.shape.normals.empty());
}

std::optional<residency::ImageUse> cut_out_of(const Material& material, const scene::Primitive& primitive) {
  const scene::TextureRef& ref = material.textures[static_cast<std::size_t>(Slot::kBaseColor)];
  if (material.alpha_mode != scene::AlphaMode::kMask || !ref.present() || ref.sampler.mip == scene::MipFilter::kNone ||
      primitive.topology != scene::Topology::kTriangles || primitive.uvs[ref.uv_set].empty())
    return std::nullopt;
  const float least = std::ceil((255 * material.alpha_cutoff / material.base_color.a) - 1e-3F);
  if (least >= 1 && least <= 255) return {{.image = ref.image, .srgb = true, .cutoff = static_cast<uint8_t>(least)}};
  return std::nullopt;
}

Key key_of(const Material& material, const scene::Primitive& primitive, Detail detail) {
  if (detail == Detail::kSolid) return {};
  Key key{.detail = detail, .alpha_mode = material.alpha_mode, .layers = bit(Layer::kBase)};
  if (detail != Detail::kCoverage) {
    key.unlit = is_unlit(material, primitive);
    const bool plain = key.unlit || detail == Detail::kColor;
    key.layers |= layers_of(material) & (plain ? bit(Layer::kEmissive) | bit(Layer::kGlossiness) : ~0U);
  }
  key.tangents = (key.layers & bit(Layer::kAnisotropy)) != 0;

  std::array<residency::ImageUse, scene::kSlotCount> images;
  std::array<scene::Sampler, scene::kSlotCount> samplers;
  uint8_t image_count = 0;
  uint8_t sampler_count = 0;
  for (std::size_t i = 0; i < scene::kSlotCount; ++i) {
    const scene::TextureRef& ref = material.textures[i];
    const scene::SlotRow& row = scene::kSlots[i];
    const auto slot = static_cast<Slot>(i);
    if (!ref.present() || (key.layers & bit(row.layer)) == 0 || !includes(row.models, material.shading) ||
        !reads(key, slot))
      continue;
    key.maps[i] = {.texture = number({ref.image, row.srgb}, images, image_count),
                   .sampler = number(ref.sampler, samplers, sampler_count),
                   .uv = primitive.uvs[ref.uv_set].empty()
                             ? Key::kNone
                             : number(static_cast<uint8_t>(ref.uv_set), key.uv_sets, key.uv_count),
                   .moved = ref.offset != glm::vec2(0) || ref.rotation != 0 || ref.scale != glm::vec2(1),
                   .slanted = is_slanted(row, ref.sampler)};
    key.tangents = key.tangents || slot == Slot::kNormal || slot == Slot::kClearcoatNormal;
  }
  return key;
}

std::string layer_macros(uint32_t layers, int uv_sets) {
  std::string text = gpu::define("UV_SETS", uv_sets);
  // In place of a loop over the sets, which vkd3d miscompiles, or inside another loop cannot unroll.
  text += "#define EACH_UV_SET(DO)";
  for (int set = 0; set < uv_sets; ++set) text += fmt::format(" DO({})", set);
  text += '\n';
  for (std::size_t layer = 0; layer < kLayerNames.size(); ++layer) {
    if (((layers >> layer) & 1U) != 0) text += gpu::define(kLayerNames[layer]);
  }
  return text;
}

std::string macros_of(const Key& key, const gpu::Layout& before) {
  std::string text = layer_macros(key.layers, key.uv_count);
  const auto flag = [&](std::string_view name, bool condition) { text += condition ? gpu::define(name) : ""; };
  flag("UNLIT", key.unlit);
  flag("MASKED", key.alpha_mode == scene::AlphaMode::kMask);
  flag("BLENDED", key.alpha_mode == scene::AlphaMode::kBlend);

  const auto coordinates = [&](std::size_t slot) {
    const Key::Map& map = key.maps[slot];
    const std::string at = map.uv == Key::kNone ? "no_coordinates()" : fmt::format("p.uv[{}]", map.uv);
    return map.moved ? fmt::format("MOVED(material, {}, {})", slot, at) : at;
  };
  const auto define_map = [&](std::string_view name, uint32_t texture, std::size_t slot, std::string_view adjust = "") {
    const Key::Map& map = key.maps[slot];
    text += fmt::format("#define {}_MAP(material, p) {}(map{}, filter{}, {}({}), p.slant)\n", name,
                        map.slanted ? "SLANTED_TAP" : "TAP", texture, before.samplers + map.sampler, adjust,
                        coordinates(slot));
    text +=
        fmt::format("#define {}_MINIFICATION(material, p) minification(map{}, {})\n", name, texture, coordinates(slot));
  };
  uint32_t textures = before.textures;
  const auto declare_texture = [&] { text += fmt::format("Texture2D map{0} : register(t{0});\n", textures++); };

  for_each_map(key, [&](std::size_t slot, bool new_texture, bool new_sampler) {
    const Key::Map& map = key.maps[slot];
    const uint32_t sampler = before.samplers + map.sampler;
    if (sampler >= D3D12_COMMONSHADER_SAMPLER_SLOT_COUNT) {
      throw Error(Reason::kLimitExceeded, fmt::format("a material has more than {} different samplers", map.sampler));
    }
    if (new_texture) declare_texture();
    if (new_sampler) text += fmt::format("SamplerState filter{0} : register(s{0});\n", sampler);
    define_map(scene::kSlots[slot].name, before.textures + map.texture, slot);
  });
  if (key.coverage != Coverage::kNone) {
    define_map("COVERAGE", textures, static_cast<std::size_t>(Slot::kBaseColor), "softened");
    flag("COVERAGE_EVERYWHERE", key.coverage == Coverage::kEverywhere);
    declare_texture();
  }
  return text + record_macros();
}

Sources sources_of(const Key& key, const Material& material, const scene::Primitive& primitive) {
  Sources sources{.cut_out = cut_out_of(material, primitive)};
  for_each_map(key, [&](std::size_t slot, bool new_texture, bool new_sampler) {
    const scene::TextureRef& ref = material.textures[slot];
    if (new_texture) sources.images.push_back({ref.image, scene::kSlots[slot].srgb});
    if (new_sampler) sources.samplers.push_back(sampler_of(ref.sampler));
  });
  return sources;
}

}  // namespace offstage::materials
