// Transmission, volume and dispersion. Head on, glass reflects 0.04 of the white environment and passes 0.96.
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

scene::Object pane(const scene::Material& material, const glm::dmat4& turn = glm::dmat4(1)) {
  return object_of(quad(4, 4), material, translated({0, 0, 0.5}) * turn);
}

scene::Object wall(const scene::Material& material) { return object_of(quad(4, 4), material, translated({0, 0, -2})); }

TEST(Glass, TintsWhatIsBehindItWithOrWithoutMultisampling) {
  frame::Request request = plain_request({pane(glass({1, 0.5, 0.2})), wall(emitter({0.3, 2, 1}))}, ortho_camera(8, 8));
  request.look.exposure = 1;
  for (const uint32_t samples : {1U, 4U}) {
    request.look.samples = samples;
    EXPECT_TRUE(radiance_is(render_all(request), 0.01,
                            [](uint32_t, uint32_t) { return 2.0 * (0.04 + 0.96 * glm::dvec3(0.3, 1, 0.2)); }));
  }
}

// Averaging radiance would turn a pixel that is a quarter covered white.
TEST(Glass, KeepsAVeryBrightEdgeBehindItSmooth) {
  const std::vector scene{wall(emitter(glm::vec3(0))), object_of(quad(3, 1), emitter(glm::vec3(200)),
                                                                 rotated({0, 0, 1}, 5) * translated({0, -0.5, 0}))};
  const auto shown = [](const std::vector<scene::Object>& objects) {
    frame::Request request = plain_request(objects, ortho_camera(48, 48));
    request.look = {.ambient_occlusion = false};
    return render(request);
  };
  const frame::Result bare = shown(scene);
  const frame::Result through = shown({scene[0], scene[1], pane(glass())});
  EXPECT_TRUE(every_pixel(through, [&](uint32_t x, uint32_t y) {
    return std::abs(linear_light(color_at(through, x, y).g) - linear_light(color_at(bare, x, y).g)) < 0.06;
  }));
}

TEST(Glass, ThatIsDarkBringsVeryBrightLightIntoRange) {
  frame::Request request =
      plain_request({pane(glass(glm::vec3(0.001F))), wall(emitter({800, 400, 0}))}, ortho_camera(8, 8));
  request.look.samples = 4;
  EXPECT_TRUE(within(middle(render_all(request)), 0.04 + 0.96 * glm::dvec3(0.8, 0.4, 0), 0.005));
}

TEST(Glass, OverNothingLowersAlphaToWhatItReflects) {
  const glm::ivec4 color = color_at(render(plain_request({pane(glass())}, ortho_camera(4, 4))), 2, 2);
  EXPECT_TRUE(within4(color, {255, 255, 255, 0.04 * 255}, 1.5));
}

TEST(Glass, ThatIsTintedKeepsItsHueOverNothing) {
  const glm::ivec4 color = color_at(render(plain_request({pane(glass({1, 0.5, 0.5}))}, ortho_camera(4, 4))), 2, 2);
  EXPECT_NEAR(color.a, 255 * (1 - (0.96 * 0.5)), 1.5);
  EXPECT_GT(color.r, color.g + 50);
}

// The grey part of what it passes is transparency, through which the background shows as a page does. The coloured rest
// is lit by the background.
TEST(Glass, OverNothingShowsTheBackground) {
  for (const glm::dvec3 tint : {glm::dvec3(1), {1, 0.5, 0.2}}) {
    frame::Request request = plain_request({pane(glass(tint))}, ortho_camera(4, 4));
    request.look.background = glm::vec3(0.8, 0.6, 1);
    const glm::ivec4 color = color_at(render(request), 2, 2);
    const double open = 0.96 * tint.b;
    const glm::dvec3 light =
        (0.04 + (0.96 * tint - open) * glm::dvec3(linear_light(204), linear_light(153), 1)) / (1 - open);
    const glm::dvec3 levels(srgb_level(light.r), srgb_level(light.g), srgb_level(light.b));
    EXPECT_TRUE(within4(color, {glm::mix(levels, glm::dvec3(204, 153, 255), open), 255}, 1.5));
  }
}

TEST(Glass, ShowsBlendedSurfacesBehindItAndIsCoveredByThoseInFront) {
  const frame::Result result =
      render_all(plain_request({object_of(quad(), blended(emitter(kRed), 0.5F), translated({0, 0, 1})), pane(glass()),
                                object_of(quad(), blended(emitter(kGreen), 0.5F)), wall(emitter(kBlue))},
                               ortho_camera(4, 4)));
  EXPECT_TRUE(within(middle(result), glm::mix(0.04 + 0.96 * glm::dvec3(0, 0.5, 0.5), glm::dvec3(kRed), 0.5), 0.005));
}

TEST(Volume, AbsorbsByBeersLawOverItsScaledThickness) {
  scene::Material material = glass();
  material.thickness = 0.2F;
  material.attenuation_distance = 0.4F;
  material.attenuation_color = {1, 0.5, 0.1};
  for (const double scale : {1, 3}) {
    const frame::Result result = render_all(
        plain_request({pane(material, scaled(glm::dvec3(scale))), wall(emitter(glm::vec3(1)))}, ortho_camera(4, 4)));
    const glm::dvec3 left(1, std::pow(0.5, scale / 2), std::pow(0.1, scale / 2));
    EXPECT_TRUE(within(middle(result), 0.04 + 0.96 * left, 0.005)) << scale;
  }
}

// Looks through the pane, in the dark, at a wall that is white where x < 0 and black elsewhere.
frame::Result edge_through(const scene::Material& material, double degrees, double wall_z = -1.9) {
  return render_all(dark_request({pane(material, rotated({0, 1, 0}, degrees)), wall(emitter(glm::vec3(0))),
                                  object_of(quad(2, 2), emitter(glm::vec3(1)), translated({-1, 0, wall_z}))},
                                 ortho_camera(128, 8, 1.0 / 16), {}));
}

// Where that edge appears in each channel, in pixels from the middle.
glm::dvec3 edge_of(const frame::Result& result) {
  glm::dvec3 sum(0);
  glm::dvec3 white(0);
  for (uint32_t y = 0; y < 4; ++y) {  // Rough glass's rays repeat after four pixels.
    for (uint32_t x = 0; x < result.width; ++x) sum += glm::dvec3(linear_at(result, x, y));
    for (uint32_t x = 0; x < 4; ++x) white += glm::dvec3(linear_at(result, x, y)) / 4.0;
  }
  return sum / white - 64.0;
}

// Half a metre of glass, entered at 40 degrees, carries a ray aside by Snell's law. With one sample, that is
// seen to the nearest pixel.
double shift(double ior) {
  const double angle = 40 * kPi / 180;
  return std::round(128 * 0.5 * std::sin(angle - std::asin(std::sin(angle) / ior)));
}

TEST(Volume, BendsByItsIndexAndAThinWallDoesNot) {
  scene::Material material = glass();
  EXPECT_TRUE(within(edge_of(edge_through(material, 40)), glm::dvec3(0), 0.2));
  material.thickness = 0.5F;
  for (const float ior : {1.2F, 2.0F}) {
    material.ior = ior;
    EXPECT_TRUE(within(edge_of(edge_through(material, 40)), glm::dvec3(shift(ior)), 0.2)) << ior;
  }
}

// Dispersion is 20 over the Abbe number, which is (n - 1) over the difference between blue's index and red's.
TEST(Dispersion, BendsBlueMoreThanRed) {
  scene::Material material = glass();
  material.thickness = 0.5F;
  material.dispersion = 10;
  EXPECT_TRUE(within(edge_of(edge_through(material, 40)), {shift(1.375), shift(1.5), shift(1.625)}, 0.2));
}

TEST(Glass, BlursMoreTheRougherItIsAndLeavesTheEdgeWhereItWas) {
  int narrower = -1;
  for (const float roughness : {0.0F, 0.4F, 0.6F}) {
    const frame::Result result = edge_through(glass(glm::vec3(1), roughness), 0, 0.47);
    const int width = count_pixels(result, [&](uint32_t x, uint32_t y) {
      return y == 4 && std::abs((linear_at(result, x, y).g / linear_at(result, 0, y).g) - 0.5) < 0.4;
    });
    EXPECT_TRUE(roughness == 0 ? width == 0 : width > narrower + 2) << roughness << " blurs over " << width;
    EXPECT_NEAR(edge_of(result).g, 0, roughness == 0 ? 0.01 : 1) << roughness;  // One of 64 rays can stray far.
    narrower = width;
  }
}

}  // namespace
}  // namespace offstage::test
