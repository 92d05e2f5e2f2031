// glTF's material and its extensions as one flat structure. Defaults are the specification's.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "renderer/scene/math.h"

namespace offstage::scene {

enum class Wrap : uint8_t { kRepeat, kClamp, kMirror };
enum class Filter : uint8_t { kLinear, kNearest };
enum class MipFilter : uint8_t { kLinear, kNearest, kNone };

struct Sampler {
  Wrap wrap_u = Wrap::kRepeat;
  Wrap wrap_v = Wrap::kRepeat;
  Filter magnify = Filter::kLinear;
  Filter minify = Filter::kLinear;
  MipFilter mip = MipFilter::kLinear;

  bool operator==(const Sampler&) const = default;
};

struct TextureRef {
  int32_t image = -1;   // Into Model::images; -1 for no texture.
  uint32_t uv_set = 0;  // 0 or 1.
  Sampler sampler;
  // KHR_texture_transform.
  glm::vec2 offset{0};
  float rotation = 0;
  glm::vec2 scale{1};

  bool present() const { return image >= 0; }
};

// A specular-glossiness material keeps its diffuse texture in kBaseColor, and the other in kSpecularGlossiness.
enum class Slot : uint8_t {
  kBaseColor,
  kMetallicRoughness,
  kNormal,
  kOcclusion,
  kEmissive,
  kSpecularGlossiness,
  kSpecular,
  kSpecularColor,
  kClearcoat,
  kClearcoatRoughness,
  kClearcoatNormal,
  kSheenColor,
  kSheenRoughness,
  kTransmission,
  kThickness,
  kIridescence,
  kIridescenceThickness,
  kAnisotropy,
};
inline constexpr std::size_t kSlotCount = static_cast<std::size_t>(Slot::kAnisotropy) + 1;

enum class Shading : uint8_t { kMetallicRoughness, kSpecularGlossiness, kUnlit };
enum class AlphaMode : uint8_t { kOpaque, kMask, kBlend };

// Colours are linear.
struct Material {
  Shading shading = Shading::kMetallicRoughness;
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = false;

  glm::vec4 base_color{1};  // Specular-glossiness: the diffuse factor.
  float metallic = 1;
  float roughness = 1;
  float glossiness = 1;  // Specular-glossiness only.
  float normal_scale = 1;
  float occlusion_strength = 1;
  glm::vec3 emissive{0};
  float emissive_strength = 1;

  float ior = 1.5F;
  float specular = 1;
  glm::vec3 specular_color{1};  // Specular-glossiness: the specular factor.

  float clearcoat = 0;
  float clearcoat_roughness = 0;
  float clearcoat_normal_scale = 1;

  glm::vec3 sheen_color{0};
  float sheen_roughness = 0;

  float transmission = 0;
  float thickness = 0;  // In the mesh's units.
  float attenuation_distance = std::numeric_limits<float>::infinity();
  glm::vec3 attenuation_color{1};
  float dispersion = 0;

  float iridescence = 0;
  float iridescence_ior = 1.3F;
  float iridescence_thickness_min = 100;  // Nanometres.
  float iridescence_thickness_max = 400;

  float anisotropy = 0;
  float anisotropy_rotation = 0;

  std::array<TextureRef, kSlotCount> textures;

  TextureRef& texture(Slot slot) { return textures[static_cast<std::size_t>(slot)]; }
  const TextureRef& texture(Slot slot) const { return textures[static_cast<std::size_t>(slot)]; }
};

}  // namespace offstage::scene
