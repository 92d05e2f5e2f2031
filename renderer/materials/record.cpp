#include "renderer/materials/record.h"

#include <fmt/format.h>

#include <cmath>
#include <string_view>

namespace offstage::materials {

Record record_of(scene::Material material) {
  // An index of 0 is glTF's way of saying infinite, and an animation may overshoot any range.
  material.ior = material.ior == 0 ? 1e4F : std::max(material.ior, 1.0F);
  material.attenuation_distance = std::max(material.attenuation_distance, 1e-12F);

  Record record{};
  std::size_t end = 0;
  const auto write = [&](std::span<const float> floats) {
    const std::size_t first = place_factor(end, floats.size());
    for (std::size_t i = 0; i < floats.size(); ++i) record[first / 4][static_cast<int>(first % 4 + i)] = floats[i];
  };
#define OFFSTAGE_WRITE(name, ...) write(scene::floats_of(material.name));
  OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_WRITE)
#undef OFFSTAGE_WRITE

  for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
    const scene::TextureRef& ref = material.textures[slot];
    if (!ref.present()) continue;
    const float cosine = std::cos(ref.rotation);
    const float sine = std::sin(ref.rotation);
    record[kFactorRows + 2 * slot] = {cosine * ref.scale.x, sine * ref.scale.y, ref.offset.x, 0};
    record[kFactorRows + 2 * slot + 1] = {-sine * ref.scale.x, cosine * ref.scale.y, ref.offset.y, 0};
  }
  return record;
}

const std::string& record_macros() {
  static const std::string kMacros = [] {
    std::string text = fmt::format("#define MATERIAL_ROWS {}\n#define FACTOR_ROWS {}\n", Record().size(), kFactorRows);
    std::size_t end = 0;
    const auto spell = [&](std::string_view name, std::size_t floats) {
      const std::size_t first = place_factor(end, floats);
      const std::string_view swizzle = std::string_view("xyzw").substr(first % 4, floats);
      text += fmt::format("#define {}_factor(material) MATERIAL_ROW(material, {}).{}\n", name, first / 4, swizzle);
      text += fmt::format("#define hit_{}(material) RAY_MATERIAL_ROW(material, {}).{}\n", name, first / 4, swizzle);
    };
#define OFFSTAGE_SPELL(name, Type, ...) spell(#name, sizeof(Type) / 4);
    OFFSTAGE_MATERIAL_FACTORS(OFFSTAGE_SPELL)
#undef OFFSTAGE_SPELL
    return text;
  }();
  return kMacros;
}

}  // namespace offstage::materials
