// Instances, materials and deformed vertices stay on the GPU, and a frame sends only what has changed.
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

class SceneBytes : public testing::Test {
 protected:
  SceneBytes() {
    for (std::size_t i = 0; i < objects.size(); ++i) {
      objects[i].world_from_object =
          translated(glm::dvec3(glm::ivec2(i % 40, i / 40), 0) / 40.0 - glm::dvec3(0.4875, 0.4875, 0));
    }
  }

  frame::Result draw(const frame::Request& request) { return own.render(request).get(); }
  frame::Result draw() { return draw(plain_request(objects, ortho_camera(40, 40))); }

  frame::Renderer own{{.device = device_options(), .frames_in_flight = 1}};
  std::vector<scene::Object> objects{1600, object_of(quad(0.025F, 0.025F), unlit(kRed))};
};

TEST_F(SceneBytes, ACameraThatMovesSendsNoneWhateverComesIntoView) {
  EXPECT_GT(draw().statistics.scene_bytes, 1600U * 64);
  frame::Request moved = plain_request(objects, ortho_camera(40, 40));
  moved.camera.world_from_camera = translated({0.5, 0, 2});
  const frame::Result result = draw(moved);
  EXPECT_EQ(result.statistics.scene_bytes, 0U);
  EXPECT_GT(result.statistics.pieces_culled, 600U);
  EXPECT_EQ(color_at(result, 19, 5), glm::ivec4(255, 0, 0, 255));
  EXPECT_EQ(color_at(result, 20, 5), glm::ivec4(0));
}

TEST_F(SceneBytes, OneObjectThatMovesSendsOneBlock) {
  draw();
  objects[805].world_from_object = translated({9, 0, 0});
  const frame::Result result = draw();
  EXPECT_EQ(result.statistics.scene_bytes, 4096U);
  EXPECT_TRUE(every_pixel(
      result, [&](uint32_t x, uint32_t y) { return (color_at(result, x, y).a == 0) == (x == 5 && y == 19); }));
}

TEST_F(SceneBytes, DeformedVerticesAreSentOnceForEachPose) {
  frame::Request request = plain_request({object_of(quad(), unlit(kRed))}, ortho_camera(8, 8));
  const auto squeeze = [&](float width) {
    scene::PosedScene posed = *request.scene;
    posed.pieces[0].deformed =
        std::make_shared<scene::Deformed>(scene::Deformed{.shape = {.positions = quad(width, 1).shape.positions}});
    request.scene = std::make_shared<scene::PosedScene>(posed);
    return draw(request);
  };
  EXPECT_EQ(color_at(squeeze(0.25F), 2, 4).a, 0);
  EXPECT_EQ(draw(request).statistics.scene_bytes, 0U);
  const frame::Result wider = squeeze(0.5F);
  EXPECT_EQ(wider.statistics.scene_bytes, 4 * sizeof(glm::vec3));
  EXPECT_EQ(color_at(wider, 2, 4).a, 255);
}

}  // namespace
}  // namespace offstage::test
