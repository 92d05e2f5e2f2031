// Shading by visibility against forward shading, its sort at every size, and the choice between the two.
#include <gmock/gmock.h>

#include <random>
#include <utility>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using gpu::Shading;
using scene::ShapeKind;

frame::RendererOptions options_with(Shading shading) {
  gpu::DeviceOptions device = device_options();
  device.shading = shading;
  return {.device = device};
}

frame::Renderer renderer_with(Shading shading) { return frame::Renderer(options_with(shading)); }

int count_passes(const frame::Result& result, const std::string& name) {
  return static_cast<int>(std::ranges::count(result.statistics.plan.passes, name, &plan::PassReport::name));
}

scene::Image noise(uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<glm::ivec4> texels(std::size_t{16} * 16);
  for (glm::ivec4& texel : texels) texel = {random() % 256, random() % 256, random() % 256, 255};
  return image_of(16, texels);
}

// Several bins that overlap: textured, mirrored, instanced, unlit, coloured and flat.
frame::Request still_life() {
  scene::Model floor = model_of(quad(3, 3), dielectric({1, 1, 1}, 0.6F));
  add_texture(floor, scene::Slot::kBaseColor, noise(1)).sampler = {};
  scene::Primitive sail = primitive_of({{-0.6, 0, 0.3}, {0.1, 0.1, 0.5}, {-0.2, 0.7, 0.2}});
  sail.colors = {kRed, kGreen, kBlue};
  std::vector objects{object_of(floor, translated({0, -0.3, 0}) * rotated({1, 0, 0}, -90)), object_of(sail, lambert()),
                      object_of(quad(0.3F, 0.3F), unlit({1, 0.5, 0, 1}), translated({0.5, 0.4, 0}))};
  scene::Object ball = object_of(shape(ShapeKind::kSphere), metal({0.9, 0.6, 0.3}, 0.4F));
  for (int i = 0; i < 4; ++i) {
    ball.world_from_object = translated({(0.4 * i) - 0.6, -0.1, -0.1 * i}) * scaled({i == 2 ? -0.5 : 0.5, 0.5, 0.5});
    objects.push_back(ball);
  }
  frame::Request request =
      plain_request(objects, orbited(pinhole_camera(150, 110, 140), 20, 20), {sun({0.6, 0.6, 0.5}, 2)});
  request.lighting.environment = studio_environment();
  request.look = {};
  return request;
}

class BothWays : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    forward.emplace(options_with(Shading::kForward));
    visibility.emplace(options_with(Shading::kVisibility));
  }
  static void TearDownTestSuite() {
    forward.reset();
    visibility.reset();
  }

  // A fragment's derivatives are differences over two pixels and an item's are exact, so sharp curves differ a little.
  static testing::AssertionResult agree(const frame::Request& request, const std::string& last_step) {
    const frame::Result a = forward->render(request).get();
    const frame::Result b = visibility->render(request).get();
    if (count_passes(a, "visibility") != 0 || count_passes(b, last_step) == 0) {
      return testing::AssertionFailure() << "a frame went another way than " << last_step;
    }
    const auto apart = [&](int levels) {
      return count_pixels(
          a, [&](uint32_t x, uint32_t y) { return !within4(color_at(a, x, y), color_at(b, x, y), levels); });
    };
    const int pixels = static_cast<int>(a.width * a.height);
    if (apart(3) <= pixels / 100 && apart(24) <= pixels / 2000) return testing::AssertionSuccess();
    return testing::AssertionFailure() << apart(3) << " pixels differ by over 3, and " << apart(24) << " by over 24";
  }

  static inline std::optional<frame::Renderer> forward;
  static inline std::optional<frame::Renderer> visibility;
};

TEST_F(BothWays, AgreeAtEverySampleCount) {
  frame::Request request = still_life();
  for (const uint32_t samples : visibility->info().visibility_sample_counts) {
    request.look.samples = samples;
    EXPECT_TRUE(agree(request, "gather")) << samples;
  }
}

TEST_F(BothWays, AgreeOverASkyAndAGroundWithBloom) {
  frame::Request request = still_life();
  request.scene = scene::pose(std::vector{object_of(shape(ShapeKind::kSphere), lambert({0.8, 0.2, 0.2}))}, {}).scene;
  request.lighting.ground_shadow = 0.9F;
  EXPECT_TRUE(agree(request, "gather"));
  request.lighting.skybox = true;
  request.look.bloom = 0.3F;
  EXPECT_TRUE(agree(request, "gather"));
  request.lighting.ground_height = 0;  // It hides the lower half.
  EXPECT_TRUE(agree(request, "spread"));
}

TEST_F(BothWays, AgreeUnderGlassBlendingAndLines) {
  frame::Request request = still_life();
  const scene::Object ball = object_of(shape(ShapeKind::kSphere), metal({0.9, 0.6, 0.3}, 0.4F));
  for (const scene::Object& over :
       {object_of(quad(), glass({0.6, 1, 0.6}), translated({0.3, 0, 0.4})),
        object_of(quad(), blended(unlit(kBlue), 0.5F), translated({0.3, 0, 0.4})),
        object_of(primitive_of({{-1, 0, 0}, {1, 0.2, 0.6}}, scene::Topology::kLines), unlit(kRed))}) {
    request.scene = scene::pose(std::vector{ball, over}, {}).scene;
    EXPECT_TRUE(agree(request, "spread"));
  }
}

TEST_F(BothWays, AgreeOnTheBlurOfABumpyMirrorWithNoLight) {
  scene::Model model = model_of(quad(1.2F, 0.9F), metal({1, 1, 1}, 0));
  std::vector<glm::ivec4> ripples(std::size_t{256} * 256);
  for (std::size_t i = 0; i < ripples.size(); ++i) {
    const double lean = 0.5 * std::sin(static_cast<double>(i % 256) * kPi / 32);
    ripples[i] = {127.5 * (1 + lean), 128, 127.5 * (1 + std::sqrt(1 - (lean * lean))), 255};
  }
  add_texture(model, scene::Slot::kNormal, image_of(256, ripples)).sampler = {};
  frame::Request request = still_life();
  request.scene = scene::pose(std::vector{object_of(model)}, {}).scene;
  const frame::Result unlit_by_any = visibility->render(request).get();
  const std::vector faint{sun({0, 0, 1}, 1e-9F)};
  request.scene = scene::pose(std::vector{object_of(model)}, {.lights = faint}).scene;
  EXPECT_LE(largest_difference(visibility->render(request).get(), unlit_by_any), 1);
  EXPECT_TRUE(agree(request, "gather"));
}

TEST_F(BothWays, LeaveNoDarkSpecksOnTheEdgesOfACutOut) {
  scene::Material leaf = unlit();
  leaf.alpha_mode = scene::AlphaMode::kMask;
  scene::Image holes = noise(2);
  for (std::size_t i = 0; i < holes.rgba.size(); i += 4) {
    holes.rgba[i + 3] = std::exchange(holes.rgba[i], 255);
    holes.rgba[i + 1] = holes.rgba[i + 2] = 255;
  }
  scene::Model model = model_of(quad(1.5F, 1.5F), leaf);
  add_texture(model, scene::Slot::kBaseColor, holes).sampler = {};
  frame::Request request = plain_request({object_of(model)}, orbited(pinhole_camera(700, 700, 900), 25, 15));
  request.look.background = glm::vec3(1);
  const frame::Result result = visibility->render(request).get();
  EXPECT_EQ(count_passes(result, "visibility"), 1);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) { return color_at(result, x, y).g > 250; }));
}

TEST_F(BothWays, ShadeAPlanetWithoutPerspectiveAsTheyDoABall) {
  const auto picture = [](frame::Renderer& renderer, double size) {
    frame::Request request =
        plain_request({object_of(shape(ShapeKind::kSphere), metal({1, 0.8, 0.5}, 0.3F), scaled(glm::dvec3(size)))},
                      ortho_camera(48, 48, size));
    request.camera.world_from_camera = translated({0, 0, 2 * size});
    request.camera.clip_near = size;
    request.camera.clip_far = 3 * size;
    request.lighting.environment = studio_environment();
    return renderer.render(request).get();
  };
  for (frame::Renderer* renderer : {&*forward, &*visibility}) {
    EXPECT_LE(largest_difference(picture(*renderer, 1 << 26), picture(*renderer, 1)), 2);
  }
}

TEST_F(BothWays, AgreeFromWithinTheSceneAndWithoutPerspective) {
  frame::Request request = still_life();
  request.camera.world_from_camera = translated({0, -0.2, 1});  // The floor passes under the eye.
  EXPECT_TRUE(agree(request, "gather"));
  request.camera = orbited(ortho_camera(150, 110, 1.5), 20, 20);
  EXPECT_TRUE(agree(request, "gather"));
}

// Each quad has a texture of its own, and so a bin. They are a pixel each, on a grid that fits no block or band.
TEST(Sort, EveryOneOfManyBinsGetsItsOwnPixels) {
  constexpr int kAcross = 37;
  constexpr int kDown = 21;
  scene::Model model;
  for (int i = 0; i < kAcross * kDown; ++i) {
    scene::Primitive tile = quad(1.0F / kDown, 1.0F / kDown);
    const glm::ivec2 at(i % kAcross, i / kAcross);
    for (glm::vec3& corner : tile.shape.positions) corner += glm::vec3(at.x - 18, 10 - at.y, 0) / float{kDown};
    tile.bounds = {};
    for (const glm::vec3& corner : tile.shape.positions) tile.bounds.add(corner);
    add_node(model, tile, unlit());
    add_texture(model, scene::Slot::kBaseColor, image_of(1, {{6 * at.x, 12 * at.y, 200, 255}}));
  }
  frame::Request request = plain_request({object_of(model)}, ortho_camera(kAcross, kDown));
  request.look.samples = 4;
  for (const uint32_t band_samples : {1U << 20, 1U}) {
    const frame::Result result =
        renderer_with(Shading::kVisibility).render(request, {.pace = passes::Pace{.band_samples = band_samples}}).get();
    EXPECT_EQ(count_passes(result, "shade"), band_samples == 1 ? 3 : 1);
    EXPECT_TRUE(every_pixel(
        result, [&](uint32_t x, uint32_t y) { return within4(color_at(result, x, y), {6 * x, 12 * y, 200, 255}, 1); }));
  }
}

// Checked mode fills what is not cleared with garbage.
TEST(Sort, TheDepthCanTellWhichSamplesWereDrawn) {
  frame::Renderer renderer = renderer_with(Shading::kVisibility);
  frame::Request request = still_life();
  for (const uint32_t samples : renderer.info().visibility_sample_counts) {
    request.look.samples = samples;
    const frame::Result cleared = renderer.render(request, {.pace = passes::Pace{}}).get();
    const frame::Result uncleared = renderer.render(request, {.pace = passes::Pace{.slow_clears = true}}).get();
    EXPECT_EQ(uncleared.color, cleared.color) << samples;
    const auto start = [](const frame::Result& result) {
      const auto& passes = result.statistics.plan.passes;
      return std::ranges::find(passes, "visibility", &plan::PassReport::name)->attachments.front().begin;
    };
    EXPECT_NE(start(uncleared), start(cleared));
  }
}

TEST(Sort, TheDepthTellsOfASurfaceOnTheFarPlaneToo) {
  frame::Request request = plain_request({object_of(quad(), unlit(kGreen))}, ortho_camera(8, 8));
  request.camera.world_from_camera = translated({0, 0, 2});
  request.camera.clip_near = 1;
  request.camera.clip_far = 2;
  const frame::Result result =
      renderer_with(Shading::kVisibility).render(request, {.pace = passes::Pace{.slow_clears = true}}).get();
  EXPECT_EQ(color_at(result, 4, 4), glm::ivec4(0, 255, 0, 255));
}

// Ids take one word up to 2,039 instances and 2^20 triangles in a mesh, and two beyond.
TEST(Sort, TheLastInstanceAndTheLastTriangleShowAtEitherWidthOfId) {
  frame::Renderer renderer = renderer_with(Shading::kVisibility);
  const auto middle_of = [&](const std::vector<scene::Object>& objects) {
    return color_at(renderer.render(plain_request(objects, ortho_camera(8, 8))).get(), 4, 4);
  };
  for (const std::size_t count : {2039, 2040, 5000}) {
    std::vector objects(count - 1, object_of(quad(0.01F, 0.01F), unlit(kRed), translated({0.3, 0.3, 0})));
    objects.push_back(object_of(quad(0.4F, 0.4F), unlit(kGreen)));
    EXPECT_EQ(middle_of(objects), glm::ivec4(0, 255, 0, 255)) << count;
  }
  for (const std::size_t count : {1U << 20U, (1U << 20U) + 1}) {
    scene::Primitive sail = primitive_of({{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}});
    sail.colors = {kGreen, kGreen, kGreen};
    sail.indices.insert(sail.indices.begin(), 3 * (count - 1), 0);
    EXPECT_EQ(middle_of({object_of(sail, unlit({1, 1, 1, 1}))}), glm::ivec4(0, 255, 0, 255)) << count;
  }
}

TEST(Sort, ABandWithNothingInItShowsTheSky) {
  frame::Request request =
      plain_request({object_of(quad(0.1F, 0.1F), unlit(kRed), translated({0, -0.4, 0}))}, ortho_camera(32, 32));
  request.lighting.skybox = true;
  const frame::Result result =
      renderer_with(Shading::kVisibility).render(request, {.pace = passes::Pace{.band_samples = 1}}).get();
  EXPECT_EQ(color_at(result, 16, 2), glm::ivec4(255));
  EXPECT_EQ(color_at(result, 16, 28), glm::ivec4(255, 0, 0, 255));
}

TEST(Sort, TooManyBinsOverEachPixelAreShadedForward) {
  scene::Model model;
  for (int i = 0; i < 200; ++i) {
    add_node(model, quad(), unlit());
    add_texture(model, scene::Slot::kBaseColor, image_of(1, {{i, 0, 0, 255}}));
  }
  const frame::Result result =
      renderer_with(Shading::kVisibility).render(plain_request({object_of(model)}, ortho_camera(8, 8))).get();
  EXPECT_EQ(count_passes(result, "opaque"), 1);
  EXPECT_EQ(color_at(result, 4, 4), glm::ivec4(199, 0, 0, 255));
}

TEST(Choice, ACpuShadesSmallTrianglesByVisibilityAndLargeOnesForward) {
  frame::Renderer own = renderer_with(Shading::kAuto);
  if (own.info().shading != Shading::kAuto) GTEST_SKIP() << "the adapter is tile-based";
  const auto sorts = [&](ShapeKind kind) {
    return count_passes(own.render(plain_request({object_of(shape(kind), lambert())}, ortho_camera(64, 64))).get(),
                        "shade") > 0;
  };
  EXPECT_TRUE(sorts(ShapeKind::kSphere));
  EXPECT_EQ(sorts(ShapeKind::kBox), !own.info().adapter().software);
}

TEST(Warm, AFrameShadedByVisibilityAllocatesNothing) {
  frame::Renderer own = renderer_with(Shading::kVisibility);
  frame::Request request = still_life();
  for (uint32_t i = 0; i < frame::RendererOptions().frames_in_flight; ++i) own.render(request).get();
  for (int turn = 0; turn < 360; turn += 60) {
    request.camera = orbited(pinhole_camera(150, 110, 140), turn, 20);
    const frame::Statistics statistics = own.render(request).get().statistics;
    EXPECT_EQ(statistics.gpu_allocations, 0U);
    EXPECT_EQ(statistics.pipelines_built, 0U);
  }
}

}  // namespace
}  // namespace offstage::test
