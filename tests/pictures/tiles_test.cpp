// A frame that is cut into parts or tiles is the same frame, and lets others in between.
#include <gmock/gmock.h>

#include <atomic>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::ShapeKind;

// Everything that looks beyond its own pixel or depends on the order of draws, but for glass and bloom.
frame::Request busy_frame(uint32_t width, uint32_t height) {
  scene::Material veil = blended(lambert({0.1, 0.8, 0.2}), 0.5F);
  veil.double_sided = true;
  std::vector objects{
      object_of(quad(3, 3), lambert({0.7, 0.7, 0.7}), translated({0, 0, -0.4})),
      object_of(shape(ShapeKind::kSphere), veil, translated({0.3, 0.2, 0.4}) * scaled(glm::dvec3(0.6)))};
  scene::Object ball = object_of(shape(ShapeKind::kSphere), metal({0.9, 0.6, 0.3}, 0.3F));
  for (int i = 0; i < 5; ++i) {
    ball.world_from_object = translated({(0.35 * i) - 0.7, 0.3 * ((i % 3) - 1), -0.2}) * scaled(glm::dvec3(0.4));
    objects.push_back(ball);
  }
  frame::Request request =
      plain_request(objects, orbited(pinhole_camera(width, height, width / 1.6), 10, 15), {sun({0.6, 0.6, 0.5}, 2)});
  request.lighting = {.environment = studio_environment(), .ground_shadow = 0.7F};
  request.look = {};
  request.outputs = kEveryOutput;
  return request;
}

frame::Result render_at(const passes::Pace& pace, const frame::Request& request) {
  return renderer().render(request, {.pace = pace}).get();
}

testing::AssertionResult same(const frame::Result& a, const frame::Result& b) {
  return every_pixel(a, [&](uint32_t x, uint32_t y) {
    return color_at(a, x, y) == color_at(b, x, y) && linear_at(a, x, y) == linear_at(b, x, y) &&
           depth_at(a, x, y) == depth_at(b, x, y) && normal_at(a, x, y) == normal_at(b, x, y) &&
           id_at(a, x, y) == id_at(b, x, y);
  });
}

TEST(Parts, ByBandsOrByTrianglesGiveExactlyThePixelsOfOne) {
  frame::Request request = busy_frame(56, 150);
  request.lighting.skybox = true;
  request.look.bloom = 0.3F;
  const frame::Result whole = render_at({}, request);
  EXPECT_EQ(whole.statistics.parts, 1U);
  const frame::Result bands = render_at({.part_seconds = 700, .pixel_seconds = 1}, request);
  EXPECT_GT(bands.statistics.parts, 30U);
  EXPECT_TRUE(same(bands, whole));
  const frame::Result ranges = render_at({.part_seconds = 4000, .index_seconds = 1}, request);
  EXPECT_GT(ranges.statistics.parts, 30U);
  EXPECT_EQ(ranges.statistics.triangles, whole.statistics.triangles);
  EXPECT_TRUE(same(ranges, whole));
}

TEST(Parts, GlassThatIsSplitIsTheSame) {
  std::vector objects{object_of(quad(), unlit(kRed), translated({0.3, 0, -0.6}))};
  for (int i = 0; i < 3; ++i) {
    objects.push_back(object_of(shape(ShapeKind::kSphere), glass({0.6, 1, 1}, 0.3F * static_cast<float>(i)),
                                translated({0.1 * i, 0, 0.2 * i}) * scaled(glm::dvec3(0.7))));
  }
  frame::Request request = plain_request(objects, ortho_camera(40, 140));
  request.outputs = kEveryOutput;
  for (const uint32_t samples : {1U, 4U}) {
    request.look.samples = samples;
    const frame::Result whole = render_at({}, request);
    EXPECT_TRUE(same(render_at({.part_seconds = 700, .pixel_seconds = 1}, request), whole));
    EXPECT_TRUE(same(render_at({.part_seconds = 4000, .index_seconds = 1}, request), whole));
  }
}

TEST(Parts, AnotherFrameOfTheSameSizeGetsInBetweenAndSpoilsNeither) {
  frame::Renderer& own = renderer();
  const passes::Pace pace{.part_seconds = 300, .pixel_seconds = 1};
  const uint64_t earlier = own.counters().frames;
  std::atomic<bool> started = false;
  const frame::Request heavy = busy_frame(48, 40);
  frame::Request light = plain_request({object_of(quad(), unlit(kRed))}, heavy.camera);
  light.look.samples = 4;
  const frame::Result heavy_alone = own.render(heavy).get();
  const frame::Result light_alone = own.render(light).get();

  auto slow = std::async(std::launch::async, [&] {
    return own.render(heavy, {.client = 1, .on_progress = [&](double) { started = true; }, .pace = pace}).get();
  });
  while (!started) std::this_thread::yield();
  EXPECT_EQ(own.render(light, {.client = 2}).get().color, light_alone.color);
  EXPECT_EQ(own.counters().frames - earlier, 3U) << "the heavy frame was submitted whole first";
  EXPECT_TRUE(same(slow.get(), heavy_alone));
}

TEST(Parts, ACancelledFrameStopsAtTheNextAndTheRendererGoesOn) {
  const passes::Pace pace{.part_seconds = 300, .pixel_seconds = 1};
  const frame::Request request = busy_frame(48, 40);
  const frame::Result right = render_at(pace, request);
  ASSERT_GT(right.statistics.parts, 30U);
  int asked = 0;
  const frame::Caller caller{.cancelled = [&] { return ++asked > 20; }, .pace = pace};
  EXPECT_TRUE(fails([&] { renderer().render(request, caller); }, Reason::kCancelled, ""));
  EXPECT_EQ(asked, 21);
  EXPECT_TRUE(same(render_at(pace, request), right));
}

// A tile's projection rounds differently, which can move an edge past a sample.
int pixels_apart(const frame::Result& a, const frame::Result& b, int levels) {
  return count_pixels(a,
                      [&](uint32_t x, uint32_t y) { return !within4(color_at(a, x, y), color_at(b, x, y), levels); });
}

TEST(Tiles, HaveNoSeamsInAnyOutput) {
  frame::Request request = busy_frame(420, 100);
  // The ground's shadow has the pixels of one tile, so only other tiles have the same.
  EXPECT_LE(pixels_apart(render_at({.tile_side = 104}, request), render_at({.tile_side = 112}, request), 2), 40);
  request.lighting.ground_shadow = 0;
  const frame::Result whole = render(request);
  const frame::Result tiled = render_at({.tile_side = 104}, request);
  EXPECT_GE(tiled.statistics.parts, 4U);
  EXPECT_LE(pixels_apart(tiled, whole, 2), 40);
  EXPECT_LE(count_pixels(whole,
                         [&](uint32_t x, uint32_t y) {
                           return id_at(tiled, x, y) != id_at(whole, x, y) ||
                                  std::abs(depth_at(tiled, x, y) - depth_at(whole, x, y)) > 1e-3 ||
                                  !within(normal_at(tiled, x, y), normal_at(whole, x, y), 0.01) ||
                                  !within4(linear_at(tiled, x, y), linear_at(whole, x, y), 0.1);
                         }),
            40);
}

TEST(Tiles, ThoseThatShowNothingAreNotDrawnAndHaveTheBackground) {
  frame::Request request =
      plain_request({object_of(quad(0.05F, 0.05F), unlit(kRed), translated({0.25, 0.25, 0}))}, ortho_camera(250, 190));
  request.look.background = glm::vec3(0, 0.2, 1);
  request.outputs = kEveryOutput;
  const frame::Result tiled = render_at({.tile_side = 64}, request);
  EXPECT_LE(tiled.statistics.parts, 4U);
  EXPECT_TRUE(same(tiled, render(request)));
  EXPECT_EQ(color_at(tiled, 0, 189), glm::ivec4(0, 51, 255, 255));
}

// The glow comes from an overview of half the size here, so it is as the whole picture's but a little softer.
TEST(Tiles, GlassAndBloomSeeBeyondTheirOwn) {
  scene::Material lens = glass();
  lens.thickness = 1;
  frame::Request request =
      plain_request({object_of(quad(4, 1), unlit(kRed), translated({0, 0.5, -0.6})),
                     object_of(quad(4, 1), unlit(kBlue), translated({0, -0.5, -0.6})),
                     object_of(quad(0.1F, 0.1F), emitter(glm::vec3(30)), translated({0.42, 0.42, 0})),
                     object_of(shape(ShapeKind::kSphere), lens, scaled(glm::dvec3(0.8)))},
                    ortho_camera(96, 96));
  for (const uint32_t samples : {1U, 4U}) {
    request.look.samples = samples;
    request.look.bloom = samples == 1 ? 0 : 0.1F;
    const frame::Result whole = render(request);
    const frame::Result tiled = render_at({.tile_side = 24}, request);
    EXPECT_GE(tiled.statistics.parts, 16U);
    EXPECT_LT(pixels_apart(tiled, whole, 64), 96 * 96 / 25);
    EXPECT_TRUE(within4(color_at(tiled, 48, 25), color_at(whole, 48, 25), 8));
    EXPECT_TRUE(within4(color_at(tiled, 68, 4), color_at(whole, 68, 4), 12)) << "the glow, in the next tile";
    // Other tiles have the same overview, and their seams elsewhere.
    EXPECT_LE(pixels_apart(render_at({.tile_side = 32}, request), tiled, 2), 4);
  }
}

TEST(Tiles, ASheetOfGlassHidesNoDetail) {
  std::vector objects{object_of(quad(), glass(), translated({0, 0, 0.3})),
                      object_of(quad(), unlit(kRed), translated({0, 0, -0.1}))};
  for (int i = 0; i < 16; ++i)
    objects.push_back(object_of(quad(1.0F / 64, 1), unlit(kBlue), translated({((4 * i) - 29.5) / 64, 0, 0})));
  const frame::Request request = plain_request(objects, ortho_camera(64, 64));
  EXPECT_LE(largest_difference(render_at({.tile_side = 16}, request), render(request)), 2);
}

}  // namespace
}  // namespace offstage::test
