// Lights and their shadows, the environment, its occlusion, and the ground's shadow.
#include <algorithm>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using frame::Quality;
using scene::LightKind;
using scene::ShapeKind;
using Value = std::optional<glm::dvec3>;

scene::Object white_wall() { return object_of(quad(2, 2), lambert()); }

// What a white matt wall at z = 0 sends back, by KHR_lights_punctual.
glm::dvec3 lit_by(const scene::Light& light, const glm::dvec3& point) {
  const glm::dvec3 full = glm::dvec3(light.color * light.intensity) / kPi;
  if (light.kind == LightKind::kDirectional) return full * -light.direction.z;
  const double distance = glm::distance(point, light.position);
  const glm::dvec3 ray = (point - light.position) / distance;
  double share = -ray.z / (distance * distance);
  if (light.range) share *= std::clamp(1 - std::pow(distance / *light.range, 4), 0.0, 1.0);
  if (light.kind == LightKind::kSpot) {
    const double outer = std::cos(light.outer_cone);
    share *= std::pow(
        std::clamp((glm::dot(ray, light.direction) - outer) / (std::cos(light.inner_cone) - outer), 0.0, 1.0), 2);
  }
  return full * share;
}

const std::vector<scene::Light> kLights{
    sun({3, 1, 1}, 4),
    {.kind = LightKind::kPoint, .color = {1, 0.5, 0.2}, .intensity = 0.4F, .position = {0.2, -0.1, 0.4}},
    {.kind = LightKind::kPoint, .intensity = 0.5F, .range = 0.6F, .position = {-0.2, 0.1, 0.4}},
    {.kind = LightKind::kSpot,
     .color = {0.2, 0.5, 1},
     .intensity = 3,
     .inner_cone = 0.1F,
     .outer_cone = 0.35F,
     .position = {0, -0.6, 0.8},
     .direction = {0, 0.6, -0.8}},
    {.kind = LightKind::kSpot, .intensity = 0.1F, .inner_cone = 0.5F, .outer_cone = 1.4F, .position = {0, 0, 0.2}}};

// Their shadows are on, so a wall that shadowed itself would fail too.
TEST(Lights, EachKindHasItsIntensityFalloffAndCone) {
  const scene::Camera camera = ortho_camera(32, 32);
  for (const scene::Light& light : kLights) {
    EXPECT_TRUE(radiance_is(render_all(dark_request({white_wall()}, camera, {light})), 0.005,
                            [&](uint32_t x, uint32_t y) { return lit_by(light, on_wall(camera, x, y)); }))
        << "light " << &light - kLights.data();
  }
}

TEST(Lights, FewOrManyAddToEachOtherAndToTheEnvironment) {
  const scene::Camera camera = ortho_camera(32, 32);
  for (const std::size_t count : {2, 5, 40}) {
    std::vector<scene::Light> lights;
    for (std::size_t i = 0; i < count; ++i) {
      lights.push_back(kLights[i % kLights.size()]);
      lights.back().shadows = i < 5;
    }
    EXPECT_TRUE(radiance_is(render_all(plain_request({white_wall()}, camera, lights)),
                            0.003 * static_cast<double>(count),
                            [&](uint32_t x, uint32_t y) {
                              glm::dvec3 sum(1);
                              for (const scene::Light& light : lights) sum += lit_by(light, on_wall(camera, x, y));
                              return sum;
                            }))
        << count;
  }
}

// The card is off to the side, so it is culled from the picture, and must cast all the same.
TEST(Shadows, FallWhereTheCasterIsProjected) {
  const scene::Camera camera = ortho_camera(48, 48);
  const glm::dvec3 card(0.8, 0.1, 0.5);
  const std::vector objects{white_wall(), object_of(quad(0.2F, 0.3F), lambert(), translated(card))};
  const glm::dvec3 lamp(1.5, 0.3, 1);
  std::vector<scene::Light> lights{
      sun(lamp, 3), {.kind = LightKind::kSpot, .intensity = 10, .position = lamp, .direction = -glm::normalize(lamp)}};
  lights.push_back({.kind = LightKind::kPoint, .intensity = 10, .position = lamp});
  lights.push_back(sun(lamp, 3));
  lights.back().shadows = false;

  for (const scene::Light& light : lights) {
    int shadowed = 0;
    const frame::Result result = render_all(dark_request(objects, camera, {light}));
    EXPECT_TRUE(radiance_is(result, 0.01,
                            [&](uint32_t x, uint32_t y) -> Value {
                              const glm::dvec3 point = on_wall(camera, x, y);
                              const glm::dvec3 ray =
                                  light.kind == LightKind::kDirectional ? -light.direction : light.position - point;
                              const glm::dvec3 off_card = glm::abs(point + ray * (card.z / ray.z) - card);
                              const double outside = std::max(off_card.x - 0.1, off_card.y - 0.15);
                              if (std::abs(outside) < 1e-4) return {};
                              shadowed += outside < 0 ? 1 : 0;
                              return outside < 0 && light.shadows ? glm::dvec3(0) : lit_by(light, point);
                            }))
        << "light " << &light - lights.data();
    EXPECT_GT(shadowed, 50);
    EXPECT_EQ(result.statistics.pieces_culled, 1U);
  }
}

TEST(Shadows, DoNotSpeckleACurvedSurface) {
  const scene::Light light = sun({2, 1, 1}, 3);
  const frame::Result result =
      render_all(dark_request({object_of(shape(ShapeKind::kSphere), lambert())}, ortho_camera(64, 64), {light}));
  EXPECT_TRUE(radiance_is(result, 0.02, [&](uint32_t x, uint32_t y) {
    return glm::dvec3(3 / kPi * std::max(-glm::dot(glm::dvec3(normal_at(result, x, y)), light.direction), 0.0));
  }));
}

// Its colour gives its direction: red towards +X, green towards +Y and blue towards +Z.
class Compass : public testing::Test {
 protected:
  static frame::Request request_for(const std::vector<scene::Object>& objects, const scene::Camera& camera,
                                    double degrees) {
    static const auto environment = std::make_shared<const scene::Environment>(
        scene::prefilter(panorama_of(128, [](const glm::vec3& direction) { return 0.5F + 0.5F * direction; })));
    frame::Request request = plain_request(objects, camera);
    request.lighting = {.environment = environment, .rotation = degrees * kPi / 180, .intensity = 2, .skybox = true};
    return request;
  }

  // Once it is turned anticlockwise, seen from above, and doubled.
  static glm::dvec3 radiance(const glm::dvec3& direction, double degrees) {
    return 1.0 + glm::dvec3(rotated({0, 1, 0}, -degrees) * glm::dvec4(direction, 0));
  }
};

TEST_F(Compass, TheSkyboxShowsEachDirectionWithNoSeam) {
  for (const double degrees : {0, 70}) {
    for (const auto& [turn, elevation] : {std::pair(0, 0), {90, 0}, {180, 20}, {270, -20}, {30, 90}, {30, -90}}) {
      const scene::Camera camera = orbited(pinhole_camera(33, 33, 16), turn, elevation);
      const frame::Result result = render_all(request_for({}, camera, degrees));
      EXPECT_EQ(color_at(result, 0, 0).a, 255);
      EXPECT_TRUE(radiance_is(result, 0.03,
                              [&](uint32_t x, uint32_t y) {
                                return radiance(
                                    glm::normalize(point_at(camera, {x, y}, 1) - point_at(camera, {x, y}, 0)), degrees);
                              }))
          << degrees << " degrees, from " << turn << ", " << elevation;
    }
  }
}

// The cosine lobe keeps two thirds of a linear gradient.
TEST_F(Compass, AMirrorAndAMattBallAreLitFromTheSameDirections) {
  const scene::Camera camera = orbited(ortho_camera(48, 48), 40, 25);
  const glm::dvec3 forward = -camera.world_from_camera[2];
  for (const double degrees : {0, 70}) {
    for (const bool mirror : {true, false}) {
      const scene::Material material = mirror ? metal(glm::vec3(1), 0) : lambert();
      const frame::Result result =
          render_all(request_for({object_of(shape(ShapeKind::kSphere), material)}, camera, degrees));
      EXPECT_TRUE(radiance_is(result, 0.04,
                              [&](uint32_t x, uint32_t y) -> Value {
                                const glm::dvec3 normal = normal_at(result, x, y);
                                if (glm::dot(normal, forward) > -0.5) return {};
                                return radiance(mirror ? glm::reflect(forward, normal) : normal * (2.0 / 3), degrees);
                              }))
          << degrees << (mirror ? " mirror" : " matt");
    }
  }
}

// A ball of radius r that rests on a floor hides (r / d)^3 of the light at a point d from its centre.
class BallOnAFloor : public testing::Test {
 protected:
  static double hidden(const glm::dvec3& point) { return std::pow(0.5 / glm::distance(point, {0, 0.5, 0}), 3); }

  static scene::Object ball(const scene::Material& material) {
    return object_of(shape(ShapeKind::kSphere), material, translated({0, 0.5, 0}));
  }

  frame::Request request_for(const scene::Material& material, Quality quality,
                             const std::vector<scene::Light>& lights = {}) const {
    frame::Request request = plain_request(
        {ball(material), object_of(shape(ShapeKind::kPlane), material, scaled({3, 1, 3}))}, camera, lights);
    request.look.ambient_occlusion = true;
    request.look.quality = quality;
    return request;
  }

  const scene::Camera camera = orbited(ortho_camera(64, 64, 2.4), 0, 35);
};

// The surfaces are dark, so that the light which bounces between them is negligible.
TEST_F(BallOnAFloor, AmbientOcclusionTakesTheLightThatTheBallHides) {
  for (const Quality quality : qualities()) {
    const double tolerance = quality == Quality::kHigh ? 0.08 : 0.12;
    frame::Request request = request_for(lambert(glm::vec3(1.0F / 64)), quality);
    request.look.exposure = 6;
    request.look.paths = 128;
    const frame::Result result = render_all(request);
    double darkest = 1;
    EXPECT_TRUE(radiance_is(result, tolerance,
                            [&](uint32_t x, uint32_t y) -> Value {
                              // Away from outlines, which are antialiased at high quality.
                              for (const glm::ivec2 step : {glm::ivec2(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
                                const glm::uvec2 other = glm::clamp(glm::ivec2(x, y) + step, 0, 63);
                                if (id_at(result, other.x, other.y) != 2) return {};
                              }
                              const double open = 1 - hidden(point_at(camera, {x, y}, depth_at(result, x, y)));
                              darkest = std::min(darkest, open);
                              return glm::dvec3(open);
                            }))
        << "quality " << static_cast<int>(quality);
    EXPECT_LT(darkest, 0.5);
  }
}

TEST_F(BallOnAFloor, AmbientOcclusionDimsNeitherLightsNorEmission) {
  scene::Material material = lambert({0.3, 0.3, 0});
  material.emissive = {0, 0, 0.5};
  frame::Request request = request_for(material, Quality::kStandard, {sun({0, 1, 2}, 3)});
  request.lighting.intensity = 0;
  const frame::Result occluded = render_all(request);
  request.look.ambient_occlusion = false;
  const frame::Result open = render_all(request);
  EXPECT_GT(middle(open).r, 0.1);
  EXPECT_TRUE(radiance_is(occluded, 0.002, [&](uint32_t x, uint32_t y) { return linear_at(open, x, y); }));
}

TEST_F(BallOnAFloor, AnUnlitBallLightsTheFloorAsAnEmitterDoes) {
  const auto under = [&](const scene::Material& material) {
    frame::Request request =
        plain_request({ball(material), object_of(shape(ShapeKind::kPlane), lambert(), scaled({3, 1, 3}))}, camera);
    request.look.ambient_occlusion = true;
    request.lighting.intensity = 0;
    return render_all(request);
  };
  const frame::Result flat = under(unlit({0.8, 0.4, 0, 1}));
  const frame::Result glowing = under(emitter({0.8, 0.4, 0}));
  const auto floor_is_lit = [&](uint32_t x, uint32_t y) {
    return id_at(flat, x, y) == 2 && linear_at(flat, x, y).r > 0.02;
  };
  EXPECT_GT(count_pixels(flat, floor_is_lit), 50);
  EXPECT_TRUE(radiance_is(flat, 0.002, [&](uint32_t x, uint32_t y) { return linear_at(glowing, x, y); }));
}

TEST_F(BallOnAFloor, OcclusionTakesRoughnessFromAMapAsFromAFactor) {
  const auto with_floor = [&](const scene::Model& floor) {
    frame::Request request = plain_request({ball(lambert({1, 0, 0})), object_of(floor, scaled({3, 1, 3}))}, camera);
    request.look.ambient_occlusion = true;
    return render_all(request);
  };
  const auto floor_of = [](scene::Shading shading, float roughness) {
    scene::Material material = metal(glm::vec3(1), roughness);
    material.shading = shading;
    material.glossiness = 1 - roughness;
    return model_of(shape(ShapeKind::kPlane), material);
  };
  // Each map is 0.2, and multiplies a roughness or a glossiness of 1.
  const auto check = [&](scene::Shading shading, scene::Slot slot, const glm::ivec4& texel, float before, float after) {
    scene::Model mapped = floor_of(shading, before);
    add_texture(mapped, slot, image_of(1, {texel}));
    const frame::Result plain = with_floor(floor_of(shading, after));
    return radiance_is(with_floor(mapped), 0.002, [&](uint32_t x, uint32_t y) { return linear_at(plain, x, y); });
  };
  EXPECT_TRUE(check(scene::Shading::kMetallicRoughness, scene::Slot::kMetallicRoughness, {0, 51, 255, 255}, 1, 0.2F));
  EXPECT_TRUE(
      check(scene::Shading::kSpecularGlossiness, scene::Slot::kSpecularGlossiness, {255, 255, 255, 51}, 0, 0.8F));
}

TEST_F(BallOnAFloor, AmbientOcclusionLeavesALoneConvexShapeAlone) {
  for (const Quality quality : qualities()) {
    frame::Request request = request_for(lambert(), quality);
    request.scene = scene::pose(std::vector{ball(lambert(glm::vec3(0.25F)))}).scene;
    const frame::Result result = render_all(request);
    EXPECT_TRUE(radiance_is(
        result, quality == Quality::kHigh ? 0.02 : 0.01,
        [&](uint32_t x, uint32_t y) { return color_at(result, x, y).a < 255 ? Value() : glm::dvec3(0.25); }))
        << "quality " << static_cast<int>(quality);
  }
}

// At both sizes: the larger takes its occlusion from a third of the size.
TEST(AmbientOcclusion, LeavesTheFacesOfABoxThatOverfillsThePictureAlone) {
  for (const uint32_t size : {64U, 416U}) {
    const scene::Object box = object_of(shape(scene::ShapeKind::kBox), lambert(glm::vec3(0.25F)),
                                        rotated({1, 0, 0}, 30) * rotated({0, 1, 0}, 40));
    frame::Request request = plain_request({box}, pinhole_camera(size, size, 4.0 * size));
    request.look.ambient_occlusion = true;
    EXPECT_TRUE(radiance_is(render_all(request), 0.01, [](uint32_t, uint32_t) { return glm::dvec3(0.25); })) << size;
  }
}

TEST(GroundShadow, DoesNotDarkenAFaceThatLiesOnTheGround) {
  const scene::Object mat = object_of(quad(), unlit(), rotated({1, 0, 0}, -90));
  frame::Request request = plain_request({mat}, orbited(ortho_camera(64, 64, 1.2), 20, 60));
  request.look.samples = 4;
  request.lighting.ground_shadow = 1;
  EXPECT_EQ(color_at(render(request), 32, 32), glm::ivec4(255));
}

TEST_F(BallOnAFloor, TheGroundsShadowIsBlackWithTheHiddenLightAsItsAlpha) {
  frame::Request request = plain_request({ball(lambert())}, orbited(ortho_camera(96, 64, 2.4), 0, 35));
  request.lighting.ground_shadow = 0.8F;
  const frame::Result result = render_all(request);
  int near_ball = 0;
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    const glm::ivec4 color = color_at(result, x, y);
    if (id_at(result, x, y) != 0) return color == glm::ivec4(255);
    if (glm::ivec3(color) != glm::ivec3(0) || depth_at(result, x, y) != 0) return false;
    const glm::dvec3 eye = point_at(request.camera, {x, y}, 0);
    const glm::dvec3 ray = point_at(request.camera, {x, y}, 1) - eye;
    const glm::dvec3 point = eye - ray * (eye.y / ray.y);
    const double exact = 0.8 * hidden(point);
    if (glm::length(point) > 1.6) return color.a == 0;  // It fades out, so that the picture's frame does not cut it.
    if (glm::length(point) > 0.6) return color.a / 255.0 < exact + 0.08;
    ++near_ball;
    return std::abs((color.a / 255.0) - exact) < 0.08;
  }));
  EXPECT_GT(near_ball, 100);

  request.look.background = glm::vec3(1);
  const frame::Result on_white = render(request);
  EXPECT_TRUE(every_pixel(on_white, [&](uint32_t x, uint32_t y) {
    return id_at(result, x, y) != 0 ||
           std::abs(color_at(on_white, x, y).g - (255 * (1 - linear_at(result, x, y).a))) < 1.5;
  }));
}

TEST_F(BallOnAFloor, TheGroundIsNotSeenFromBelowAndCanBeLowered) {
  const auto darkest_shadow = [&](double elevation, double height) {
    frame::Request request = plain_request({ball(lambert())}, orbited(ortho_camera(32, 32, 2.4), 0, elevation));
    request.lighting.ground_shadow = 1;
    request.lighting.ground_height = height;
    const frame::Result result = render_all(request);
    double darkest = 0;
    EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
      if (id_at(result, x, y) == 0) darkest = std::max<double>(darkest, linear_at(result, x, y).a);
      return id_at(result, x, y) == 0 || color_at(result, x, y) == glm::ivec4(255);
    }));
    return darkest;
  };
  EXPECT_EQ(darkest_shadow(-30, 0), 0);
  EXPECT_NEAR(darkest_shadow(30, -0.5), 0.25, 0.06);  // Straight overhead, a ball hides (r / d)^2.
}

}  // namespace
}  // namespace offstage::test
