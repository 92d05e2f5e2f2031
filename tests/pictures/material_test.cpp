// Materials against physics and against the formulas of glTF and its extensions.
#include <utility>
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::Material;
using scene::Slot;

const glm::vec3 kWhite(1);
const glm::vec3 kBlack(0);

Material changed(Material material, const std::function<void(Material&)>& change) {
  change(material);
  return material;
}

Material specular_glossiness(const glm::vec3& diffuse, const glm::vec3& specular, float glossiness) {
  return {.shading = scene::Shading::kSpecularGlossiness,
          .base_color = {diffuse, 1},
          .glossiness = glossiness,
          .specular_color = specular};
}

struct FurnaceCase {
  std::string name;
  std::function<Material(float roughness)> material;
};

std::ostream& operator<<(std::ostream& stream, const FurnaceCase& furnace) { return stream << furnace.name; }

class WhiteFurnace : public testing::TestWithParam<FurnaceCase> {};

INSTANTIATE_TEST_SUITE_P(
    , WhiteFurnace,
    testing::Values(
        FurnaceCase{"Dielectric", [](float r) { return dielectric(kWhite, r); }},
        // Without multiple scattering the roughest would lose more than half of the light.
        FurnaceCase{"Metal", [](float r) { return metal(kWhite, r); }},
        FurnaceCase{"HalfMetal", [](float r) { return Material{.metallic = 0.5F, .roughness = r}; }},
        FurnaceCase{"Clearcoat", [](float r) { return Material{.clearcoat = 1, .clearcoat_roughness = r}; }},
        FurnaceCase{"Sheen",
                    [](float r) { return Material{.metallic = 0, .sheen_color = kWhite, .sheen_roughness = r}; }},
        FurnaceCase{"Anisotropy", [](float r) { return Material{.roughness = r, .anisotropy = 0.8F}; }},
        FurnaceCase{"SpecularGlossiness", [](float r) { return specular_glossiness(kWhite, glm::vec3(0.3F), 1 - r); }},
        FurnaceCase{"Glass", [](float r) { return glass(kWhite, r); }},
        FurnaceCase{
            "SolidGlass",
            [](float r) { return Material{.metallic = 0, .roughness = r, .transmission = 1, .thickness = 1}; }}),
    testing::PrintToStringParamName());

TEST_P(WhiteFurnace, WhatAbsorbsNothingIsInvisible) {
  std::vector<scene::Object> balls;
  balls.reserve(5);
  for (int i = 0; i < 5; ++i) {
    balls.push_back(object_of(shape(scene::ShapeKind::kSphere), GetParam().material(static_cast<float>(i) / 4),
                              translated({i - 2, 0, 0})));
  }
  frame::Request request = plain_request(balls, ortho_camera(120, 24));
  request.lighting.skybox = true;
  const frame::Result result = render_all(request);
  EXPECT_NEAR(count_pixels(result, [&](uint32_t x, uint32_t y) { return id_at(result, x, y) != 0; }), 5 * kPi * 144,
              50);
  EXPECT_TRUE(radiance_is(result, 0.02, [](uint32_t, uint32_t) { return glm::dvec3(1); }));
}

// The light is too faint to matter. It takes each material through the code for lights, shadows and occlusion.
TEST_P(WhiteFurnace, StaysSoUnderAFaintLightWithOcclusionAndAResolve) {
  frame::Request request = plain_request({object_of(shape(scene::ShapeKind::kSphere), GetParam().material(0.5F))},
                                         ortho_camera(24, 24), {sun({1, 1, 1}, 0.001F)});
  request.lighting.skybox = true;
  request.look = {.exposure = -1, .tone_map = frame::ToneMap::kNone};
  const frame::Result result = render(request);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
    return within(color_at(result, x, y), glm::dvec3(srgb_level(0.5)), 2);
  }));
}

// What a flat sample reflects of the white environment, seen at an angle to its normal.
glm::dvec3 albedo(const scene::Model& model, double degrees = 0) {
  return middle(render_all(plain_request({object_of(model, rotated({0, 1, 0}, degrees))}, ortho_camera(3, 3, 0.1))));
}

glm::dvec3 albedo(const Material& material, double degrees = 0) { return albedo(model_of(quad(), material), degrees); }

double schlick(double f0, double degrees) { return f0 + ((1 - f0) * std::pow(1 - std::cos(degrees * kPi / 180), 5)); }

TEST(Reflectance, OfASmoothSurfaceFollowsFresnelFromItsIndexOrItsColour) {
  for (const double degrees : {0, 60, 80}) {
    for (const float ior : {1.0F, 1.5F, 2.4F}) {
      const Material material = changed(dielectric(kBlack, 0), [&](Material& m) { m.ior = ior; });
      EXPECT_TRUE(
          within(albedo(material, degrees), glm::dvec3(schlick(std::pow((ior - 1) / (ior + 1), 2), degrees)), 0.005))
          << degrees << " degrees, index " << ior;
    }
    const glm::dvec3 gold(schlick(1, degrees), schlick(0.7, degrees), schlick(0.3, degrees));
    EXPECT_TRUE(within(albedo(metal({1, 0.7, 0.3}, 0), degrees), gold, 0.005)) << degrees;
    EXPECT_TRUE(within(albedo(specular_glossiness(kBlack, {1, 0.7, 0.3}, 1), degrees), gold, 0.005)) << degrees;
  }
}

TEST(Reflectance, SpecularScalesAllOfItAndItsColourOnlyWhatIsSeenHeadOn) {
  const Material material = changed(dielectric(kBlack, 0), [](Material& m) {
    m.specular = 0.5F;
    m.specular_color = {4, 1, 0};
  });
  for (const double degrees : {0, 75}) {
    EXPECT_TRUE(within(albedo(material, degrees),
                       0.5 * glm::dvec3(schlick(0.16, degrees), schlick(0.04, degrees), schlick(0, degrees)), 0.003));
  }
}

TEST(Clearcoat, ReflectsAsAnIndexOfOneAndAHalfAndDimsWhatIsUnderIt) {
  Material material = lambert({0.5, 0, 0});
  material.emissive = {0, 0, 1};
  material.clearcoat = 0.8F;
  for (const double degrees : {0, 75}) {
    const double coat = 0.8 * schlick(0.04, degrees);
    EXPECT_TRUE(within(albedo(material, degrees), coat + (1 - coat) * glm::dvec3(0.5, 0, 1), 0.004)) << degrees;
  }
}

TEST(Sheen, HasItsOwnColourAndGrowsTowardsTheRim) {
  const Material velvet = changed(lambert(kBlack), [](Material& m) {
    m.sheen_color = {1, 0.5, 0};
    m.sheen_roughness = 0.5F;
  });
  const glm::dvec3 rim = albedo(velvet, 80);
  EXPECT_GT(rim.r, 3 * albedo(velvet).r);
  EXPECT_TRUE(within(rim / rim.r, {1, 0.5, 0}, 0.002));
}

// A film whose index is the root of the base's cancels the reflection of light four times its optical thickness long,
// and has no effect on light twice that long. The eye's green is a band about 545 nm, not one line.
TEST(Iridescence, AQuarterWaveFilmCancelsGreenAndAHalfWaveOneRestoresIt) {
  const auto film = [](float nanometres) {
    return albedo(changed(dielectric(kBlack, 0), [&](Material& m) {
      m.ior = 2.25F;
      m.iridescence = 1;
      m.iridescence_ior = 1.5F;
      m.iridescence_thickness_max = nanometres;
    }));
  };
  const double bare = std::pow(1.25 / 3.25, 2);
  EXPECT_TRUE(within(film(0), glm::dvec3(bare), 0.002));
  const glm::dvec3 quarter = film(545 / 1.5F / 4);
  EXPECT_NEAR(quarter.g, 0, 0.01);
  EXPECT_GT(quarter.b, quarter.g + 0.005);
  const glm::dvec3 half = film(545 / 1.5F / 2);
  EXPECT_NEAR(half.g, bare, 0.015);
  EXPECT_LT(half.b, half.g - 0.02);
}

TEST(Emission, IsFactorTimesStrengthWhateverTheLight) {
  const Material material = changed(emitter({1, 0.5, 0.25}), [](Material& m) { m.emissive_strength = 12; });
  EXPECT_TRUE(within(albedo(material, 50), {12, 6, 3}, 0.02));
}

// A flat sample seen head on, under one lux from a direction.
double lit_from(const scene::Model& model, const glm::dvec3& toward_light) {
  scene::Light light = sun(toward_light, 1);
  light.shadows = false;
  return middle(render_all(dark_request({object_of(model)}, ortho_camera(3, 3, 0.1), {light}))).g;
}

// KHR_materials_anisotropy's lobe for a white mirror seen along +Z, times the cosine. With equal alphas it is GGX.
double ggx(double alpha_x, double alpha_y, const glm::dvec3& toward_light) {
  const glm::dvec3 alpha(alpha_x, alpha_y, 1);
  const glm::dvec3 l = glm::normalize(toward_light);
  const glm::dvec3 h = glm::normalize(l + glm::dvec3(0, 0, 1));
  const double distribution = 1 / (kPi * alpha_x * alpha_y * std::pow(glm::length(h / alpha), 4));
  return distribution * 0.5 / (l.z + glm::length(l * alpha)) * l.z;
}

// Multiple scattering adds about a hundredth at this roughness.
TEST(Highlight, IsTheGgxLobeOfTheRoughnessSquared) {
  const Material coat = changed(lambert(kBlack), [](Material& m) {
    m.clearcoat = 1;
    m.clearcoat_roughness = 0.3F;
  });
  for (const glm::dvec3 light : {glm::dvec3(0, 0, 1), {0.1, 0.1, 1}, {-0.6, 0, 1}}) {
    const double lobe = ggx(0.09, 0.09, light);
    EXPECT_NEAR(lit_from(model_of(quad(), metal(kWhite, 0.3F)), light) / lobe, 1, 0.025);
    EXPECT_NEAR(lit_from(model_of(quad(), dielectric(kBlack, 0.3F)), light) / lobe, 0.04, 0.001);
    EXPECT_NEAR(lit_from(model_of(quad(), coat), light) / lobe, 0.04, 0.001);
  }
}

TEST(Anisotropy, StretchesTheHighlightAlongTheTangentTurnedAnticlockwise) {
  const double along = 0.09 + (0.91 * 0.25);
  // What one bounce loses is given back, so a white mirror's lobe is scaled until it reflects everything.
  constexpr int kSteps = 400;
  double one_bounce = 0;
  for (int ring = 0; ring < kSteps; ++ring) {
    for (int step = 0; step < kSteps; ++step) {
      const double tilt = (ring + 0.5) / kSteps * kPi / 2;
      const double around = (step + 0.5) / kSteps * 2 * kPi;
      const glm::dvec3 light(std::sin(tilt) * std::cos(around), std::sin(tilt) * std::sin(around), std::cos(tilt));
      one_bounce += ggx(along, 0.09, light) * std::sin(tilt) * kPi * kPi / (kSteps * kSteps);
    }
  }
  for (const double turn : {0, 30, 90}) {
    const Material brushed{
        .roughness = 0.3F, .anisotropy = 0.5F, .anisotropy_rotation = static_cast<float>(turn * kPi / 180)};
    for (const glm::dvec3 light : {glm::dvec3(0.5, 0, 1), {0, 0.3, 1}, {0.3, 0.2, 1}}) {
      const glm::dvec3 turned = rotated({0, 0, 1}, turn) * glm::dvec4(light, 0);
      EXPECT_NEAR(lit_from(model_of(quad(), brushed), turned) / ggx(along, 0.09, light), 1 / one_bounce, 0.03) << turn;
    }
  }
}

TEST(NormalMap, HasRedRightAndGreenUpIsScaledAndStaysOutOfTheNormalOutput) {
  const glm::dvec3 texel(190, 90, 230);
  for (const float scale : {1.0F, 0.4F}) {
    scene::Model model = model_of(quad(), changed(lambert(), [&](Material& m) { m.normal_scale = scale; }));
    add_texture(model, Slot::kNormal, image_of(1, {glm::ivec4(texel, 255)}));
    const glm::dvec3 normal = glm::normalize((texel / 127.5 - 1.0) * glm::dvec3(scale, scale, 1));
    for (const glm::dvec3 light : {glm::dvec3(0.6, 0, 0.8), {0, 0.6, 0.8}}) {
      EXPECT_NEAR(lit_from(model, light) * kPi, glm::dot(normal, light), 0.005);
    }
    EXPECT_EQ(normal_at(render_all(plain_request({object_of(model)}, ortho_camera(3, 3))), 1, 1), glm::vec3(0, 0, 1));
  }
}

TEST(NormalMap, OfTheClearcoatMovesItsHighlightAlone) {
  scene::Model model = model_of(quad(), changed(lambert(glm::vec3(0.5F)), [](Material& m) {
                                  m.clearcoat = 1;
                                  m.clearcoat_roughness = 0.3F;
                                }));
  const glm::dvec3 texel(160, 110, 250);
  add_texture(model, Slot::kClearcoatNormal, image_of(1, {glm::ivec4(texel, 255)}));
  const glm::dvec3 mirrored = glm::reflect(glm::dvec3(0, 0, -1), glm::normalize(texel / 127.5 - 1.0));
  const double peak = 0.04 * ggx(0.09, 0.09, {0, 0, 1}) / glm::normalize(texel / 127.5 - 1.0).z;
  EXPECT_NEAR(lit_from(model, mirrored), peak + (0.96 * 0.5 * mirrored.z / kPi), 0.01);
}

TEST(OcclusionMap, DimsTheEnvironmentByItsStrengthAndLeavesLightsAlone) {
  scene::Model model = model_of(quad(), changed(lambert(), [](Material& m) { m.occlusion_strength = 0.5F; }));
  add_texture(model, Slot::kOcclusion, image_of(1, {{51, 255, 255, 255}}));
  EXPECT_TRUE(within(albedo(model), glm::dvec3(0.6), 0.005));
  EXPECT_NEAR(lit_from(model, {0, 0, 1}) * kPi, 1, 0.005);
}

// A texture of one texel must act as a factor does. The channels differ enough for a wrong one to show.
struct MapCase {
  std::string name;
  Material material;
  std::vector<Slot> slots;
  std::function<void(Material&)> as_factors;
};

std::ostream& operator<<(std::ostream& stream, const MapCase& map) { return stream << map.name; }

const glm::ivec4 kTexel(204, 102, 153, 51);
const glm::vec4 kData = glm::vec4(kTexel) / 255.0F;
const glm::vec3 kColor(linear_light(kTexel.r), linear_light(kTexel.g), linear_light(kTexel.b));

class Maps : public testing::TestWithParam<MapCase> {};

INSTANTIATE_TEST_SUITE_P(
    , Maps,
    testing::Values(MapCase{"Core",
                            {.emissive = glm::vec3(0.3F)},
                            {Slot::kMetallicRoughness, Slot::kEmissive},
                            [](Material& m) {
                              m.roughness = kData.g;
                              m.metallic = kData.b;
                              m.emissive *= kColor;
                            }},
                    MapCase{"SpecularGlossiness",
                            specular_glossiness(glm::vec3(0.2F), kWhite, 1),
                            {Slot::kSpecularGlossiness},
                            [](Material& m) {
                              m.specular_color = kColor;
                              m.glossiness = kData.a;
                            }},
                    MapCase{"Specular",
                            {.base_color = {kBlack, 1}, .metallic = 0, .roughness = 0.3F, .ior = 3},
                            {Slot::kSpecular, Slot::kSpecularColor},
                            [](Material& m) {
                              m.specular = kData.a;
                              m.specular_color = kColor;
                            }},
                    MapCase{"Clearcoat",
                            {.base_color = {kBlack, 1}, .clearcoat = 1, .clearcoat_roughness = 1},
                            {Slot::kClearcoat, Slot::kClearcoatRoughness},
                            [](Material& m) {
                              m.clearcoat = kData.r;
                              m.clearcoat_roughness = kData.g;
                            }},
                    MapCase{"Sheen",
                            {.base_color = {kBlack, 1}, .sheen_color = kWhite, .sheen_roughness = 1},
                            {Slot::kSheenColor, Slot::kSheenRoughness},
                            [](Material& m) {
                              m.sheen_color = kColor;
                              m.sheen_roughness = kData.a;
                            }},
                    MapCase{"Volume",
                            {.metallic = 0,
                             .roughness = 0,
                             .transmission = 1,
                             .thickness = 1,
                             .attenuation_distance = 1,
                             .attenuation_color = {0.9, 0.3, 0.05}},
                            {Slot::kTransmission, Slot::kThickness},
                            [](Material& m) {
                              m.transmission = kData.r;
                              m.thickness = kData.g;
                            }},
                    MapCase{"Iridescence",
                            {.base_color = {kBlack, 1}, .roughness = 0.3F, .iridescence = 1, .iridescence_ior = 2},
                            {Slot::kIridescence, Slot::kIridescenceThickness},
                            [](Material& m) {
                              m.iridescence = kData.r;
                              m.iridescence_thickness_max = glm::mix(100.0F, 400.0F, kData.g);
                            }},
                    MapCase{"Anisotropy",
                            {.roughness = 0.2F, .anisotropy = 1, .anisotropy_rotation = 1},
                            {Slot::kAnisotropy},
                            [](Material& m) {
                              m.anisotropy = kData.b;
                              m.anisotropy_rotation += std::atan2((2 * kData.g) - 1, (2 * kData.r) - 1);
                            }}),
    testing::PrintToStringParamName());

TEST_P(Maps, EachReadsItsOwnChannelsInItsOwnColourSpace) {
  const auto picture = [](const Material& material, const std::vector<Slot>& slots) {
    scene::Model model = model_of(shape(scene::ShapeKind::kSphere), material);
    for (const Slot slot : slots) add_texture(model, slot, image_of(1, {kTexel}));
    frame::Request request = plain_request({object_of(std::move(model))}, ortho_camera(32, 32));
    request.lighting = {.environment = studio_environment(), .skybox = true};
    return render_all(request);
  };
  const MapCase& map = GetParam();
  const frame::Result textured = picture(map.material, map.slots);
  EXPECT_LE(largest_difference(textured, picture(changed(map.material, map.as_factors), {})), 2);
  EXPECT_GT(largest_difference(textured, picture(map.material, {})), 20);
}

TEST(Choices, AVariantAnAnimatedFactorAndAnOverrideEachReachThePicture) {
  scene::Model model = model_of(quad(), lambert(kRed));
  model.materials.push_back(lambert(kGreen));
  model.variants = {"green"};
  model.primitives[0].variant_materials = {1};
  model.animations = {{.channels = {{.property = scene::Animated::kMaterial,
                                     .offset = offsetof(Material, base_color),
                                     .width = 4,
                                     .times = {0, 1},
                                     .values = {1, 0, 0, 1, 0, 0, 1, 1}}},
                       .duration = 1}};
  std::vector objects(4, object_of(model));
  objects[1].variant = 0;
  objects[2].time = 0.25;
  objects[3].material.base_color = kBlue;
  for (int i = 0; i < 4; ++i) objects[i].world_from_object = translated({i - 1.5, 0, 0});
  const std::array<glm::dvec3, 4> colors{kRed, kGreen, glm::dvec3(0.75, 0, 0.25), kBlue};
  EXPECT_TRUE(radiance_is(render_all(plain_request(objects, ortho_camera(4, 1))), 0.005,
                          [&](uint32_t x, uint32_t) { return colors.at(x); }));
}

// Two maps that each read another set, whichever two those are.
TEST(Coordinates, EachSetReachesItsOwnTexture) {
  for (const auto& [first, second] : {std::pair(0U, 1U), {7U, 2U}}) {
    scene::Primitive primitive = quad();
    const std::vector<glm::vec2> across = std::exchange(primitive.uvs[0], {});
    primitive.uvs[first] = across;
    for (const glm::vec2& uv : across) primitive.uvs[second].emplace_back(uv.y, uv.x);
    scene::Material material = lambert({1, 0, 0});
    material.emissive = {0, 0, 1};
    scene::Model model = model_of(primitive, material);
    const scene::Image halves = image_of(2, {{0, 0, 0, 255}, {255, 255, 255, 255}});
    add_texture(model, scene::Slot::kBaseColor, halves).uv_set = first;
    add_texture(model, scene::Slot::kEmissive, halves).uv_set = second;
    const frame::Result result = render_all(plain_request({object_of(model)}, ortho_camera(2, 2)));
    EXPECT_TRUE(radiance_is(result, 0.02, [](uint32_t x, uint32_t y) { return glm::dvec3(x, 0, y); })) << first;
  }
}

TEST(Coordinates, ReachTheHolesOfDepthAndIds) {
  for (const scene::AlphaMode mode : {scene::AlphaMode::kMask, scene::AlphaMode::kBlend}) {
    scene::Material material = lambert();
    material.alpha_mode = mode;
    scene::Model model = model_of(quad(), material);
    add_texture(model, scene::Slot::kBaseColor, image_of(2, {{255, 255, 255, 0}, {255, 255, 255, 255}}));
    const frame::Result result = render_all(plain_request({object_of(model)}, ortho_camera(2, 1, 0.5)));
    EXPECT_EQ(result.id, (std::vector{0U, 1U}));
    EXPECT_EQ(result.depth, (std::vector{0.0F, 2.0F}));
  }
}

}  // namespace
}  // namespace offstage::test
