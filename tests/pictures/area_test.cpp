// A frame draws only the rectangle that its scene covers. Checked mode fills the rest with garbage.
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

// Bloom spreads, so a frame with it is drawn whole. This little adds no light.
frame::Request drawn_whole(frame::Request request) {
  request.look.bloom = 1e-9F;
  return request;
}

frame::Request corner_scene(const glm::dvec3& place, uint32_t width, uint32_t height) {
  frame::Request request =
      plain_request({object_of(quad(0.2F, 0.2F), lambert(), translated(place) * rotated({0, 0, 1}, 20)),
                     object_of(quad(0.1F, 0.1F), lambert(kRed),
                               translated(place + glm::dvec3(0, 0, 0.03)) * rotated({1, 0, 0}, -40))},
                    ortho_camera(width, height));
  request.look = {};
  return request;
}

TEST(CoveredArea, GivesThePictureThatDrawingEverythingDoes) {
  // In the middle, across two edges, and out of sight. The larger size takes its occlusion at half size.
  for (const glm::dvec3 place : {glm::dvec3(0.1, 0.05, 0), {-0.5, 0.48, 0}, {0.5, -0.48, 0}, {3, 0, 0}}) {
    for (const uint32_t size : {101U, 403U}) {
      frame::Request request = corner_scene(place, size, size - 4);
      if (size == 101) request.look.background = glm::vec3(0.5F, 0.1F, 0.9F);
      EXPECT_LE(largest_difference(render(request), render(drawn_whole(request))), 1) << place.x << " " << size;
    }
  }
}

TEST(CoveredArea, LeavesEveryOtherOutputAsItIs) {
  const frame::Request request = corner_scene({0.2, -0.1, 0}, 90, 70);
  const frame::Result part = render_all(request);
  const frame::Result whole = render_all(drawn_whole(request));
  EXPECT_GT(count_pixels(part, [&](uint32_t x, uint32_t y) { return depth_at(part, x, y) > 0; }), 100);
  EXPECT_TRUE(part.linear_color == whole.linear_color);
  EXPECT_TRUE(part.depth == whole.depth);
  EXPECT_TRUE(part.normal == whole.normal);
  EXPECT_TRUE(part.id == whole.id);
}

TEST(CoveredArea, HoldsTheWholeGroundShadow) {
  frame::Request request = corner_scene(glm::dvec3(0), 128, 128);
  request.camera.world_from_camera = rotated({1, 0, 0}, -40) * request.camera.world_from_camera;
  const frame::Result bare = render(request);
  request.lighting.ground_shadow = 1;
  const frame::Result shadowed = render(request);
  EXPECT_GT(largest_difference(shadowed, bare), 10);
  EXPECT_LE(largest_difference(shadowed, render(drawn_whole(request))), 1);
}

}  // namespace
}  // namespace offstage::test
