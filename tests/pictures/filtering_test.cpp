// What is finer than a pixel: edges on a background, distant cut-outs, textures at a slant and small highlights.
#include <algorithm>
#include <random>

#include "renderer/import/geometry.h"
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::Slot;

scene::Image image_by(uint32_t side, const std::function<glm::ivec4(uint32_t x, uint32_t y)>& texel) {
  scene::Image image{side, side};
  for (uint32_t i = 0; i < side * side; ++i) {
    const glm::u8vec4 bytes(texel(i % side, i / side));
    image.rgba.insert(image.rgba.end(), {bytes.r, bytes.g, bytes.b, bytes.a});
  }
  return image;
}

scene::Model textured(scene::Primitive primitive, const scene::Material& material, Slot slot, scene::Image image,
                      const scene::Sampler& sampler = {}) {
  import::measure_uv_density(primitive);
  scene::Model model = model_of(std::move(primitive), material);
  add_texture(model, slot, std::move(image)).sampler = sampler;
  return model;
}

// Of premultiplied linear colour.
glm::dvec4 mean_of(const frame::Result& result) {
  glm::dvec4 sum(0);
  const int count = count_pixels(result, [&](uint32_t x, uint32_t y) {
    const glm::dvec4 color = linear_at(result, x, y);
    sum += glm::dvec4(glm::dvec3(color), 1) * color.a;
    return true;
  });
  return sum / static_cast<double>(count);
}

TEST(Background, GivesTheTransparentPictureLaidOverAPageOfThatColour) {
  frame::Request request = plain_request(
      {object_of(quad(0.4F, 0.4F), lambert(glm::vec3(0.02F)), translated({-0.2, 0.2, 0}) * rotated({0, 0, 1}, 7)),
       object_of(quad(0.3F, 0.3F), blended(lambert({0.5, 0.1, 0}), 0.4F), translated({0.25, 0.2, 0})),
       object_of(quad(0.3F, 0.3F), glass(glm::vec3(0.5F)), translated({0, -0.3, 0}))},
      ortho_camera(40, 40));
  request.look = {};
  const frame::Result clear = render(request);
  EXPECT_GT(count_pixels(clear, [&](uint32_t x, uint32_t y) { return x < 20 && color_at(clear, x, y).a == 64; }), 5);
  for (const glm::dvec3 page : {glm::dvec3(255), glm::dvec3(0), {51, 102, 204}}) {
    request.look.background = page / 255.0;
    const frame::Result result = render(request);
    EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
      const glm::dvec4 top = color_at(clear, x, y);
      return within4(color_at(result, x, y), {glm::mix(page, glm::dvec3(top), top.a / 255), 255}, 1.5);
    }));
  }
}

scene::Material masked(scene::Material material) {
  material.alpha_mode = scene::AlphaMode::kMask;
  material.double_sided = true;
  return material;
}

// Green threads, `thread` texels wide in every 16, around red holes.
scene::Model net(const scene::Material& material, uint32_t side = 256, uint32_t thread = 2,
                 glm::ivec2 alphas = {0, 255}) {
  return textured(quad(), masked(material), Slot::kBaseColor, image_by(side, [&](uint32_t x, uint32_t y) {
                    return x % 16 < thread || y % 16 < thread ? glm::ivec4(0, 255, 0, alphas[1])
                                                              : glm::ivec4(255, 0, 0, alphas[0]);
                  }));
}

double solid_share(uint32_t thread = 2) { return 1 - std::pow(1 - (thread / 16.0), 2); }

TEST(DistantCutOuts, KeepTheirCoverageAndTakeNoColourFromTheirHoles) {
  for (const scene::Material& material : {unlit(), lambert()}) {
    for (const uint32_t thread : {1U, 2U, 9U}) {
      const scene::Object object = object_of(net(material, 256, thread));
      for (const auto& [size, samples] : {std::pair(5U, 1U), {23, 4}, {23, 1}, {100, 4}, {170, 4}}) {
        frame::Request request = plain_request({object}, ortho_camera(size, size));
        request.look.samples = samples;
        EXPECT_TRUE(within4(mean_of(render_all(request)), glm::dvec4(0, 1, 0, 1) * solid_share(thread), 0.01))
            << thread << " texels, " << size << " pixels, " << samples << " samples";
      }
    }
  }
}

TEST(DistantCutOuts, AreAnEvenVeilOverWhatIsBehindThemAndStayOutOfDepthAndIds) {
  frame::Request request = plain_request(
      {object_of(net(unlit())), object_of(quad(), unlit(kBlue), translated({0, 0, -1}))}, ortho_camera(7, 7));
  request.look.samples = 4;
  const frame::Result result = render_all(request);
  EXPECT_TRUE(
      radiance_is(result, 0.01, [](uint32_t, uint32_t) { return glm::dvec3(0, solid_share(), 1 - solid_share()); }));
  EXPECT_TRUE(every_pixel(
      result, [&](uint32_t x, uint32_t y) { return id_at(result, x, y) == 2 && depth_at(result, x, y) == 3; }));

  request = plain_request({object_of(net(unlit()))}, ortho_camera(7, 7));
  request.lighting.skybox = true;
  EXPECT_TRUE(
      within(color_at(render(request), 3, 3), {srgb_level(1 - solid_share()), 255, srgb_level(1 - solid_share())}, 2));
}

TEST(DistantCutOuts, GoByTheCutoffAndNotByMeanAlpha) {
  const auto coverage = [](float factor, glm::ivec2 alphas) {
    const scene::Model model = net(unlit({1, 1, 1, factor}), 256, 2, alphas);
    return mean_of(render_all(plain_request({object_of(model)}, ortho_camera(8, 8)))).a;
  };
  EXPECT_NEAR(coverage(1, {120, 135}), solid_share(), 0.01);
  EXPECT_NEAR(coverage(0.6F, {200, 220}), solid_share(), 0.01);
  EXPECT_EQ(coverage(1, {135, 160}), 1);
  EXPECT_EQ(coverage(1, {60, 120}), 0);
}

TEST(DistantCutOuts, LieOverEachOtherFromFarToNearAndAreHiddenByWhatIsInFront) {
  const scene::Object front = object_of(net(unlit({1, 0.2, 1, 1}), 256, 6), translated({0, 0, 0.5}));
  const scene::Object back = object_of(net(unlit(), 256, 6));
  const double share = solid_share(6);
  for (const auto& objects : {std::vector{front, back}, {back, front}}) {
    EXPECT_TRUE(within4(mean_of(render_all(plain_request(objects, ortho_camera(8, 8)))),
                        {0, (0.2 * share) + (share * (1 - share)), 0, share * (2 - share)}, 0.01));
  }
  const scene::Object wall = object_of(quad(), unlit(kBlue), translated({0, 0, 0.2}));
  EXPECT_TRUE(within4(mean_of(render_all(plain_request({wall, back}, ortho_camera(8, 8)))), kBlue, 0.001));
}

TEST(DistantCutOuts, ThatAreUnlitStayOutOfTheToneMap) {
  frame::Request request = plain_request(
      {object_of(net(unlit({1, 0.8, 1, 1}))), object_of(quad(), lambert(), translated({5, 0, 0}))}, ortho_camera(8, 8));
  request.look.tone_map = frame::ToneMap::kAces;
  EXPECT_TRUE(within4(color_at(render(request), 4, 4), {0, srgb_level(0.8), 0, 255 * solid_share()}, 2));
}

TEST(DistantCutOuts, OfGlassKeepTheirCoverageToo) {
  const frame::Result result = render_all(plain_request({object_of(net(glass(glm::vec3(0))))}, ortho_camera(8, 8)));
  EXPECT_NEAR(mean_of(result).a, solid_share(), 0.01);
}

TEST(DistantCutOuts, WithALargeTextureGiveTheSamePixelsWhateverIsCached) {
  const scene::Object object = object_of(net(unlit(), 1024));
  const frame::Result first = render_all(plain_request({object}, ortho_camera(20, 20)));
  EXPECT_NEAR(mean_of(first).a, solid_share(), 0.01);
  const frame::Result close = render_all(plain_request({object}, ortho_camera(32, 32, 16.0 / 1024)));
  EXPECT_TRUE(every_pixel(
      close, [&](uint32_t x, uint32_t y) { return color_at(close, x, y).a == (id_at(close, x, y) == 1 ? 255 : 0); }));
  EXPECT_EQ(render_all(plain_request({object}, ortho_camera(20, 20))).color, first.color);
}

// The nets are out of view, between the sun and a wall.
TEST(DistantCutOuts, CastAShadowAsDeepAsTheyAreSolid) {
  const glm::dvec3 toward_sun = glm::normalize(glm::dvec3(-2, 0, 1));
  scene::Model fine = net(lambert());
  fine.materials[0].textures[static_cast<std::size_t>(Slot::kBaseColor)].scale = {24, 24};
  for (const scene::Model& model : {fine, net(lambert(), 1024)}) {
    const frame::Result result =
        render_all(dark_request({object_of(quad(), lambert()), object_of(model, translated({-2, 0, 1}))},
                                ortho_camera(24, 24, 0.7), {sun(toward_sun, static_cast<float>(kPi / toward_sun.z))}));
    EXPECT_NEAR(mean_of(result).g, 1 - solid_share(), 0.04);
  }
}

// Sixteen stripes that run away from the camera, on a square that is turned until it is 8 times as wide as high.
frame::Result stripes_at_a_slant(uint32_t side, const scene::Sampler& sampler, double roll = 0) {
  const scene::Image stripes = image_by(
      side, [&](uint32_t x, uint32_t) { return glm::ivec4(glm::ivec3(x * 16 / side % 2 == 0 ? 0 : 255), 255); });
  const scene::Model model = textured(quad(), unlit(), Slot::kBaseColor, stripes, sampler);
  return render_all(
      plain_request({object_of(model, rotated({0, 0, 1}, roll) * rotated({1, 0, 0}, -82.8))}, ortho_camera(64, 64)));
}

TEST(Slant, LeavesStripesThatAreFourPixelsWideDistinctWhicheverWayItRuns) {
  for (const uint32_t side : {256U, 1024U}) {
    for (const double roll : {0.0, 35.0, 90.0}) {
      const frame::Result result = stripes_at_a_slant(side, {}, roll);
      const glm::dmat4 unroll = rotated({0, 0, 1}, -roll);
      EXPECT_TRUE(radiance_is(result, 0.1,
                              [&](uint32_t x, uint32_t y) -> std::optional<glm::dvec3> {
                                const glm::dvec4 point = unroll * glm::dvec4(on_wall(ortho_camera(64, 64), x, y), 1);
                                const double stripe = (point.x + 0.5) * 16;
                                if (std::abs(point.x) > 0.45 || std::abs(point.y) > 0.04 ||
                                    std::abs(glm::fract(stripe) - 0.5) > 0.2)
                                  return std::nullopt;
                                return glm::dvec3(static_cast<int>(stripe) % 2);
                              }))
          << side << " texels, rolled by " << roll;
    }
  }
}

// Neighbouring pixels of a ball take different numbers of taps.
TEST(Slant, KeepsAnEvenColourEven) {
  scene::Primitive ball = shape(scene::ShapeKind::kSphere);
  const scene::Image grey = image_by(256, [](uint32_t, uint32_t) { return glm::ivec4(128, 128, 128, 255); });
  const frame::Result result =
      render(plain_request({object_of(textured(ball, unlit(), Slot::kBaseColor, grey))}, ortho_camera(96, 96)));
  EXPECT_EQ(color_at(result, 48, 48).a, 255);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    return color_at(result, x, y).a == 0 || within4(color_at(result, x, y), {128, 128, 128, 255}, 1);
  }));
}

TEST(Slant, StillAveragesStripesThatAreTooCloseToSee) {
  const scene::Image stripes =
      image_by(256, [](uint32_t, uint32_t y) { return glm::ivec4(glm::ivec3(y % 8 < 4 ? 0 : 255), 255); });
  const scene::Model model = textured(quad(), unlit(), Slot::kBaseColor, stripes);
  const frame::Result result =
      render_all(plain_request({object_of(model, rotated({1, 0, 0}, -81))}, ortho_camera(64, 64)));
  for (uint32_t y = 28; y < 36; ++y) EXPECT_NEAR(linear_at(result, 32, y).g, 0.5, 0.12) << y;
}

// Where the density is not known, a frame has all of a texture's levels.
TEST(Slant, ReadsNoFinerLevelOfALargeStretchedTextureThanTheFrameHas) {
  std::mt19937 random(1);
  const scene::Image noise =
      image_by(1024, [&](uint32_t x, uint32_t) { return glm::ivec4((x / 8) * 91 % 256, random() % 256, 0, 255); });
  scene::Model model = textured(quad(1, 0.125F), unlit(), Slot::kBaseColor, noise);
  const scene::Object measured = object_of(model);
  model.primitives[0].uv_density = {};
  const scene::Object whole = object_of(model);
  for (const double elevation : {0.0, 60.0}) {
    const scene::Camera camera = orbited(ortho_camera(64, 64), 0, elevation);
    EXPECT_LE(largest_difference(render(plain_request({measured}, camera)), render(plain_request({whole}, camera))), 1);
  }
}

TEST(Slant, LeavesANearestFilterWithNoMipsItsOwnTexels) {
  const frame::Result result =
      stripes_at_a_slant(256, {.minify = scene::Filter::kNearest, .mip = scene::MipFilter::kNone}, 35);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) { return color_at(result, x, y).g % 255 == 0; }));
}

// Each frame of a short turntable under a sun, which puts the highlight at another place within its pixel.
std::vector<frame::Result> turntable(const scene::Object& object) {
  std::vector<frame::Result> frames;
  for (int i = 0; i < 12; ++i) {
    scene::Camera camera = orbited(ortho_camera(24, 24, 1.3), 2.3 * i, 10);
    camera.principal += glm::fract(glm::dvec2(0.618, 0.755) * static_cast<double>(i));
    frame::Request request = dark_request({object}, camera, {sun(glm::normalize(glm::dvec3(0.5, 0.5, 0.7)), 3)});
    request.look = {.ambient_occlusion = false};
    frames.push_back(render_all(request));
  }
  return frames;
}

// The least and the most light in any frame.
glm::dvec2 range_of(const std::vector<frame::Result>& frames) {
  std::vector<double> light(frames.size());
  std::ranges::transform(frames, light.begin(), [](const frame::Result& frame) { return mean_of(frame).g; });
  return {std::ranges::min(light), std::ranges::max(light)};
}

// A mirror ball sends the light that it catches evenly in all directions: as radiance over its disc, a 4 pi'th of the
// illuminance.
TEST(Highlights, OfASmallMirrorBallHoldTheRightLightInEveryFrame) {
  const double expected = 3 / (4 * kPi) * (kPi / 4) / (1.3 * 1.3);
  for (const float roughness : {0.0F, 0.1F}) {
    const glm::dvec2 range =
        range_of(turntable(object_of(shape(scene::ShapeKind::kSphere), metal(glm::vec3(1), roughness))));
    EXPECT_GT(range[0], 0.85 * expected) << roughness;
    EXPECT_LT(range[1], 1.15 * expected) << roughness;
  }
}

TEST(Highlights, OfAClearcoatAndOfBumpsTooSmallToSeeAreSteady) {
  std::mt19937 random(1);
  const auto slope = [&] { return (static_cast<float>(random() % 101) - 50) / 200; };
  const scene::Image bumps = image_by(256, [&](uint32_t, uint32_t) {
    return glm::ivec4(glm::round(glm::normalize(glm::vec3{slope(), slope(), 1}) * 127.5F + 127.5F), 255);
  });
  scene::Material coated = lambert(glm::vec3(0));
  coated.clearcoat = 1;
  const scene::Primitive ball = shape(scene::ShapeKind::kSphere);
  for (const scene::Model& model : {model_of(ball, coated), textured(ball, coated, Slot::kClearcoatNormal, bumps),
                                    textured(ball, dielectric(glm::vec3(0), 0.05F), Slot::kNormal, bumps)}) {
    const glm::dvec2 range = range_of(turntable(object_of(model)));
    EXPECT_LT(range[1], 1.25 * range[0]);
  }
}

// No normal of its side comes within 15 degrees of mirroring the sun.
TEST(Highlights, DoNotAppearOnAWireThatFacesAway) {
  const scene::Object wire =
      object_of(shape(scene::ShapeKind::kCylinder), metal(glm::vec3(1), 0.1F), scaled({0.1, 3, 0.1}));
  for (const frame::Result& frame : turntable(wire)) {
    EXPECT_TRUE(every_pixel(
        frame, [&](uint32_t x, uint32_t y) { return linear_at(frame, x, y).g * linear_at(frame, x, y).a < 0.1; }));
  }
}

TEST(Highlights, OfALargeMirrorAreNotDulledByAFlatNormalMap) {
  const scene::Material mirror = metal(glm::vec3(1), 0.1F);
  const scene::Image flat = image_by(256, [](uint32_t, uint32_t) { return glm::ivec4(128, 128, 254, 255); });
  const glm::dvec3 normal = glm::normalize(glm::dvec3(128, 128, 254) / 127.5 - 1.0);
  const frame::Result result =
      render_all(dark_request({object_of(textured(quad(), mirror, Slot::kNormal, flat))}, ortho_camera(8, 8),
                              {sun(glm::reflect(glm::dvec3(0, 0, -1), normal), 1)}));
  EXPECT_NEAR(middle(result).g * 4 * kPi * std::pow(0.1, 4), 1, 0.02);
}

}  // namespace
}  // namespace offstage::test
