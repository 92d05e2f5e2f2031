// Shadows that rays cast: of lights and suns, through glass, and on the ground.
#include <algorithm>

#include "renderer/scene/framing.h"
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using frame::Quality;
using scene::LightKind;
using scene::ShapeKind;
using Value = std::optional<glm::dvec3>;

constexpr auto kWhite = static_cast<float>(kPi);  // The lux that make a white surface's radiance 1.

scene::Object wall(float size = 4) { return object_of(quad(size, size), lambert()); }

// Behind the camera, over where x < 0.
scene::Object half_screen(const scene::Material& material, double z = 3) {
  return object_of(quad(2, 2), material, translated({-1, 0, z}));
}

frame::Result lit(const std::vector<scene::Object>& objects, const scene::Camera& camera, const scene::Light& light,
                  Quality quality = Quality::kStandard) {
  frame::Request request = dark_request(objects, camera, {light});
  request.look = {
      .samples = 1, .quality = quality, .ambient_occlusion = false, .paths = 256, .bounces = 0, .denoise = false};
  return render_all(request);
}

// The share of a disc that lies beyond a straight edge, `t` radii from its centre.
double segment(double t) {
  t = std::clamp(t, -1.0, 1.0);
  return 0.5 + ((std::asin(t) + (t * std::sqrt(1 - (t * t)))) / kPi);
}

TEST(Shadows, AreExactToThePixelOnAFloorOfAnySizeAnywhere) {
  for (const auto& [size, place] : {std::pair(2.0F, 0.0), {20.0F, 0.0}, {2000.0F, 0.0}, {20.0F, 5e6}}) {
    const glm::dmat4 far_off = translated({place, place, 0}) * rotated({1, 2, 3}, 25);
    const scene::Camera near_origin = ortho_camera(40, 40, 0.5);
    scene::Camera camera = near_origin;
    camera.world_from_camera = far_off * camera.world_from_camera;
    const std::vector objects{object_of(quad(size, size), lambert(), far_off),
                              object_of(quad(0.2F, 0.2F), lambert(), far_off * translated({0, 0, 3}))};
    EXPECT_TRUE(radiance_is(lit(objects, camera, sun(far_off * glm::dvec4(0, 0, 1, 0), kWhite)), 0.003,
                            [&](uint32_t x, uint32_t y) {
                              const glm::dvec3 off = glm::abs(on_wall(near_origin, x, y));
                              return glm::dvec3(std::max(off.x, off.y) < 0.1 ? 0 : 1);
                            }))
        << size << " m wide, at " << place;
  }
}

TEST(Shadows, FallFromEveryOneOfTheMostLights) {
  const std::vector<scene::Light> lights(
      frame::kMaxLights,
      {.kind = LightKind::kPoint, .intensity = 100 * kWhite / frame::kMaxLights, .position = {0, 0, 10}});
  const frame::Result result = render_all(dark_request({wall(), half_screen(lambert())}, ortho_camera(8, 8), lights));
  EXPECT_TRUE(radiance_is(result, 0.01, [](uint32_t x, uint32_t) { return glm::dvec3(x < 4 ? 0 : 1); }));
}

TEST(Shadows, HaveSmoothEdgesWithSeveralSamples) {
  frame::Request request = dark_request({wall(), object_of(quad(2, 2), lambert(), translated({-1 + (0.5 / 8), 0, 3}))},
                                        ortho_camera(8, 8), {sun({0, 0, 1}, kWhite)});
  request.look.samples = 4;
  EXPECT_NEAR(linear_at(render_all(request), 4, 1).g, 0.5, 0.01);
}

TEST(Shadows, HaveThePenumbraOfTheLightsSize) {
  const scene::Camera camera = ortho_camera(48, 8, 1.0 / 6);
  scene::Light far_light = sun({0, 0, 1}, kWhite);
  far_light.radius = 0.1F;
  const scene::Light lamp{.kind = LightKind::kPoint, .intensity = 900 * kWhite, .radius = 2.7F, .position = {0, 0, 30}};
  for (const Quality quality : qualities()) {
    const double tolerance = quality == Quality::kHigh ? 0.03 : 0.07;
    for (const scene::Light& light : {far_light, lamp}) {
      // Either's penumbra reaches 0.3 m each way.
      EXPECT_TRUE(
          radiance_is(lit({wall(), half_screen(lambert())}, camera, light, quality), tolerance,
                      [&](uint32_t x, uint32_t y) { return glm::dvec3(segment(on_wall(camera, x, y).x / 0.3)); }))
          << "quality " << static_cast<int>(quality) << ", kind " << static_cast<int>(light.kind);
    }
  }
}

// A sun of one degree, ten metres from the screen, has a penumbra of 17 cm each way.
TEST(Shadows, OfASunInTheEnvironmentAreASunsAtEitherQuality) {
  const double radius = kPi / 180;
  const auto environment =
      std::make_shared<const scene::Environment>(scene::prefilter(panorama_of(1024, [&](const glm::vec3& direction) {
        return glm::vec3(direction.z > std::cos(radius) ? 1 / (radius * radius) : 0);
      })));
  const scene::Camera camera = ortho_camera(32, 4, 0.125);
  frame::Request request = plain_request({wall(), half_screen(lambert(glm::vec3(0)), 10)}, camera);
  request.lighting.environment = environment;
  request.look.paths = 256;
  for (const Quality quality : qualities()) {
    request.look.quality = quality;
    const frame::Result result = render_all(request);
    const double full = linear_at(result, 31, 2).g;
    EXPECT_NEAR(full, 1, 0.1);
    EXPECT_TRUE(radiance_is(result, 0.15, [&](uint32_t x, uint32_t y) -> Value {
      const double t = on_wall(camera, x, y).x / (10 * radius);
      if (t < -1.5 && linear_at(result, x, y).g > 0.001) return glm::dvec3(-1);
      return glm::dvec3(full * segment(t));
    })) << static_cast<int>(quality);
  }
}

TEST(Shadows, OfGlassAndBlendedSurfacesAreLighterAndTinted) {
  scene::Material solid = glass();
  solid.thickness = 1;
  solid.attenuation_color = {1, 0.5, 0.25};
  solid.attenuation_distance = 0.25F;
  const scene::Object block = object_of(shape(ShapeKind::kBox), solid, translated({-1, 0, 3}) * scaled({2, 2, 0.5}));
  const std::vector<std::pair<std::vector<scene::Object>, glm::dvec3>> cases{
      {{half_screen(glass({1, 0.5, 0.2}))}, 0.96 * glm::dvec3(1, 0.5, 0.2)},
      {{half_screen(blended(lambert(), 0.25F)), half_screen(blended(lambert(), 0.5F), 4)}, glm::dvec3(0.375)},
      {{block}, 0.96 * 0.96 * glm::dvec3(1, 0.25, 0.0625)},
      {{half_screen(glass()), half_screen(lambert(), 4)}, glm::dvec3(0)}};
  for (const Quality quality : qualities()) {
    for (auto [objects, share] : cases) {
      objects.push_back(wall());
      EXPECT_TRUE(radiance_is(lit(objects, ortho_camera(4, 4), sun({0, 0, 1}, kWhite), quality), 0.005,
                              [&, &passed = share](uint32_t x, uint32_t) { return x < 2 ? passed : glm::dvec3(1); }))
          << "quality " << static_cast<int>(quality) << ", green " << share.g;
    }
  }
}

TEST(Shadows, FallOnALitLineWhichMayBeBlended) {
  scene::Primitive line = primitive_of({{-1, 1.0 / 16, 1}, {1, 1.0 / 16, 1}}, scene::Topology::kLines);
  line.shape.normals.assign(2, {0, 0, 1});
  const auto picture = [&](const scene::Material& material) {
    return render(dark_request({object_of(line, material), half_screen(lambert())}, ortho_camera(8, 8),
                               {sun({0, 0, 1}, kWhite)}));
  };
  const frame::Result shaded = picture(blended(lambert(), 0.5F));
  EXPECT_TRUE(within4(color_at(shaded, 1, 3), {0, 0, 0, 127.5}, 1));
  EXPECT_TRUE(within4(color_at(shaded, 6, 3), {255, 255, 255, 127.5}, 1));
  EXPECT_TRUE(within4(color_at(picture(blended(unlit(), 0.5F)), 1, 3), {255, 255, 255, 127.5}, 1));
}

TEST(Shadows, FollowAMorphAndAFlattenedOrMirroredNode) {
  scene::Primitive card = quad(2, 2);
  card.targets.push_back({.offsets = {.positions = std::vector(4, glm::vec3(-2, 0, 0))}});
  scene::Model morphed = model_of(card, lambert());
  morphed.nodes[0].weights = {1};
  scene::Model both = model_of(quad(4, 4), lambert());
  both.nodes[add_node(both, quad(2, 2), lambert())].matrix = translated({-1, 0, 3}) * scaled({-1, 1, 1});
  const scene::Object flat = object_of(shape(ShapeKind::kBox), lambert(), translated({-1, 0, 3}) * scaled({2, 2, 0}));
  for (const auto& objects :
       {std::vector{wall(), object_of(morphed, translated({1, 0, 3}))}, {object_of(both)}, {wall(), flat}}) {
    EXPECT_TRUE(radiance_is(lit(objects, ortho_camera(8, 8), sun({0, 0, 1}, kWhite)), 0.003,
                            [](uint32_t x, uint32_t) { return glm::dvec3(x < 4 ? 0 : 1); }));
  }
}

// A disc of radius r, at a height h, hides r^2 / (r^2 + h^2) of the light under its centre. The sky has 48 parts,
// each of which is hidden or not.
TEST(AmbientOcclusion, CountsWhatIsOutOfSight) {
  const scene::Object roof = object_of(shape(ShapeKind::kCylinder), lambert(glm::vec3(0)),
                                       translated({0, 0, 3}) * rotated({1, 0, 0}, 90) * scaled({6, 0.01, 6}));
  frame::Request request = plain_request({wall(), roof}, ortho_camera(16, 16, 0.1));
  request.look.ambient_occlusion = true;
  const frame::Result result = render_all(request);
  EXPECT_EQ(result.statistics.pieces_culled, 1U);
  EXPECT_TRUE(within(middle(result), glm::dvec3(0.5), 0.06));

  request.scene = scene::pose(std::vector{object_of(quad(4, 4), blended(lambert(), 1)), roof}).scene;
  EXPECT_TRUE(within(middle(render_all(request)), glm::dvec3(0.5), 0.06)) << "on a blended surface";
}

// The lamp is 11 degrees across, too wide for a sun, and gives nearly all the light.
TEST(AmbientOcclusion, CastsASoftBoxsShadowWhichGlassTints) {
  const auto lamp = [](const glm::vec3& direction) { return glm::vec3(direction.z > std::cos(0.1F) ? 100 : 0); };
  const auto environment = std::make_shared<const scene::Environment>(scene::prefilter(panorama_of(512, lamp)));
  for (const auto& [material, share] :
       {std::pair(lambert(glm::vec3(0)), glm::dvec3(0)), {glass({1, 0.5, 0}), {0.96, 0.48, 0}}}) {
    frame::Request request = plain_request({wall(), half_screen(material)}, ortho_camera(64, 16, 0.5));
    request.lighting.environment = environment;
    request.look.ambient_occlusion = true;
    const frame::Result result = render_all(request);
    EXPECT_TRUE(within(linear_at(result, 56, 8), glm::dvec3(1), 0.05));
    EXPECT_TRUE(within(linear_at(result, 8, 8), share, 0.1));
  }
}

TEST(AmbientOcclusion, IsTheSameFromEverySide) {
  const std::vector objects{object_of(shape(ShapeKind::kPlane), lambert(glm::vec3(0.5)), scaled({3, 1, 3})),
                            object_of(shape(ShapeKind::kBox), lambert(glm::vec3(0)), translated({0, 0.5, -0.7}))};
  std::vector<double> seen;
  for (const double turn : {-70, 0, 60}) {
    frame::Request request = plain_request(objects, orbited(ortho_camera(32, 32, 0.2), turn, 50));
    request.look.ambient_occlusion = true;
    seen.push_back(middle(render_all(request)).g);
  }
  EXPECT_LT(seen[0], 0.4);
  EXPECT_LT(std::ranges::max(seen) - std::ranges::min(seen), 0.02);
}

scene::Object crate(const scene::Material& material = lambert()) {
  return object_of(shape(ShapeKind::kBox), material, translated({0, 0.5, 0}));
}

double alpha_at(const frame::Result& result, const scene::Camera& from_above, const glm::dvec2& place) {
  const glm::uvec2 pixel(place * from_above.focal + from_above.principal + 0.5);
  return linear_at(result, pixel.x, pixel.y).a;
}

TEST(GroundShadow, FollowsEachLightByItsShareOfTheFloorsLight) {
  const scene::Camera camera = orbited(ortho_camera(64, 64, 4), 0, 90);
  const std::vector lights{sun({1, 1, 0}, 3), sun({0, 1, 1}, 1)};
  for (const Quality quality : qualities()) {
    frame::Request request = dark_request({crate()}, camera, lights);
    request.lighting.ground_shadow = 1;
    request.look.quality = quality;
    const frame::Result result = render_all(request);
    EXPECT_NEAR(alpha_at(result, camera, {-1, 0}), 0.75, 0.005);
    EXPECT_NEAR(alpha_at(result, camera, {0, -1}), 0.25, 0.005);
    EXPECT_EQ(alpha_at(result, camera, {1, 1}), 0);
  }
}

TEST(GroundShadow, OfGlassIsTinted) {
  const scene::Camera camera = orbited(ortho_camera(32, 32, 4), 0, 90);
  frame::Request request = dark_request({crate(glass({1, 0.5, 0.5}))}, camera, {sun({1, 1, 0}, 3)});
  request.lighting.ground_shadow = 1;
  request.look.background = glm::vec3(1);
  const glm::ivec4 color = color_at(render(request), 8, 16);
  EXPECT_GT(color.r, color.g + 60);
  EXPECT_EQ(color.g, color.b);
}

// Beside a wall, half of the sky is hidden.
TEST(GroundShadow, IsDarkAtTheContactAndFallsOffSmoothly) {
  const scene::Camera camera = orbited(ortho_camera(256, 256, 3), 0, 90);
  frame::Request request = plain_request({crate()}, camera);
  request.lighting.ground_shadow = 1;
  const frame::Result result = render_all(request);
  EXPECT_GT(linear_at(result, 171, 128).a, 0.45);
  for (uint32_t x = 172; x < 255; ++x) {
    EXPECT_LE(linear_at(result, x + 1, 128).a, linear_at(result, x, 128).a + 0.002) << x;
  }
}

TEST(GroundShadow, HasFadedOutAtTheBorderOfAFittedPicture) {
  frame::Request request = plain_request({crate()}, {}, {sun({3, 1, 1}, 2)});
  request.camera = scene::frame_camera({.width = 96, .height = 64}, scene::still(request.scene)).camera;
  request.lighting.ground_shadow = 1;
  request.look.background = glm::vec3(1);
  const auto shaded_border = [&] {
    const frame::Result result = render(request);
    return count_pixels(result, [&](uint32_t x, uint32_t y) {
      return (x == 0 || x == 95 || y == 0 || y == 63) && color_at(result, x, y) != glm::ivec4(255);
    });
  };
  EXPECT_EQ(shaded_border(), 0);
  request.camera.fitted = false;
  EXPECT_GT(shaded_border(), 10);
}

}  // namespace
}  // namespace offstage::test
