// The path tracer, against what physics says.
#include <algorithm>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::ShapeKind;

frame::Request high(frame::Request request, uint32_t paths, bool denoise = false) {
  request.look = {
      .quality = frame::Quality::kHigh, .tone_map = frame::ToneMap::kNone, .paths = paths, .denoise = denoise};
  request.outputs = kEveryOutput;
  return request;
}

glm::dvec4 premultiplied(const frame::Result& result, uint32_t pixel) {
  const glm::dvec4 color = linear_at(result, pixel % result.width, pixel / result.width);
  return {glm::dvec3(color) * color.a, color.a};
}

glm::dvec4 mean_of(const frame::Result& result) {
  glm::dvec4 sum(0);
  for (uint32_t i = 0; i < result.width * result.height; ++i) sum += premultiplied(result, i);
  return sum / static_cast<double>(result.width * result.height);
}

double distance_between(const frame::Result& a, const frame::Result& b) {
  double sum = 0;
  for (uint32_t i = 0; i < a.width * a.height; ++i) {
    sum += std::pow(glm::distance(glm::dvec3(premultiplied(a, i)), glm::dvec3(premultiplied(b, i))), 2);
  }
  return std::sqrt(sum / (a.width * a.height));
}

frame::Request glowing_room(uint32_t paths) {
  scene::Material walls = lambert({0.2, 0.5, 0.8});
  walls.emissive = glm::vec3(0.5);
  walls.double_sided = true;
  return high(plain_request({object_of(shape(ShapeKind::kBox), walls, scaled({5, 6, 7}))}, pinhole_camera(16, 16, 8)),
              paths);
}

TEST(Furnace, AClosedEmittingRoomHasItsEmissionOverWhatItAbsorbs) {
  const glm::dvec3 exact = 0.5 / (1.0 - glm::dvec3(0.2, 0.5, 0.8));
  EXPECT_TRUE(within(glm::dvec3(mean_of(render(glowing_room(128)))) / exact, glm::dvec3(1), 0.01));
  frame::Request usual = glowing_room(frame::Look().paths);
  usual.look.denoise = true;
  EXPECT_TRUE(within(glm::dvec3(mean_of(render(usual))) / exact, glm::dvec3(1), 0.02));
}

TEST(Furnace, EachBounceAddsOneTermOfTheSeries) {
  frame::Request request = glowing_room(64);
  const glm::dvec3 albedo(0.2, 0.5, 0.8);
  for (const uint32_t bounces : {0U, 1U, 3U}) {
    request.look.bounces = bounces;
    const glm::dvec3 exact = 0.5 * (1.0 - glm::pow(albedo, glm::dvec3(bounces + 2))) / (1.0 - albedo);
    EXPECT_TRUE(within(mean_of(render(request)), exact, 0.01)) << bounces;
  }
}

TEST(Furnace, WhatAbsorbsNothingIsInvisibleHoweverItHidesItself) {
  scene::Material coated = dielectric(glm::vec3(1), 0.6F);
  coated.clearcoat = 1;
  coated.sheen_color = glm::vec3(1);
  coated.sheen_roughness = 0.5F;
  scene::Material frosted = glass(glm::vec3(1), 0.4F);
  frosted.thickness = 1;
  scene::Material clear = frosted;
  clear.roughness = 0;
  const std::vector materials{lambert(), metal(glm::vec3(1), 0),    metal(glm::vec3(1), 0.7F), coated, frosted,
                              clear,     glass(glm::vec3(1), 0.5F), blended(lambert(), 0.5F)};
  std::vector<scene::Object> objects;
  for (const scene::Material& material : materials) {
    const auto index = static_cast<int>(objects.size());
    objects.push_back(object_of(shape(ShapeKind::kSphere), material,
                                translated(glm::dvec3((index % 4) - 1.5, index < 4 ? -0.5 : 0.5, -1))));
  }
  frame::Request request = high(plain_request(objects, ortho_camera(8, 4, 2)), 1024);
  request.lighting.skybox = true;
  EXPECT_TRUE(radiance_is(render(request), 0.04, [](uint32_t, uint32_t) { return glm::dvec3(1); }));
}

TEST(Furnace, BrushedMetalLosesLittleLight) {
  scene::Material brushed = metal(glm::vec3(1), 0.3F);
  brushed.anisotropy = 0.85F;
  const frame::Request request =
      plain_request({object_of(shape(ShapeKind::kSphere), brushed)}, ortho_camera(8, 8, 0.7));
  EXPECT_TRUE(within(mean_of(render(high(request, 256))), glm::dvec3(1), 0.05));
}

// Light goes back and forth within it, and each crossing leaves `left` of that.
TEST(Slab, PassesTheSumOfAllItsInnerReflections) {
  scene::Material material = glass();
  material.ior = 2;
  material.thickness = 1;
  material.attenuation_color = {1, 0.6, 0.2};
  material.attenuation_distance = 0.5F;
  const frame::Result result =
      render(high(dark_request({object_of(shape(ShapeKind::kBox), material, scaled({4, 4, 0.5})),
                                object_of(quad(4, 4), unlit(), translated({0, 0, -1}))},
                               ortho_camera(8, 8), {}),
                  512));
  const glm::dvec3 left(1, 0.6, 0.2);
  const double reflected = 1.0 / 9;
  EXPECT_TRUE(
      within(mean_of(result), std::pow(1 - reflected, 2) * left / (1.0 - reflected * reflected * left * left), 0.003));
}

// A ball of radiance L and radius r, d above a white floor, gives it L (r / d)^2. Chance alone would hardly find it.
TEST(Emitters, ASmallBrightOneIsAimedAt) {
  const scene::Object lamp =
      object_of(shape(ShapeKind::kSphere), emitter({9e4, 4.5e4, 0}), translated({0, 0, 3}) * scaled(glm::dvec3(0.02)));
  const frame::Result result =
      render(high(dark_request({object_of(quad(4, 4), lambert()), lamp}, ortho_camera(8, 8, 0.01), {}), 2048));
  EXPECT_TRUE(radiance_is(result, 0.15, [](uint32_t, uint32_t) { return glm::dvec3(1, 0.5, 0); }));
  EXPECT_TRUE(within(mean_of(result), {1, 0.5, 0}, 0.015));
}

// A square metre, 3 m from a white floor, fills 0.0341 of its sky.
TEST(Emitters, ABlendedOneGivesItsShareOfTheLight) {
  const scene::Object lamp = object_of(quad(), blended(emitter(glm::vec3(40)), 0.25F), translated({0, 0, 3}));
  const frame::Result result =
      render(high(dark_request({object_of(quad(4, 4), lambert()), lamp}, ortho_camera(8, 8, 0.01), {}), 256));
  EXPECT_TRUE(within(mean_of(result), glm::dvec3(0.341), 0.005));
}

// Half a metre of glass at 40 degrees carries red 15.2 pixels aside, green 17.9 and blue 20.0.
TEST(Prism, PartsTheColours) {
  scene::Material material = glass();
  material.thickness = 1;
  material.dispersion = 10;
  const std::vector objects{object_of(shape(ShapeKind::kBox), material, rotated({0, 1, 0}, 40) * scaled({4, 4, 0.5})),
                            object_of(quad(2, 2), unlit(), translated({-1, 0, -2.5}))};
  frame::Request request = high(dark_request(objects, ortho_camera(128, 2, 1.0 / 64), {}), 256);
  request.look.bounces = 0;
  request.look.background = glm::vec3(0);
  const frame::Result result = render(request);
  const glm::dvec4 between = premultiplied(result, 64 + 16);
  EXPECT_LT(between.r, 0.1);
  EXPECT_GT(between.g, 0.6);
  EXPECT_LT(premultiplied(result, 64 + 18).g, 0.1);
  EXPECT_GT(premultiplied(result, 64 + 18).b, 0.6);
}

TEST(Lights, ManyAreEachCountedInFull) {
  std::vector<scene::Light> lights(40);
  for (int i = 0; i < 40; ++i) lights[i] = sun({std::sin(i), std::cos(i), 1}, i < 20 ? 0.1F : 0.3F);
  const frame::Result result =
      render(high(dark_request({object_of(quad(4, 4), lambert())}, ortho_camera(8, 8), lights), 64));
  EXPECT_TRUE(within(mean_of(result), glm::dvec3(8 / std::sqrt(2.0) / kPi), 0.02));
}

TEST(Mirror, ShowsWhatIsBehindTheCamera) {
  const scene::Object behind = object_of(quad(2, 2), unlit(kRed), translated({-1, 0, 2.1}));
  const frame::Result result = render(
      high(dark_request({object_of(quad(4, 4), metal({0.8, 1, 1}, 0)), behind}, ortho_camera(4, 4), {}), 64, true));
  EXPECT_TRUE(radiance_is(result, 0.03, [](uint32_t x, uint32_t) { return glm::dvec3(x < 2 ? 0.8 : 0, 0, 0); }));
}

TEST(CutOuts, LetThePictureAndTheLightThroughTheirHoles) {
  scene::Material material = lambert(glm::vec3(0));
  material.alpha_mode = scene::AlphaMode::kMask;
  scene::Model screen = model_of(quad(), material);
  add_texture(screen, scene::Slot::kBaseColor, image_of(2, {{0, 0, 0, 255}, {0, 0, 0, 0}}));
  const std::vector objects{object_of(screen, translated({0, 0, 0.25})), object_of(quad(4, 4), lambert())};
  const frame::Result result = render(high(dark_request(objects, ortho_camera(4, 4), {sun({-1, 0, 1}, 4.443F)}), 16));
  EXPECT_TRUE(radiance_is(result, 0.005, [](uint32_t x, uint32_t) { return glm::dvec3(x == 3 ? 1 : 0); }));
}

// A point at a depth z is spread over a disc of radius R |z - focus| / z, in the plane of focus.
TEST(Lens, BlursAnEdgeByItsDistanceFromTheFocus) {
  frame::Request request =
      high(dark_request({object_of(quad(4, 4), unlit(), translated({2, 0, 0}))}, pinhole_camera(32, 4, 64), {}), 256);
  request.camera.lens_radius = 0.25;
  for (const double focus : {2.0, 1.0, 4.0}) {
    request.camera.focus = focus;
    const double radius = std::max(0.25 * std::abs(2 - focus) / 2 * 64 / focus, 1e-6);
    const frame::Result result = render(request);
    EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
      const double t = std::clamp((x - 15.5) / radius, -1.0, 1.0);
      return std::abs(linear_at(result, x, y).a - 0.5 - ((std::asin(t) + (t * std::sqrt(1 - (t * t)))) / kPi)) < 0.04;
    })) << focus;
    EXPECT_EQ(id_at(result, 15, 2), 0U);
    EXPECT_EQ(depth_at(result, 16, 2), 2);
  }
}

TEST(Lines, AreDrawnOverThePathsAndHiddenByWhatIsInFront) {
  const scene::Primitive line = primitive_of({{-1, 1.0 / 16, 0}, {1, 1.0 / 16, 0}}, scene::Topology::kLines);
  const std::vector objects{object_of(line, unlit(kRed)),
                            object_of(quad(1, 2), unlit(kBlue), translated({0.5, 0, 0.5}))};
  frame::Request request = high(plain_request(objects, ortho_camera(8, 8)), 4);
  request.look.tone_map = frame::ToneMap::kNeutral;
  request.lighting.skybox = true;
  const frame::Result result = render(request);
  EXPECT_EQ(color_at(result, 1, 3), glm::ivec4(255, 0, 0, 255));
  EXPECT_EQ(color_at(result, 6, 3), glm::ivec4(0, 0, 255, 255));
}

frame::Request still_life(uint32_t paths, bool denoise) {
  scene::Model floor = model_of(shape(ShapeKind::kPlane), lambert());
  std::vector squares(12 * 12, glm::ivec4(230, 230, 230, 255));
  for (int i = 0; i < 12 * 12; ++i) {
    if ((i + i / 12) % 2 == 1) squares[i] = {200, 190, 180, 255};
  }
  add_texture(floor, scene::Slot::kBaseColor, image_of(12, squares));
  frame::Request request = high(
      plain_request({object_of(floor, translated({0, -0.4, 0}) * scaled({3, 1, 3})),
                     object_of(shape(ShapeKind::kBox), dielectric({0.8, 0.2, 0.1}, 0.5F), scaled(glm::dvec3(0.8)))},
                    orbited(pinhole_camera(48, 40, 50), 30, 30)),
      paths, denoise);
  request.lighting.environment = studio_environment();
  return request;
}

TEST(Denoising, HalvesTheErrorAtLeastAndLosesNoLight) {
  const frame::Result right = render(still_life(1024, false));
  const frame::Result denoised = render(still_life(8, true));
  const frame::Result noisy = render(still_life(8, false));
  EXPECT_LT(distance_between(denoised, right), 0.5 * distance_between(noisy, right));
  EXPECT_TRUE(within4(mean_of(denoised), mean_of(noisy), 0.003));
}

TEST(Sequences, GiveTheSamePixelsInPiecesOfAnySizeWhichReportTheirProgress) {
  const frame::Request request = still_life(20, true);
  const frame::Result usual = render(request);
  std::vector<double> shares;
  const frame::Result in_pieces = renderer()
                                      .render(request, {.on_progress = [&](double share) { shares.push_back(share); },
                                                        .pace = passes::Pace{.part_seconds = 5000, .pixel_seconds = 1}})
                                      .get();
  EXPECT_EQ(in_pieces.linear_color, usual.linear_color);
  EXPECT_GT(in_pieces.statistics.parts, usual.statistics.parts + 20);
  ASSERT_EQ(shares.size(), in_pieces.statistics.parts);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.back(), 1);
}

// A tile's rays round differently, which sends a few paths another way.
TEST(Denoising, LeavesNoSeamBetweenTiles) {
  const frame::Request request = still_life(20, true);
  const frame::Result tiled = renderer().render(request, {.pace = passes::Pace{.tile_side = 16}}).get();
  EXPECT_LE(largest_difference(tiled, render(request)), 2);
}

TEST(Sequences, OfTheMostPathsCanBeCancelledAtOnce) {
  frame::Request request = still_life(frame::kMaxPaths, true);
  int pieces = 0;
  const frame::Caller caller{.cancelled = [&] { return pieces >= 3; }, .on_progress = [&](double) { ++pieces; }};
  EXPECT_TRUE(fails([&] { renderer().render(request, caller); }, Reason::kCancelled, ""));
  EXPECT_EQ(pieces, 3);
  request.look.paths = 1;
  EXPECT_EQ(color_at(render(request), 24, 20).a, 255);
}

}  // namespace
}  // namespace offstage::test
