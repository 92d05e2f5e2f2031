#include "renderer/rays/ray_materials.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numbers>

#include "renderer/materials/record.h"

namespace offstage::rays {
namespace {

using materials::Detail;
using materials::Key;
using passes::Batch;
using scene::Layer;
using scene::Slot;

constexpr uint32_t kSketchedSide = 128;

bool has(const Key& key, Slot slot) { return key.maps[static_cast<std::size_t>(slot)].texture != Key::kNone; }
bool has(const Key& key, Layer layer) { return ((key.layers >> static_cast<uint32_t>(layer)) & 1U) != 0; }

Key full_key(const Batch& batch) { return materials::key_of(batch.material(), *batch.primitive, Detail::kShaded); }

// Whether it decides how much light passes.
bool shapes_shadows(const Batch& batch, Slot slot) {
  if (slot == Slot::kBaseColor) return batch.material().alpha_mode != scene::AlphaMode::kOpaque || batch.transmits();
  return batch.transmits() && (slot == Slot::kTransmission || slot == Slot::kMetallicRoughness);
}

bool is_sketched(Slot slot) {
  return slot == Slot::kBaseColor || slot == Slot::kEmissive || slot == Slot::kMetallicRoughness ||
         slot == Slot::kSpecularGlossiness;
}

uint32_t sketched_level(const scene::Image& image) {
  return static_cast<uint32_t>(std::bit_width((std::max(image.width, image.height) - 1) / kSketchedSide));
}

// The first word has its first texel and how it wraps, and the second its size and its set of coordinates.
glm::uvec2 words_of(const HeapImage& image, const scene::TextureRef& ref, uint32_t set) {
  const scene::Sampler& sampler = ref.sampler;
  const uint32_t nearest = sampler.magnify == scene::Filter::kNearest ? 1 : 0;
  const uint32_t mips = sampler.mip != scene::MipFilter::kNone ? 1 : 0;
  return {(image.first << 5U) | (nearest << 4U) | (static_cast<uint32_t>(sampler.wrap_v) << 2U) |
              static_cast<uint32_t>(sampler.wrap_u),
          ((image.width - 1) << 18U) | ((image.height - 1) << 4U) | (mips << 3U) | set};
}

// A map that is missing reads as white.
scene::Material neutralised(scene::Material material, const Key& key) {
  if (!has(key, Slot::kNormal)) material.normal_scale = 0;
  if (!has(key, Slot::kClearcoatNormal)) material.clearcoat_normal_scale = 0;
  if (!has(key, Slot::kAnisotropy)) material.anisotropy_rotation -= std::numbers::pi_v<float> / 4;
  if (!has(key, Layer::kEmissive)) material.emissive_strength = 0;
  if (!has(key, Layer::kTransmission)) material.transmission = 0;
  if (!has(key, Layer::kDispersion)) material.dispersion = 0;
  return material;
}

}  // namespace

passes::TextureLevels heap_levels(const scene::PosedScene& scene, const scene::Camera& camera, const passes::View& view,
                                  const passes::DrawList& draws, const Needs& needs) {
  passes::TextureLevels levels;
  for (const Batch& batch : draws.all()) {
    const scene::Material& material = batch.material();
    if (!batch.triangles() || std::ranges::none_of(material.textures, &scene::TextureRef::present)) continue;
    const double span = least_span(scene, camera, draws, batch, true);
    const Key key = full_key(batch);
    const auto add = [&](const residency::ImageUse& use, Slot slot) {
      const scene::Image& image = *scene.image_of(batch.piece->model, use.image);
      const bool sharp = needs.shades(batch) || shapes_shadows(batch, slot);
      if (!sharp && !(needs.occlusion && is_sketched(slot))) return;
      const uint32_t level = sharp ? level_for(image, material.texture(slot), batch, span, view.constants.mip_bias)
                                   : sketched_level(image);
      uint32_t& finest = levels.try_emplace({batch.piece->model, use}, level).first->second;
      finest = std::min(finest, level);
    };
    if (const auto cut_out = materials::cut_out_of(material, *batch.primitive)) add(*cut_out, Slot::kBaseColor);
    for (std::size_t i = 0; i < scene::kSlotCount; ++i) {
      const auto slot = static_cast<Slot>(i);
      if (has(key, slot)) add({material.textures[i].image, scene::kSlots[i].srgb}, slot);
    }
  }
  return levels;
}

void append_record(std::vector<Row>& rows, const Batch& batch, const std::map<passes::ModelImage, HeapImage>& images) {
  const scene::Material& material = batch.material();
  const Key key = full_key(batch);
  const std::size_t first = rows.size();
  for (const glm::vec4& row : materials::record_of(neutralised(material, key))) rows.push_back(row_of(row));

  const auto find = [&](const residency::ImageUse& use) {
    const auto found = images.find({batch.piece->model, use});
    return found == images.end() ? HeapImage() : found->second;
  };
  for (std::size_t i = 0; i < scene::kSlotCount; ++i) {
    if (!has(key, static_cast<Slot>(i))) continue;
    const scene::TextureRef& ref = material.textures[i];
    const bool mapped = key.maps[i].uv != Key::kNone;
    const glm::uvec2 words = words_of(find({ref.image, scene::kSlots[i].srgb}), ref, mapped ? ref.uv_set : 0);
    for (int axis = 0; axis < 2; ++axis) {
      Row& row = rows[first + materials::kFactorRows + (2 * i) + axis];
      row = mapped ? Row(row.x, row.y, row.z, words[axis]) : Row(0, 0, row.z, words[axis]);
    }
  }
  const std::optional<residency::ImageUse> cut_out = materials::cut_out_of(material, *batch.primitive);
  const HeapImage solid = cut_out ? find(*cut_out) : HeapImage();
  const scene::TextureRef& base = material.texture(Slot::kBaseColor);
  rows.emplace_back(words_of(solid, base, base.uv_set), solid.level, has(key, Layer::kGlossiness) ? 1 : 0);
}

const std::string& slot_macros() {
  static const std::string kMacros = [] {
    std::string text;
    for (std::size_t i = 0; i < scene::kSlotCount; ++i)
      text += fmt::format("#define {}_SLOT {}\n", scene::kSlots[i].name, i);
    return text;
  }();
  return kMacros;
}

std::string surface_macros(const passes::DrawList& draws, const Needs& needs) {
  uint32_t layers = 0;
  uint32_t sets = 1;
  bool tangents = false;
  std::array<bool, scene::kSlotCount> maps{};
  std::vector<bool> seen(draws.all().size());  // By kind.
  for (const Batch& batch : draws.all()) {
    if (!needs.shades(batch) || seen[batch.kind]) continue;
    seen[batch.kind] = true;
    const Key key = full_key(batch);
    layers |= key.layers;
    tangents = tangents || key.tangents;
    for (uint8_t i = 0; i < key.uv_count; ++i) sets = std::max(sets, key.uv_sets[i] + 1U);
    for (std::size_t i = 0; i < maps.size(); ++i) maps[i] = maps[i] || has(key, static_cast<Slot>(i));
  }
  // neutralised() counts on it.
  if (((layers >> static_cast<uint32_t>(Layer::kAnisotropy)) & 1U) != 0)
    maps[static_cast<std::size_t>(Slot::kAnisotropy)] = true;
  std::string text = materials::layer_macros(layers, static_cast<int>(sets)) + gpu::define("RAY_SURFACES");
  if (tangents) text += gpu::define("HAS_TANGENT");
  for (std::size_t i = 0; i < maps.size(); ++i) {
    if (!maps[i]) continue;
    const scene::SlotRow& row = scene::kSlots[i];
    const bool base = static_cast<Slot>(i) == Slot::kBaseColor;
    text += fmt::format("#define {}_MAP(material, p) {}\n", row.name,
                        base ? "base_tap(material, p)" : fmt::format("map_tap(material, {}, {}, p)", i, row.srgb));
    text += fmt::format("#define {}_MINIFICATION(material, p) map_minification(material, {}, p)\n", row.name, i);
  }
  return text;
}

}  // namespace offstage::rays
