// Every number and texture that a material has: one row each. From these come Material's members, what crosses from a
// decoder, where glTF has them and animates them, their layout on the GPU, and their names in HLSL.
#pragma once

// clang-format off

// ROW(name, type, default, lowest, highest, the shading models that have it, its place in a glTF material)
// Colours are linear. A shader reads NAME_factor(material).
#define OFFSTAGE_MATERIAL_FACTORS(ROW) \
  ROW(alpha_cutoff, float, 0.5F, 0, kAny, kAll, "alphaCutoff") \
  ROW(base_color, glm::vec4, 1, 0, 1, kAll, "pbrMetallicRoughness/baseColorFactor") \
  ROW(metallic, float, 1, 0, 1, kMetal, "pbrMetallicRoughness/metallicFactor") \
  ROW(roughness, float, 1, 0, 1, kMetal, "pbrMetallicRoughness/roughnessFactor") \
  ROW(glossiness, float, 1, 0, 1, kGloss, OFFSTAGE_KHR(pbrSpecularGlossiness/glossinessFactor)) \
  ROW(normal_scale, float, 1, -kAny, kAny, kLit, "normalTexture/scale") \
  ROW(occlusion_strength, float, 1, 0, 1, kLit, "occlusionTexture/strength") \
  ROW(emissive, glm::vec3, 0, 0, kAny, kLit, "emissiveFactor") \
  ROW(emissive_strength, float, 1, 0, kAny, kLit, OFFSTAGE_KHR(emissive_strength/emissiveStrength)) \
  ROW(ior, float, 1.5F, 0, kAny, kMetal, OFFSTAGE_KHR(ior/ior)) \
  ROW(specular, float, 1, 0, 1, kMetal, OFFSTAGE_KHR(specular/specularFactor)) \
  ROW(specular_color, glm::vec3, 1, 0, kAny, kMetal, OFFSTAGE_KHR(specular/specularColorFactor)) \
  ROW(clearcoat, float, 0, 0, 1, kMetal, OFFSTAGE_KHR(clearcoat/clearcoatFactor)) \
  ROW(clearcoat_roughness, float, 0, 0, 1, kMetal, OFFSTAGE_KHR(clearcoat/clearcoatRoughnessFactor)) \
  ROW(clearcoat_normal_scale, float, 1, -kAny, kAny, kMetal, OFFSTAGE_KHR(clearcoat/clearcoatNormalTexture/scale)) \
  ROW(sheen_color, glm::vec3, 0, 0, 1, kMetal, OFFSTAGE_KHR(sheen/sheenColorFactor)) \
  ROW(sheen_roughness, float, 0, 0, 1, kMetal, OFFSTAGE_KHR(sheen/sheenRoughnessFactor)) \
  ROW(transmission, float, 0, 0, 1, kMetal, OFFSTAGE_KHR(transmission/transmissionFactor)) \
  ROW(thickness, float, 0, 0, kAny, kMetal, OFFSTAGE_KHR(volume/thicknessFactor))  /* In the mesh's units. */ \
  ROW(attenuation_distance, float, kAny, 1e-12F, kAny, kMetal, OFFSTAGE_KHR(volume/attenuationDistance)) \
  ROW(attenuation_color, glm::vec3, 1, 0, 1, kMetal, OFFSTAGE_KHR(volume/attenuationColor)) \
  ROW(dispersion, float, 0, 0, kAny, kMetal, OFFSTAGE_KHR(dispersion/dispersion)) \
  ROW(iridescence, float, 0, 0, 1, kMetal, OFFSTAGE_KHR(iridescence/iridescenceFactor)) \
  ROW(iridescence_ior, float, 1.3F, 1, kAny, kMetal, OFFSTAGE_KHR(iridescence/iridescenceIor)) \
  /* Nanometres. */ \
  ROW(iridescence_thickness_min, float, 100, 0, kAny, kMetal, OFFSTAGE_KHR(iridescence/iridescenceThicknessMinimum)) \
  ROW(iridescence_thickness_max, float, 400, 0, kAny, kMetal, OFFSTAGE_KHR(iridescence/iridescenceThicknessMaximum)) \
  ROW(anisotropy, float, 0, 0, 1, kMetal, OFFSTAGE_KHR(anisotropy/anisotropyStrength)) \
  ROW(anisotropy_rotation, float, 0, -kAny, kAny, kMetal, OFFSTAGE_KHR(anisotropy/anisotropyRotation))

// ROW(layer, the macro that a shader has for it, the shading models that have it, whether the material `m` does)
// A shader pays only for the layers that are there.
#define OFFSTAGE_MATERIAL_LAYERS(ROW) \
  ROW(kBase, BASE, kAll, true) \
  ROW(kEmissive, EMISSIVE, kLit, m.emissive * m.emissive_strength != glm::vec3(0)) \
  ROW(kGlossiness, SPECULAR_GLOSSINESS, kGloss, true) \
  ROW(kClearcoat, CLEARCOAT, kMetal, m.clearcoat > 0) \
  ROW(kSheen, SHEEN, kMetal, m.sheen_color != glm::vec3(0)) \
  ROW(kIridescence, IRIDESCENCE, kMetal, m.iridescence > 0) \
  ROW(kAnisotropy, ANISOTROPY, kMetal, m.anisotropy > 0) \
  ROW(kTransmission, TRANSMISSION, kMetal, m.transmission > 0) \
  ROW(kVolume, VOLUME, kMetal, m.transmission > 0 && m.thickness > 0) \
  ROW(kDispersion, DISPERSION, kMetal, m.transmission > 0 && m.thickness > 0 && m.dispersion > 0)

// ROW(slot, name, whether it is sRGB, its layer, the shading models that have it, its place in a glTF material)
// A shader reads NAME_MAP(material, point), which is defined only where there is a texture.
#define OFFSTAGE_MATERIAL_TEXTURES(ROW) \
  ROW(kBaseColor, BASE_COLOR, true, kBase, kAll, "pbrMetallicRoughness/baseColorTexture") \
  ROW(kMetallicRoughness, METALLIC_ROUGHNESS, false, kBase, kMetal, "pbrMetallicRoughness/metallicRoughnessTexture") \
  ROW(kNormal, NORMAL, false, kBase, kLit, "normalTexture") \
  ROW(kOcclusion, OCCLUSION, false, kBase, kLit, "occlusionTexture") \
  ROW(kEmissive, EMISSIVE, true, kEmissive, kLit, "emissiveTexture") \
  ROW(kSpecularGlossiness, SPECULAR_GLOSSINESS, true, kGlossiness, kGloss, \
      OFFSTAGE_KHR(pbrSpecularGlossiness/specularGlossinessTexture)) \
  ROW(kSpecular, SPECULAR, false, kBase, kMetal, OFFSTAGE_KHR(specular/specularTexture)) \
  ROW(kSpecularColor, SPECULAR_COLOR, true, kBase, kMetal, OFFSTAGE_KHR(specular/specularColorTexture)) \
  ROW(kClearcoat, CLEARCOAT, false, kClearcoat, kMetal, OFFSTAGE_KHR(clearcoat/clearcoatTexture)) \
  ROW(kClearcoatRoughness, CLEARCOAT_ROUGHNESS, false, kClearcoat, kMetal, \
      OFFSTAGE_KHR(clearcoat/clearcoatRoughnessTexture)) \
  ROW(kClearcoatNormal, CLEARCOAT_NORMAL, false, kClearcoat, kMetal, OFFSTAGE_KHR(clearcoat/clearcoatNormalTexture)) \
  ROW(kSheenColor, SHEEN_COLOR, true, kSheen, kMetal, OFFSTAGE_KHR(sheen/sheenColorTexture)) \
  ROW(kSheenRoughness, SHEEN_ROUGHNESS, false, kSheen, kMetal, OFFSTAGE_KHR(sheen/sheenRoughnessTexture)) \
  ROW(kTransmission, TRANSMISSION, false, kTransmission, kMetal, OFFSTAGE_KHR(transmission/transmissionTexture)) \
  ROW(kThickness, THICKNESS, false, kVolume, kMetal, OFFSTAGE_KHR(volume/thicknessTexture)) \
  ROW(kIridescence, IRIDESCENCE, false, kIridescence, kMetal, OFFSTAGE_KHR(iridescence/iridescenceTexture)) \
  ROW(kIridescenceThickness, IRIDESCENCE_THICKNESS, false, kIridescence, kMetal, \
      OFFSTAGE_KHR(iridescence/iridescenceThicknessTexture)) \
  ROW(kAnisotropy, ANISOTROPY, false, kAnisotropy, kMetal, OFFSTAGE_KHR(anisotropy/anisotropyTexture))

#define OFFSTAGE_KHR(place) "extensions/KHR_materials_" #place

// clang-format on
