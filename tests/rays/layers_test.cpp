// Blending and glass in the order that a ray meets them. Head on, glass reflects 0.04 and passes 0.96.
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using frame::Quality;
using scene::ShapeKind;

scene::Material solid(float ior, const glm::vec3& left_after_a_metre = glm::vec3(1)) {
  scene::Material material = glass();
  material.thickness = 7;  // A solid's own shape counts, not this.
  material.ior = ior;
  material.attenuation_color = left_after_a_metre;
  material.attenuation_distance = 1;
  return material;
}

scene::Object block(const scene::Material& material, double from, double to, double width = 4) {
  return object_of(shape(ShapeKind::kBox), material,
                   translated({0, 0, (from + to) / 2}) * scaled({width, width, to - from}));
}

scene::Object sheet(const scene::Material& material, double z) {
  return object_of(quad(4, 4), material, translated({0, 0, z}));
}

double passes(double from, double to) { return 1 - std::pow((from - to) / (from + to), 2); }

class EitherQuality : public testing::TestWithParam<Quality> {
 protected:
  // With no bounce, a path through glass brings what a ray at standard quality does.
  static frame::Request request_for(const std::vector<scene::Object>& objects,
                                    const scene::Camera& camera = ortho_camera(4, 4)) {
    frame::Request request = dark_request(objects, camera, {});
    request.look = {.quality = GetParam(),
                    .ambient_occlusion = false,
                    .tone_map = frame::ToneMap::kNone,
                    .paths = 16,
                    .bounces = 0,
                    .denoise = false};
    return request;
  }
  static glm::dvec3 seen(const std::vector<scene::Object>& objects) { return middle(render_all(request_for(objects))); }
};

INSTANTIATE_TEST_SUITE_P(, EitherQuality, testing::Values(Quality::kStandard, Quality::kHigh),
                         [](const auto& each) { return each.param == Quality::kHigh ? "High" : "Standard"; });

TEST_P(EitherQuality, SurfacesThatCrossAreInOrderOnEachSide) {
  const frame::Result result = render_all(request_for(
      {object_of(quad(4, 4), blended(unlit(kRed), 0.7F), rotated({0, 1, 0}, 20)),
       object_of(quad(4, 4), blended(unlit(kBlue), 0.7F), rotated({0, 1, 0}, -20)), sheet(unlit({0, 0, 0, 1}), -1)}));
  EXPECT_TRUE(radiance_is(
      result, 0.002, [](uint32_t x, uint32_t) { return x < 2 ? glm::dvec3(0.7, 0, 0.21) : glm::dvec3(0.21, 0, 0.7); }));
}

TEST_P(EitherQuality, OneBlendedObjectShowsInsideAnother) {
  scene::Material outer = blended(unlit(kRed), 0.5F);
  outer.double_sided = true;
  EXPECT_TRUE(within(
      seen({block(outer, -1, 1), block(blended(unlit(kGreen), 0.5F), -0.5, 0.5, 2), sheet(unlit({0, 0, 0, 1}), -2)}),
      {0.625, 0.25, 0}, 0.002));
}

TEST_P(EitherQuality, DecalsInOnePlaneLieInTheOrderThatTheyAreListed) {
  const glm::dmat4 tilt = rotated({1, 2, 0}, 55);
  const frame::Result result = render_all(
      request_for({object_of(quad(5, 6), blended(unlit(kRed), 0.5F), tilt), object_of(quad(9, 9), unlit(kBlue), tilt),
                   object_of(quad(7, 5), blended(unlit(kGreen), 0.5F), tilt)},
                  pinhole_camera(24, 24, 60)));
  EXPECT_TRUE(radiance_is(result, 0.002, [](uint32_t, uint32_t) { return glm::dvec3(0.25, 0.5, 0.25); }));
}

TEST_P(EitherQuality, AHundredLayersAllCountAndMoreThanTheLimitLoseNoLight) {
  for (const auto& [count, met] : {std::pair(100, 100), {300, 256}}) {
    std::vector objects{sheet(unlit(), -1)};
    for (int i = 0; i < count; ++i) objects.push_back(sheet(blended(unlit(kRed), 0.01F), 0.003 * i));
    const double left = std::pow(0.99, met);
    EXPECT_TRUE(within(seen(objects), {1, left, left}, 0.004)) << count;
  }
}

// Each sheet gets what the ones before it leave, and is seen through them.
TEST_P(EitherQuality, ManyLayersUnderSoftLightsAreLit) {
  std::vector objects{sheet(unlit({0, 0, 1, 1}), -1)};
  double sum = 0;
  for (int i = 0; i < 50; ++i) {
    objects.push_back(sheet(blended(lambert(kRed), 0.05F), 0.01 * i));
    sum += 0.05 * std::pow(0.95, 2 * i);
  }
  scene::Light light = sun({0, 0, 1}, static_cast<float>(kPi / 3));
  light.radius = 0.05F;
  frame::Request request = request_for({});
  request.scene = scene::pose(objects, {.lights = std::array{light, light, light}}).scene;
  request.look.paths = 256;
  const double tolerance = GetParam() == Quality::kHigh ? 0.05 : 0.12;
  EXPECT_TRUE(radiance_is(render_all(request), tolerance,
                          [&](uint32_t, uint32_t) { return glm::dvec3(sum, 0, std::pow(0.95, 50)); }));
}

TEST_P(EitherQuality, ALineShowsThroughASolidAndUnderABlendedSurface) {
  const scene::Object line =
      object_of(primitive_of({{-1, 1.0 / 8, -1}, {1, 1.0 / 8, -1}}, scene::Topology::kLines), unlit(kRed));
  const auto on_line = [&](const scene::Object& before) {
    return glm::dvec3(linear_at(render_all(request_for({line, before})), 2, 1));
  };
  EXPECT_TRUE(within(on_line(sheet(blended(unlit(kBlue), 0.75F), 0)), {0.25, 0, 0.75}, 0.004));
  EXPECT_TRUE(within(on_line(block(solid(1.5), 0, 1)), {0.92, 0, 0}, 0.02));
}

TEST_P(EitherQuality, GlassShowsGlassBehindIt) {
  EXPECT_TRUE(within(seen({sheet(glass({1, 1, 0.5}), 1), sheet(glass({1, 0.2, 1}), 0), sheet(unlit(), -1)}),
                     0.96 * 0.96 * glm::dvec3(1, 0.2, 0.5), 0.004));
}

TEST_P(EitherQuality, ASolidAbsorbsOverTheWayThroughItAndTakesItsColourOnce) {
  scene::Material material = solid(1.5, {1, 0.5, 0.25});
  material.base_color = {0.5, 1, 1, 1};
  EXPECT_TRUE(
      within(seen({block(material, -1, 1), sheet(unlit(), -2)}), 0.96 * 0.96 * glm::dvec3(0.5, 0.25, 0.0625), 0.004));
}

// However the drink is modelled, light passes from glass straight into it, and only the drink absorbs.
TEST_P(EitherQuality, ADrinkShowsInItsGlassWhetherItTouchesOrOverlapsTheWalls) {
  const scene::Material drink = solid(1.33F, {1, 0.5, 0.25});
  const double interfaces = std::pow(passes(1, 1.5) * passes(1.5, 1.33), 2);
  for (const double overlap : {0.0, 0.002}) {
    scene::Model cup = model_of(shape(ShapeKind::kBox), solid(1.5));
    cup.nodes[0].instances = {translated({0, 0, 0.6}) * scaled({4, 4, 0.2}),
                              translated({0, 0, -0.6}) * scaled({4, 4, 0.2})};
    EXPECT_TRUE(within(seen({object_of(cup), block(drink, -0.5 - overlap, 0.5 + overlap, 3), sheet(unlit(), -2)}),
                       interfaces * glm::dvec3(1, 0.5, 0.25), 0.006))
        << overlap;
  }
}

TEST_P(EitherQuality, ASolidShowsWhatItRestsOn) {
  const glm::dvec3 color = seen({block(solid(1.5), 0, 1), sheet(unlit(kRed), 0), sheet(unlit(kBlue), -1)});
  EXPECT_TRUE(within(color, {0.96, 0, 0}, 0.004));
}

TEST_P(EitherQuality, ABallTurnsWhatIsBehindItUpsideDown) {
  const frame::Result result = render_all(request_for(
      {object_of(shape(ShapeKind::kSphere), solid(1.5)), object_of(quad(20, 10), unlit(kRed), translated({0, 5, -3})),
       object_of(quad(20, 10), unlit(kBlue), translated({0, -5, -3}))},
      ortho_camera(16, 16)));
  EXPECT_TRUE(within(linear_at(result, 0, 0), {1, 0, 0}, 0.002));
  EXPECT_TRUE(within(linear_at(result, 8, 5), {0, 0, 0.92}, 0.03));
}

TEST_P(EitherQuality, AClearBallHasARimOnAWhitePageAndOnNone) {
  frame::Request request = request_for({object_of(shape(ShapeKind::kSphere), solid(1.5))}, ortho_camera(32, 32));
  request.lighting = {.environment = studio_environment()};
  const frame::Result bare = render(request);
  EXPECT_LT(color_at(bare, 16, 16).a, 30);
  EXPECT_GT(count_pixels(bare, [&](uint32_t x, uint32_t y) { return color_at(bare, x, y).a > 240; }), 80);
  request.look.background = glm::vec3(1);
  const frame::Result on_white = render(request);
  EXPECT_GT(color_at(on_white, 16, 16).g, 235);
  EXPECT_GT(count_pixels(on_white, [&](uint32_t x, uint32_t y) { return color_at(on_white, x, y).g < 200; }), 40);
}

TEST_P(EitherQuality, OneShaderGivesEachMaterialItsOwnLayersAndMaps) {
  std::vector<scene::Material> materials(5, dielectric({0.8, 0.4, 0.2}, 0.5F));
  materials[1].clearcoat = 1;
  materials[2].sheen_color = {0, 1, 0};
  materials[2].sheen_roughness = 0.5F;
  materials[3] = {.shading = scene::Shading::kSpecularGlossiness,
                  .base_color = {0, 0, 0.5, 1},
                  .glossiness = 0.5F,
                  .specular_color = {0.5, 0.1, 0}};
  materials[4] = metal({0.2, 0.9, 0.9}, 0.4F);
  materials[4].anisotropy = 0.8F;
  const auto row = [&](bool by_rays) {
    std::vector<scene::Object> objects;
    for (const scene::Material& material : materials) {
      scene::Model model = model_of(quad(), by_rays ? blended(material, 1) : material);
      if (objects.empty()) add_texture(model, scene::Slot::kNormal, image_of(1, {{180, 128, 240, 255}}));
      if (objects.size() == 1) add_texture(model, scene::Slot::kBaseColor, image_of(1, {{100, 200, 255, 255}}));
      objects.push_back(object_of(model, translated({static_cast<double>(objects.size()) - 2, 0, 0})));
    }
    frame::Request request = request_for({}, ortho_camera(5, 1));
    request.scene = scene::pose(objects, {.lights = std::array{sun({0.4, 0.3, 1}, 2)}}).scene;
    if (!by_rays) request.look.quality = Quality::kStandard;
    return render_all(request);
  };
  const frame::Result drawn = row(false);
  EXPECT_TRUE(radiance_is(row(true), 0.006, [&](uint32_t x, uint32_t y) { return linear_at(drawn, x, y); }));
}

TEST(Layers, ReadTexturesAsASamplerDoes) {
  std::vector<glm::ivec4> texels(12 * 5);
  for (int i = 0; i < 12 * 5; ++i) texels[i] = {(i * 97) % 256, (i * 53) % 256, 4 * i, 255};
  for (const scene::Wrap wrap : {scene::Wrap::kRepeat, scene::Wrap::kClamp, scene::Wrap::kMirror}) {
    for (const auto& [filter, scale] :
         {std::pair(scene::Filter::kLinear, 1.7F), {scene::Filter::kNearest, 1.7F}, {scene::Filter::kLinear, 19.0F}}) {
      const auto picture = [&, filter = filter, scale = scale](const scene::Material& material) {
        scene::Primitive primitive = quad();
        primitive.uvs[3] = std::exchange(primitive.uvs[0], std::vector(4, glm::vec2(0)));
        scene::Model model = model_of(primitive, material);
        scene::TextureRef& ref = add_texture(model, scene::Slot::kBaseColor, image_of(12, texels));
        ref = {.image = ref.image,
               .uv_set = 3,
               .sampler = {wrap, wrap, filter},
               .offset = {-0.43, -0.31},
               .scale = {scale, scale * 12 / 5}};
        return render_all(plain_request({object_of(model)}, ortho_camera(32, 32)));
      };
      const frame::Result drawn = picture(unlit());
      EXPECT_TRUE(radiance_is(picture(blended(unlit(), 1)), 0.03,
                              [&](uint32_t x, uint32_t y) { return linear_at(drawn, x, y); }))
          << static_cast<int>(wrap) << " " << static_cast<int>(filter) << " " << scale;
    }
  }
}

TEST(Layers, SmoothAnEdgeThatIsSeenThroughASolid) {
  const scene::Object slanted = object_of(quad(3, 3), unlit(), rotated({0, 0, 1}, 5) * translated({0, -1.5, -2}));
  frame::Request request =
      dark_request({block(solid(1.5), 0, 1), slanted, sheet(unlit({0, 0, 0, 1}), -3)}, ortho_camera(48, 48), {});
  request.look.samples = 4;
  const frame::Result result = render_all(request);
  EXPECT_GT(
      count_pixels(result, [&](uint32_t x, uint32_t y) { return std::abs(linear_at(result, x, y).g - 0.46) < 0.3; }),
      24);
}

}  // namespace
}  // namespace offstage::test
