// From radiance to the picture's levels: edges, backgrounds, exposure, tone maps and bloom.
#include <algorithm>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using frame::ToneMap;

constexpr std::array kToneMaps{ToneMap::kNeutral, ToneMap::kAces, ToneMap::kAgx, ToneMap::kNone};

// Each takes its own way from samples to pixels.
struct FrameKind {
  std::string name;
  scene::Material corner = lambert();  // Of a small square, which decides the passes.
  float bloom = 0;
  frame::Quality quality = frame::Quality::kStandard;
  frame::Outputs outputs;
};

std::ostream& operator<<(std::ostream& stream, const FrameKind& kind) { return stream << kind.name; }

class EveryKindOfFrame : public testing::TestWithParam<FrameKind> {
 protected:
  static bool in_corner(uint32_t x, uint32_t y) { return x < 8 && y < 8; }

  frame::Request request_for(std::vector<scene::Object> objects) const {
    objects.push_back(object_of(quad(0.1F, 0.1F), GetParam().corner, translated({-0.45, 0.45, 0.1})));
    frame::Request request = plain_request(objects, camera);
    request.look = {.quality = GetParam().quality, .ambient_occlusion = false, .bloom = GetParam().bloom};
    request.outputs = GetParam().outputs;
    return request;
  }

  static scene::Primitive triangle() { return primitive_of({{-0.4, -0.37, 0}, {0.41, -0.2, 0}, {0.1, 0.4, 0}}); }

  const scene::Camera camera = ortho_camera(48, 48);
};

INSTANTIATE_TEST_SUITE_P(, EveryKindOfFrame,
                         testing::Values(FrameKind{"Opaque"}, FrameKind{"Blended", blended(lambert(), 0.5F)},
                                         FrameKind{"Transmission", glass()}, FrameKind{"BesideUnlit", unlit()},
                                         FrameKind{.name = "EveryOutput", .outputs = kEveryOutput},
                                         FrameKind{.name = "Bloom", .bloom = 0.0005F},
                                         FrameKind{.name = "HighQuality", .quality = frame::Quality::kHigh}),
                         testing::PrintToStringParamName());

int partly_covered(const frame::Result& result) {
  return count_pixels(result, [&](uint32_t x, uint32_t y) { return color_at(result, x, y).a % 255 != 0; });
}

TEST_P(EveryKindOfFrame, AWhiteUnlitEdgeHasNoFringe) {
  const frame::Result result = render(request_for({object_of(triangle(), unlit())}));
  EXPECT_GT(partly_covered(result), 60);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    const glm::ivec4 color = color_at(result, x, y);
    return in_corner(x, y) || color.a == 0 || glm::ivec3(color) == glm::ivec3(255);
  }));
}

TEST_P(EveryKindOfFrame, AToneMappedEdgeHasTheColourOfItsInside) {
  const frame::Result result = render(request_for({object_of(triangle(), emitter({0.95, 0.4, 0.1}))}));
  const glm::dvec3 inside = color_at(result, 24, 24);
  EXPECT_GT(inside.r, 200);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
    const glm::ivec4 color = color_at(result, x, y);
    return in_corner(x, y) || color.a == 0 || within(color, inside, 1);
  }));
}

TEST_P(EveryKindOfFrame, TheBackgroundKeepsItsExactColour) {
  frame::Request request = request_for({object_of(quad(0.25F, 0.25F), emitter(glm::vec3(0.1F)))});
  request.look.exposure = -1.5F;
  for (const ToneMap tone_map : kToneMaps) {
    for (const glm::ivec3 levels : {glm::ivec3(255), glm::ivec3(1, 102, 254)}) {
      request.look.tone_map = tone_map;
      request.look.background = glm::vec3(levels) / 255.0F;
      const frame::Result result = render(request);
      EXPECT_NE(color_at(result, 24, 24), glm::ivec4(levels, 255));
      EXPECT_TRUE(every_pixel(result,
                              [&](uint32_t x, uint32_t y) {
                                const bool on_square = x >= 17 && x <= 30 && y >= 17 && y <= 30;
                                return in_corner(x, y) || on_square ||
                                       color_at(result, x, y) == glm::ivec4(levels, 255);
                              }))
          << "tone map " << static_cast<int>(tone_map);
    }
  }
}

// Four samples place an edge within an eighth of a pixel, and a tone map bends the ramp a little. Averaging radiance
// would turn a pixel that is a quarter covered white: an error of 0.75.
TEST_P(EveryKindOfFrame, AVeryBrightEdgeStaysSmooth) {
  constexpr double kDegrees = 5;
  frame::Request request = request_for(
      {object_of(quad(3, 3), emitter(glm::vec3(0)), translated({0, 0, -0.1})),
       object_of(quad(3, 1), emitter(glm::vec3(200)), rotated({0, 0, 1}, kDegrees) * translated({0, -0.5, 0}))});
  for (const ToneMap tone_map : {ToneMap::kNeutral, ToneMap::kAces, ToneMap::kNone}) {
    request.look.tone_map = tone_map;
    const frame::Result result = render(request);
    EXPECT_TRUE(every_pixel(result,
                            [&](uint32_t x, uint32_t y) {
                              const glm::dvec3 point = on_wall(camera, x, y);
                              const double covered = std::clamp(
                                  0.5 + (48 * ((point.x * std::tan(kDegrees * kPi / 180)) - point.y)), 0.0, 1.0);
                              return in_corner(x, y) ||
                                     std::abs(linear_light(color_at(result, x, y).g) - covered) < 0.3;
                            }))
        << "tone map " << static_cast<int>(tone_map);
  }
}

TEST_P(EveryKindOfFrame, AlphaAddsUpToTheAreaCovered) {
  const frame::Result result = render(request_for({object_of(triangle(), unlit())}));
  double area = 0;
  glm::dvec3 moment(0);
  count_pixels(result, [&](uint32_t x, uint32_t y) {
    const double alpha = in_corner(x, y) ? 0 : color_at(result, x, y).a / 255.0;
    area += alpha;
    moment += alpha * on_wall(camera, x, y);
    return false;
  });
  const std::vector<glm::vec3> p = triangle().shape.positions;
  EXPECT_NEAR(area, 48 * 48 * glm::cross(p[1] - p[0], p[2] - p[0]).z / 2, 3);
  EXPECT_TRUE(within(moment / area, (p[0] + p[1] + p[2]) / 3.0F, 0.05 / 48));
}

TEST(Display, AnEmptySceneIsTheBackground) {
  frame::Request request = plain_request({}, ortho_camera(9, 7));
  request.lighting.ground_shadow = 1;
  request.look = {};
  const frame::Result clear = render_all(request);
  EXPECT_TRUE(every_pixel(clear, [&](uint32_t x, uint32_t y) {
    return color_at(clear, x, y) == glm::ivec4(0) && linear_at(clear, x, y) == glm::vec4(0) &&
           depth_at(clear, x, y) == 0 && normal_at(clear, x, y) == glm::vec3(0) && id_at(clear, x, y) == 0;
  }));
  request.look.background = glm::vec3(0.2, 0.4, 0.6);
  EXPECT_EQ(color_at(render(request), 8, 6), glm::ivec4(51, 102, 153, 255));
}

TEST(Display, AnImageCoversTheBackgroundAndLiesBehindTheScene) {
  frame::Request request = plain_request({object_of(quad(0.25F, 0.25F), unlit(kGreen))}, ortho_camera(16, 8));
  request.look.background = glm::vec3(0, 0, 1);
  request.look.background_image =
      std::make_shared<const scene::Image>(image_of(2, {{200, 100, 50, 255}, {255, 255, 255, 0}}));
  const frame::Result result = render(request);
  EXPECT_EQ(color_at(result, 0, 0), glm::ivec4(200, 100, 50, 255));
  EXPECT_EQ(color_at(result, 15, 7), glm::ivec4(0, 0, 255, 255));
  EXPECT_EQ(color_at(result, 8, 4), glm::ivec4(0, 255, 0, 255));
}

// One pixel for each colour.
frame::Request swatches(const std::vector<glm::dvec3>& colors, ToneMap tone_map) {
  std::vector<scene::Object> objects;
  const scene::Camera camera = ortho_camera(static_cast<uint32_t>(colors.size()), 1);
  objects.reserve(colors.size());
  for (uint32_t x = 0; x < camera.width; ++x) {
    objects.push_back(object_of(quad(), emitter(colors[x]), translated(on_wall(camera, x, 0))));
  }
  frame::Request request = plain_request(objects, camera);
  request.look.tone_map = tone_map;
  return request;
}

glm::dvec3 levels_of(const glm::dvec3& linear) {
  const glm::dvec3 shown = glm::clamp(linear, 0.0, 1.0);
  return {srgb_level(shown.r), srgb_level(shown.g), srgb_level(shown.b)};
}

// The Khronos PBR Neutral specification, in its own symbols.
glm::dvec3 neutral(const glm::dvec3& c) {
  constexpr double kF90 = 0.04;
  constexpr double kKs = 0.8 - kF90;
  constexpr double kKd = 0.15;
  const double x = std::min({c.r, c.g, c.b});
  const double f = x <= 2 * kF90 ? x - (x * x / (4 * kF90)) : kF90;
  const double p = std::max({c.r, c.g, c.b}) - f;
  if (p <= kKs) return c - f;
  const double pn = 1 - ((1 - kKs) * (1 - kKs) / (p + 1 - (2 * kKs)));
  const double g = 1 / ((kKd * (p - pn)) + 1);
  return (c - f) * (pn / p * g) + pn * (1 - g);
}

glm::dvec3 aces(const glm::dvec3& color) {
  const glm::dmat3 in(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
  const glm::dmat3 out(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
  const glm::dvec3 v = in * color / 0.6;
  return out * ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081));
}

TEST(ToneMap, EachFollowsItsFormulaAfterExposure) {
  const std::vector<glm::dvec3> colors{{0, 0, 0},       {0.002, 0.004, 0.01}, {0.18, 0.18, 0.18},
                                       {0.6, 0.3, 0.1}, {0.1, 0.9, 0.4},      {1, 1, 1},
                                       {3, 0.5, 0.2},   {0.3, 0.6, 8}};
  const auto check = [&](ToneMap tone_map, const std::function<glm::dvec3(const glm::dvec3&)>& formula) {
    frame::Request request = swatches(colors, tone_map);
    for (const float stops : {0.0F, -2.0F, 0.5F}) {
      request.look.exposure = stops;
      const frame::Result result = render(request);
      for (uint32_t x = 0; x < result.width; ++x) {
        EXPECT_TRUE(within(color_at(result, x, 0), levels_of(formula(colors[x] * std::exp2(double{stops}))), 1.5))
            << "tone map " << static_cast<int>(tone_map) << ", " << stops << " stops, colour " << x;
      }
    }
  };
  check(ToneMap::kNeutral, neutral);
  check(ToneMap::kAces, aces);
  check(ToneMap::kNone, [](const glm::dvec3& color) { return color; });
}

TEST(ToneMap, AgxPutsMiddleGreyInTheMiddleAndWhitensBrightColours) {
  std::vector<glm::dvec3> colors;
  for (int stops = -6; stops <= 6; ++stops) colors.emplace_back(0.18 * std::exp2(stops));
  colors.emplace_back(60, 0, 0);
  const frame::Result result = render(swatches(colors, ToneMap::kAgx));
  EXPECT_TRUE(within(color_at(result, 6, 0), glm::dvec3(127.5), 2));
  for (uint32_t x = 1; x <= 12; ++x) {
    EXPECT_GT(color_at(result, x, 0).g, color_at(result, x - 1, 0).g);
    EXPECT_TRUE(within(color_at(result, x, 0), glm::dvec3(color_at(result, x, 0).g), 1));
  }
  EXPECT_GT(color_at(result, 13, 0).g, 200);
}

TEST(ToneMap, UnlitColourIsShownAsItIsBesideLitColour) {
  frame::Request request = plain_request({object_of(quad(), unlit({0.9, 0.5, 0.02, 1}), translated({-0.5, 0, 0})),
                                          object_of(quad(), emitter({0.9, 0.5, 0.02}), translated({0.5, 0, 0}))},
                                         ortho_camera(2, 1));
  request.look.tone_map = ToneMap::kAces;
  const frame::Result result = render(request);
  EXPECT_TRUE(within(color_at(result, 0, 0), levels_of({0.9, 0.5, 0.02}), 1));
  EXPECT_TRUE(within(color_at(result, 1, 0), levels_of(aces({0.9, 0.5, 0.02})), 1));
}

TEST(LinearColor, IsExposedButNotToneMappedClippedOrPutOnTheBackground) {
  frame::Request request = plain_request({object_of(quad(1, 1), emitter({300, 2, 0.01}))}, ortho_camera(4, 1));
  request.look = {.exposure = 1, .background = glm::vec3(1)};
  const frame::Result result = render_all(request);
  EXPECT_EQ(linear_at(result, 0, 0), glm::vec4(0));
  EXPECT_TRUE(within4(linear_at(result, 1, 0) / glm::vec4(600, 4, 0.02, 0.5), glm::dvec4(1), 0.002));
}

TEST(LinearColor, LightBeyondHalfFloatsIsWhiteAndFinite) {
  frame::Request request = swatches({glm::dvec3(1e9)}, ToneMap::kNeutral);
  request.look.samples = 4;
  EXPECT_TRUE(within4(color_at(render(request), 0, 0), glm::dvec4(255), 0));
  const frame::Result result = render_all(request);
  EXPECT_TRUE(within4(color_at(result, 0, 0), glm::dvec4(255), 0));
  EXPECT_TRUE(within(middle(result), glm::dvec3(65000), 504));
}

frame::Request lamp(const glm::vec3& radiance, float bloom) {
  frame::Request request = plain_request({object_of(quad(0.125F, 0.125F), emitter(radiance))}, ortho_camera(64, 64));
  request.look.bloom = bloom;
  return request;
}

TEST(Bloom, LeavesWhatIsNoBrighterThanWhiteAlone) {
  EXPECT_LE(largest_difference(render(lamp({1, 0.5, 0.2}, 1)), render(lamp({1, 0.5, 0.2}, 0))), 1);
}

TEST(Bloom, OverNothingIsAnEvenHaloWhoseAlphaFadesAndWhoseHueStays) {
  const frame::Result result = render_all(lamp({8, 4, 0}, 0.3F));
  EXPECT_EQ(color_at(result, 32, 32).a, 255);
  EXPECT_GT(color_at(result, 37, 32).a, 30);
  EXPECT_EQ(color_at(result, 0, 0).a, 0);
  EXPECT_EQ(linear_at(result, 37, 32), glm::vec4(0));
  for (uint32_t x = 36; x < 63; ++x) {
    const glm::ivec4 color = color_at(result, x, 32);
    EXPECT_LE(color_at(result, x + 1, 32).a, color.a) << x;
    EXPECT_NEAR(color_at(result, 63 - x, 32).a, color.a, 1) << x;
    EXPECT_NEAR(color_at(result, 32, x).a, color.a, 1) << x;
    EXPECT_TRUE(color.a == 0 || within(color, levels_of({1, 0.5, 0}), 1)) << x;
  }
}

TEST(Bloom, LaidOverABackgroundLaterGivesThePictureMadeWithThatBackground) {
  frame::Request request = lamp({8, 4, 1}, 0.3F);
  request.look.tone_map = ToneMap::kNeutral;
  const frame::Result clear = render(request);
  request.look.background = glm::vec3(0.4F);
  const frame::Result solid = render(request);
  EXPECT_TRUE(every_pixel(solid, [&](uint32_t x, uint32_t y) -> bool {
    const glm::dvec4 top = color_at(clear, x, y);
    const glm::dvec3 light(linear_light(top.r), linear_light(top.g), linear_light(top.b));
    return within(color_at(solid, x, y), levels_of(glm::mix(glm::dvec3(linear_light(102)), light, top.a / 255)), 1.5);
  }));
}

}  // namespace
}  // namespace offstage::test
