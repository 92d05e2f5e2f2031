#include <algorithm>
#include <cstddef>

#include "renderer/scene/pose.h"
#include "tests/import/samples.h"

namespace offstage::test {
namespace {

using glm::vec3;
using glm::vec4;
using scene::Material;
using scene::Slot;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kWhite = png({255, 255, 255, 255});

Material material(const std::string& json) { return Gltf().set("/materials/0", json).load().materials.at(0); }

TEST(GltfMaterials, ReadsEveryFactor) {
  const Material m = material(R"({
      "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.25, 0, 1], "metallicFactor": 0.01, "roughnessFactor": 0.02},
      "alphaMode": "MASK", "alphaCutoff": 0.03, "doubleSided": true, "emissiveFactor": [1, 0, 0.5], "extensions": {
      "KHR_materials_emissive_strength": {"emissiveStrength": 4}, "KHR_materials_ior": {"ior": 5},
      "KHR_materials_specular": {"specularFactor": 0.06, "specularColorFactor": [2, 1, 0]},
      "KHR_materials_clearcoat": {"clearcoatFactor": 0.07, "clearcoatRoughnessFactor": 0.08},
      "KHR_materials_sheen": {"sheenColorFactor": [0, 1, 0], "sheenRoughnessFactor": 0.09},
      "KHR_materials_transmission": {"transmissionFactor": 0.1}, "KHR_materials_dispersion": {"dispersion": 11},
      "KHR_materials_volume": {"thicknessFactor": 12, "attenuationDistance": 13, "attenuationColor": [0, 0, 1]},
      "KHR_materials_iridescence": {"iridescenceFactor": 0.14, "iridescenceIor": 15,
                                    "iridescenceThicknessMinimum": 16, "iridescenceThicknessMaximum": 17},
      "KHR_materials_anisotropy": {"anisotropyStrength": 0.18, "anisotropyRotation": -19}}})");
  const std::vector scalars{m.metallic,
                            m.roughness,
                            m.alpha_cutoff,
                            m.emissive_strength,
                            m.ior,
                            m.specular,
                            m.clearcoat,
                            m.clearcoat_roughness,
                            m.sheen_roughness,
                            m.transmission,
                            m.dispersion,
                            m.thickness,
                            m.attenuation_distance,
                            m.iridescence,
                            m.iridescence_ior,
                            m.iridescence_thickness_min,
                            m.iridescence_thickness_max,
                            m.anisotropy,
                            m.anisotropy_rotation};
  EXPECT_THAT(scalars, ElementsAre(0.01F, 0.02F, 0.03F, 4, 5, 0.06F, 0.07F, 0.08F, 0.09F, 0.1F, 11, 12, 13, 0.14F, 15,
                                   16, 17, 0.18F, -19));
  EXPECT_THAT((std::vector{vec3(m.base_color), m.emissive, m.specular_color, m.sheen_color, m.attenuation_color}),
              ElementsAre(vec3(0.5, 0.25, 0), vec3(1, 0, 0.5), vec3(2, 1, 0), vec3(0, 1, 0), vec3(0, 0, 1)));
  EXPECT_EQ(m.alpha_mode, scene::AlphaMode::kMask);
  EXPECT_TRUE(m.double_sided);
}

TEST(GltfMaterials, PutsEveryTextureInItsSlot) {
  const std::vector<std::pair<std::string, Slot>> places{
      {"pbrMetallicRoughness/baseColorTexture", Slot::kBaseColor},
      {"pbrMetallicRoughness/metallicRoughnessTexture", Slot::kMetallicRoughness},
      {"normalTexture", Slot::kNormal},
      {"occlusionTexture", Slot::kOcclusion},
      {"emissiveTexture", Slot::kEmissive},
      {"extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture", Slot::kBaseColor},
      {"extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture", Slot::kSpecularGlossiness},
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
      {"extensions/KHR_materials_anisotropy/anisotropyTexture", Slot::kAnisotropy}};
  for (const auto& [pointer, slot] : places) {
    Gltf gltf;
    const Material m = gltf.set("/materials/0/" + pointer + "/index", gltf.texture(kWhite)).load().materials[0];
    EXPECT_TRUE(m.texture(slot).present()) << pointer;
    EXPECT_EQ(std::ranges::count_if(m.textures, &scene::TextureRef::present), 1) << pointer;
  }
}

TEST(GltfMaterials, OtherShadingModelsReplaceTheCoreOne) {
  const Material glossy = material(R"({"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions":
      {"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.5, "specularFactor": [0, 1, 0]}}})");
  EXPECT_EQ(glossy.shading, scene::Shading::kSpecularGlossiness);
  EXPECT_EQ(glossy.base_color, vec4(1));
  EXPECT_EQ(vec4(glossy.specular_color, glossy.glossiness), vec4(0, 1, 0, 0.5));
  const Material unlit = material(R"({"emissiveFactor": [1, 1, 1], "extensions": {"KHR_materials_unlit": {}}})");
  EXPECT_EQ(unlit.shading, scene::Shading::kUnlit);
  EXPECT_EQ(unlit.emissive, vec3(0));
}

TEST(GltfMaterials, ATransmissionOverrideReachesASpecularGlossinessOne) {
  Gltf gltf;
  gltf.set("/materials/0/extensions/KHR_materials_pbrSpecularGlossiness",
           R"({"diffuseFactor": [0, 1, 0, 1], "glossinessFactor": 0.75})");
  const auto overridden = [&](float transmission) {
    const scene::Object object{.model = std::make_shared<const scene::Model>(gltf.load()),
                               .material = {.transmission = transmission}};
    return *scene::pose({&object, 1}).scene->pieces.at(0).material;
  };
  const Material glass = overridden(0.5F);
  EXPECT_EQ(glass.shading, scene::Shading::kMetallicRoughness);
  EXPECT_EQ(vec3(glass.transmission, glass.roughness, glass.metallic), vec3(0.5, 0.25, 0));
  EXPECT_EQ(glass.base_color, vec4(0, 1, 0, 1));
  EXPECT_EQ(overridden(0).shading, scene::Shading::kSpecularGlossiness);
}

TEST(GltfMaterials, ClampsFactorsAndSuppliesTheDefault) {
  EXPECT_EQ(material(R"({"pbrMetallicRoughness": {"roughnessFactor": 1.2}})").roughness, 1);
  const scene::Model model = Gltf().set("/materials/0/doubleSided", "true").set("material", "").load();
  EXPECT_FALSE(model.materials.at(model.primitives[0].material).double_sided);
}

TEST(GltfMaterials, ReadsSamplersAndTransforms) {
  Gltf gltf;
  gltf.texture(kWhite);
  gltf.set("/textures/0/sampler", "0");
  gltf.set("/samplers", R"([{"wrapS": 33648, "wrapT": 33071, "magFilter": 9728, "minFilter": 9985}])");
  gltf.set("/materials/0/emissiveTexture", R"({"index": 0, "extensions":
      {"KHR_texture_transform": {"offset": [1, 2], "rotation": 3, "scale": [4, 5], "texCoord": 1}}})");
  const scene::TextureRef texture = gltf.load().materials[0].texture(Slot::kEmissive);
  EXPECT_EQ(texture.sampler, (scene::Sampler{scene::Wrap::kMirror, scene::Wrap::kClamp, scene::Filter::kNearest,
                                             scene::Filter::kLinear, scene::MipFilter::kNearest}));
  EXPECT_EQ(vec4(texture.offset, texture.scale), vec4(1, 2, 4, 5));
  EXPECT_EQ(texture.rotation, 3);
  EXPECT_EQ(texture.uv_set, 1);
}

TEST(GltfMaterials, EachTextureHasTheCoordinateSetThatItNames) {
  Gltf gltf;
  gltf.texture(kWhite);
  for (const int set : {0, 1, 2, 11}) {
    gltf.set("attributes/TEXCOORD_" + std::to_string(set),
             gltf.accessor("VEC2", std::vector(6, static_cast<float>(set))));
  }
  gltf.set("/materials/0", R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "texCoord": 11},
                                                        "metallicRoughnessTexture": {"index": 0}},
      "occlusionTexture": {"index": 0, "texCoord": 1}, "emissiveTexture": {"index": 0, "texCoord": 2}})");
  const scene::Model model = gltf.load();
  const auto u = [&](Slot slot) { return model.primitives[0].uvs.at(model.materials[0].texture(slot).uv_set).at(0).x; };
  EXPECT_THAT((std::vector{u(Slot::kMetallicRoughness), u(Slot::kOcclusion), u(Slot::kEmissive), u(Slot::kBaseColor)}),
              ElementsAre(0, 1, 2, 11));
  EXPECT_THAT(model.warnings, IsEmpty());
}

TEST(GltfMaterials, PrefersWebp) {
  Gltf gltf;
  gltf.set("/materials/0/emissiveTexture/index", gltf.texture(kWhite));
  gltf.texture(webp({1, 2, 3, 255}));
  EXPECT_EQ(gltf.load().materials[0].texture(Slot::kEmissive).image, 0);

  const scene::Model model = Gltf(gltf).set("/textures/0/extensions/EXT_texture_webp/source", "1").load();
  EXPECT_THAT(model.images[1].rgba, ElementsAre(1, 2, 3, 255));
  EXPECT_THAT(model.images[0].rgba, IsEmpty());
}

TEST(GltfMaterials, PlaceholdersForMissingTexturesAreOptIn) {
  Gltf gltf;
  gltf.set("/images", R"([{"uri": "maps/red%20oak.png"}])").set("/textures", R"([{"source": 0}])");
  EXPECT_EQ(gltf.refusal(), "") << "nothing uses it yet";
  gltf.set("/materials/0",
           R"({"normalTexture": {"index": 0}, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})");
  const auto names_it = HasSubstr(R"(images[0].uri names the texture "maps/red oak.png", which is missing)");
  EXPECT_THAT(gltf.refusal(), AllOf(StartsWith("MISSING_ASSET"), names_it));
  const scene::Model model = gltf.load({.placeholder_textures = true});
  EXPECT_THAT(model.warnings, testing::Contains(names_it));
  EXPECT_TRUE(model.materials[0].texture(Slot::kBaseColor).present());
  EXPECT_FALSE(model.materials[0].texture(Slot::kNormal).present());
}

TEST(GltfExtensions, UnknownOnesAreRefusedOnlyIfRequired) {
  Gltf gltf;
  gltf.set("/extensionsUsed", R"(["KHR_materials_ior", "ACME_fur"])");
  EXPECT_THAT(gltf.load().warnings, ElementsAre(HasSubstr("ACME_fur")));
  gltf.set("/extensionsRequired", R"(["KHR_materials_ior", "ACME_fur"])");
  EXPECT_THAT(gltf.refusal(), AllOf(StartsWith("UNSUPPORTED_EXTENSION"), HasSubstr("ACME_fur")));
  EXPECT_TRUE(std::ranges::is_sorted(import::supported_extensions()));
}

TEST(GltfNodes, ReadsTheWholeScene) {
  const scene::Model model = gltf_with_everything().load();
  EXPECT_THAT(model.warnings, IsEmpty());
  EXPECT_THAT(model.scenes.at(0).roots, ElementsAre(0, 1));
  EXPECT_THAT(model.variants, ElementsAre("brushed"));
  EXPECT_THAT(model.primitives[0].variant_materials, ElementsAre(1));
  EXPECT_THAT(model.skins.at(0).inverse_binds, ElementsAre(glm::mat4(1), glm::mat4(1)));
  EXPECT_THAT(model.nodes[0].weights, ElementsAre(0.5F));
  EXPECT_THAT(model.nodes[2].weights, ElementsAre(0));
  EXPECT_EQ(model.nodes[1].scale, glm::dvec3(1, 2, 3));
  EXPECT_EQ(model.cameras.at(*model.nodes[1].camera).vertical_fov, 1);
  EXPECT_EQ(model.lights.at(*model.nodes[2].light).kind, scene::LightKind::kSpot);
  EXPECT_EQ(model.lights[0].range, 2.0F);
}

TEST(GltfNodes, KeepsDoublePrecisionAndVisibility) {
  Gltf gltf;
  gltf.set("/nodes/1", R"({"matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 6378137.001,0,0,1]})").set("/scenes", "");
  const scene::Model model = gltf.set("/nodes/0/extensions/KHR_node_visibility/visible", "false").load();
  EXPECT_EQ(model.nodes[1].matrix.value()[3].x, 6378137.001);
  EXPECT_FALSE(model.nodes[0].visible);
  EXPECT_THAT(model.scenes.at(0).roots, ElementsAre(0, 1)) << "with no scenes, every root is shown";
}

TEST(GltfNodes, ComposesInstances) {
  Gltf gltf;
  const std::string attributes = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/";
  gltf.set(attributes + "TRANSLATION", gltf.accessor("VEC3", {10, 20, 30}));
  gltf.set(attributes + "ROTATION", gltf.accessor<int8_t>("VEC4", {0, 0, 90, 90}, R"("normalized": true)"));
  gltf.set(attributes + "SCALE", gltf.accessor("VEC3", {2, 3, 4}));
  EXPECT_THAT(gltf.load().nodes[0].instances.at(0) * vec4(1), Near(vec4(7, 22, 34, 1)));
}

// The only channel, if Offstage keeps it.
std::vector<scene::Channel> animate(const std::string& pointer, const std::string& type,
                                    const std::vector<float>& values, const std::string& interpolation = "LINEAR") {
  Gltf gltf = gltf_with_everything();
  gltf.set("/animations/0/channels/0", "").set("/animations/0/samplers/0/output", gltf.accessor(type, values));
  gltf.set("/animations/0/samplers/0/interpolation", '"' + interpolation + '"');
  gltf.set("/animations/0/channels/0/target/extensions/KHR_animation_pointer/pointer", '"' + pointer + '"');
  const scene::Model model = gltf.load();
  EXPECT_EQ(model.warnings.size() + model.animations.at(0).channels.size(), 1);
  return model.animations[0].channels;
}

TEST(GltfAnimations, PointersReachNodesMaterialsAndLights) {
  using scene::Animated;
  const auto target = [](const std::vector<scene::Channel>& channels) {
    const scene::Channel& channel = channels.at(0);
    return std::tuple<Animated, std::size_t, std::size_t>(channel.property, channel.target, channel.offset);
  };
  const std::vector<float> six{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(target(animate("/nodes/1/scale", "VEC3", six)), std::tuple(Animated::kScale, 1U, 0U));
  EXPECT_EQ(target(animate("/nodes/2/extensions/KHR_node_visibility/visible", "SCALAR", {1, 0}, "STEP")),
            std::tuple(Animated::kVisibility, 2U, 0U));
  EXPECT_EQ(target(animate("/materials/1/emissiveFactor", "VEC3", six)),
            std::tuple(Animated::kMaterial, 1U, offsetof(Material, emissive)));
  EXPECT_EQ(
      target(animate("/materials/0/normalTexture/extensions/KHR_texture_transform/rotation", "SCALAR", {1, 2})),
      std::tuple(Animated::kMaterial, 0U,
                 offsetof(Material, textures) + static_cast<std::size_t>(Slot::kNormal) * sizeof(scene::TextureRef) +
                     offsetof(scene::TextureRef, rotation)));
  EXPECT_EQ(target(animate("/extensions/KHR_lights_punctual/lights/0/color", "VEC3", six)),
            std::tuple(Animated::kLight, 0U, offsetof(scene::Light, color)));
  EXPECT_EQ(animate("/nodes/0/weights", "SCALAR", six, "CUBICSPLINE").at(0).values, six);
  EXPECT_THAT(animate("/cameras/0/perspective/yfov", "SCALAR", {1, 2}), IsEmpty());
}

TEST(GltfAnimations, APointerToOneWeightLeavesTheOthers) {
  Gltf gltf;
  gltf.set("targets/0/POSITION", gltf.accessor("VEC3", {8, 0, 0, 8, 0, 0, 8, 0, 0}));
  gltf.set("targets/1/POSITION", gltf.accessor("VEC3", {0, 0, 8, 0, 0, 8, 0, 0, 8}));
  const std::string ramp = gltf.accessor("SCALAR", {0, 1});
  gltf.set("/animations/0/samplers/0/input", ramp).set("/animations/0/samplers/0/output", ramp);
  gltf.set("/nodes/0/weights", "[0.25, 0]")
      .set("/animations/0/channels", R"([{"sampler": 0, "target": {"path": "pointer"}}])");
  const std::string pointer = "/animations/0/channels/0/target/extensions/KHR_animation_pointer/pointer";
  const scene::Object object{
      .model = std::make_shared<const scene::Model>(gltf.set(pointer, R"("/nodes/0/weights/1")").load()), .time = 0.5};
  EXPECT_EQ(scene::pose({&object, 1}).scene->pieces.at(0).deformed->shape.positions.at(0), vec3(2, 0, 4));
  EXPECT_EQ(gltf.set(pointer, R"("/nodes/0/weights/2")").load().warnings.size(), 1);
}

}  // namespace
}  // namespace offstage::test
