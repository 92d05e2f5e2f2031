// Wide points and lines, clouds, and Gaussian splats.
#include <gmock/gmock.h>

#include "renderer/import/point_clouds.h"
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::Topology;

struct Splat {
  glm::vec3 position{0};
  glm::vec3 levels{1};
  float opacity = 0.8F;
  glm::vec3 scale{0.1F};
  glm::dvec4 turn{0, 0, 0, 1};
  glm::vec3 along_z{0};  // Added to its levels when it is looked at along +Z.
};

scene::Object splats_of(const std::vector<Splat>& all) {
  std::vector<glm::vec3> positions(all.size());
  std::ranges::transform(all, positions.begin(), &Splat::position);
  scene::Primitive points = primitive_of(positions, Topology::kPoints);
  for (const Splat& splat : all) {
    points.splats.scales.push_back(splat.scale);
    points.splats.rotations.emplace_back(splat.turn);
    points.splats.opacities.push_back(splat.opacity);
    const auto root = static_cast<float>(std::sqrt(4 * kPi));
    points.splats.harmonics.insert(points.splats.harmonics.end(),
                                   {(splat.levels - 0.5F) * root, {}, splat.along_z * root / std::sqrt(3.0F), {}});
  }
  points.largest_radius = 1;
  return object_of(points, blended(unlit(), 1));
}

double from_middle(uint32_t x, uint32_t y) { return glm::length(glm::dvec2(x, y) - 16.0); }

TEST(WidePoints, AreDiscsOfTheirSizeInEveryOutputAtAnyDistance) {
  for (const frame::Quality quality : qualities()) {
    frame::Request request = plain_request({object_of(primitive_of({{0, 0, -1}}, Topology::kPoints), unlit(kRed))},
                                           pinhole_camera(33, 33, 40));
    request.look.point_size = 20;
    request.look.quality = quality;
    const frame::Result result = render_all(request);
    EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
      const bool inside = from_middle(x, y) < 10;
      return std::abs(from_middle(x, y) - 10) < 0.5 ||
             (color_at(result, x, y) == (inside ? glm::ivec4(255, 0, 0, 255) : glm::ivec4(0)) &&
              id_at(result, x, y) == (inside ? 1 : 0) && std::abs(depth_at(result, x, y) - (inside ? 3 : 0)) < 1e-4);
    }));
  }
}

TEST(WidePoints, HaveTheirVerticesColoursTexturesAndNormals) {
  scene::Primitive points = primitive_of({{0, 0, 0}}, Topology::kPoints);
  points.shape.normals = {{0, -0.6F, -0.8F}};
  points.shape.tangents = {{1, 0, 0, 1}};
  points.colors = {{1, 0.5F, 1, 1}};
  points.uvs[0] = {{0.75F, 0.5F}};
  scene::Model model = model_of(points, lambert());
  add_texture(model, scene::Slot::kBaseColor, image_of(2, {{0, 0, 0, 255}, {0, 255, 255, 255}}));
  add_texture(model, scene::Slot::kNormal, image_of(1, {{128, 128, 255, 255}}));
  frame::Request request = dark_request({object_of(model)}, ortho_camera(33, 33), {sun({0, 0, 1}, 3)});
  request.look.point_size = 9;
  const frame::Result result = render_all(request);
  EXPECT_TRUE(within(linear_at(result, 19, 16), glm::dvec3(0, 0.5, 1) * 0.8 * 3.0 / kPi, 0.01));
  EXPECT_TRUE(within(normal_at(result, 19, 16), {0, 0.6, 0.8}, 0.01));
}

TEST(WideLines, HaveTheirWidthEvenIfTheyPassTheCamera) {
  frame::Request request = plain_request(
      {object_of(primitive_of({{0, 0, -1}, {9, 0, 5}}, Topology::kLines), unlit(kRed))}, pinhole_camera(33, 33, 40));
  request.look.line_width = 7;
  const frame::Result result = render_all(request);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    const bool inside = x >= 13 && y >= 13 && y <= 19;
    return color_at(result, x, y).a == (inside ? 255 : 0) && id_at(result, x, y) == (inside ? 1 : 0);
  }));
}

TEST(Clouds, CloseUpByDefaultAndAreDotsAtASizeOfOne) {
  std::vector<glm::vec3> positions;
  for (int row = -10; row <= 10; ++row) {
    for (int column = -10; column <= 10; ++column) positions.push_back(glm::vec3(column, row, 0) / 21.0F);
  }
  scene::Primitive cloud = primitive_of(positions, Topology::kPoints);
  import::size_points(cloud, false);
  frame::Request request = plain_request({object_of(cloud, unlit())}, ortho_camera(147, 147));
  const auto covered = [&] {
    const frame::Result result = render_all(request);
    return count_pixels(
        result, [&](uint32_t x, uint32_t y) { return color_at(result, x, y).a == 255 && id_at(result, x, y) == 1; });
  };
  EXPECT_EQ(covered(), 147 * 147);
  request.look.point_size = 1;
  EXPECT_EQ(covered(), 21 * 21);
}

TEST(Splats, OneIsItsGaussianTurnedAndBlurredAsInTraining) {
  const Splat splat{.levels = {0.8F, 0.4F, 0.2F}, .scale = {0.3F, 0.1F, 0.01F}, .turn = rotation({0, 0, 1}, 45)};
  for (const scene::Camera& camera : {ortho_camera(33, 33, 33.0 / 20), pinhole_camera(33, 33, 40)}) {
    const frame::Result result = render_all(plain_request({splats_of({splat})}, camera));
    EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
      const glm::dvec2 up(x - 16.0, 16.0 - y);
      const double alpha = 0.8 * std::exp(-((std::pow(up.x + up.y, 2) / 36.3) + (std::pow(up.x - up.y, 2) / 4.3)) / 4);
      const glm::ivec4 color = color_at(result, x, y);
      return std::abs(color.a - (255 * alpha)) < 1.6 && (alpha < 0.05 || within(color, 255.0F * splat.levels, 1.1)) &&
             (std::abs(alpha - 0.5) < 0.01 || (id_at(result, x, y) == (alpha > 0.5 ? 1 : 0) &&
                                               std::abs(depth_at(result, x, y) - (alpha > 0.5 ? 2 : 0)) < 1e-4));
    }));
    EXPECT_TRUE(within(normal_at(result, 16, 16), {0, 0, 1}, 1e-3));
  }
}

TEST(Splats, BlendInLevelsInTheOrderOfDepthWithTheColourOfTheirSide) {
  const std::vector objects{
      splats_of({{.position = {0, 0, 0.1F}, .levels = {0.5F, 0, 0}, .opacity = 0.5F, .along_z = {-0.5F, 0, 0}}}),
      splats_of({{.levels = {0, 0, 1}, .opacity = 0.5F}})};
  const scene::Camera camera = ortho_camera(33, 33);
  EXPECT_TRUE(within4(color_at(render(plain_request(objects, camera)), 16, 16), {170, 0, 85, 191}, 1.1));
  EXPECT_TRUE(
      within4(color_at(render(plain_request(objects, orbited(camera, 180, 0))), 16, 16), {0, 0, 170, 191}, 1.1));
}

TEST(Splats, AreHiddenByMeshesAndSeenThroughBlendedOnesAndGlass) {
  const scene::Object splat = splats_of({{.levels = {0, 1, 0}, .opacity = 1, .scale = glm::vec3(5)}});
  for (const frame::Quality quality : qualities()) {
    for (const uint32_t samples : {1, 4}) {
      frame::Request request =
          plain_request({splat, object_of(quad(0.25, 1), unlit(kRed), translated({-0.375, 0, 0.5})),
                         object_of(quad(0.25, 1), unlit(kRed), translated({-0.125, 0, -0.5})),
                         object_of(quad(0.25, 1), blended(unlit(kBlue), 0.5F), translated({0.125, 0, 0.5})),
                         object_of(quad(0.25, 1), glass(), translated({0.375, 0, 0.5}))},
                        ortho_camera(32, 32));
      request.look.samples = samples;
      request.look.quality = quality;
      const frame::Result result = render_all(request);
      EXPECT_TRUE(within(linear_at(result, 4, 16), kRed, 0.02));
      EXPECT_TRUE(within(linear_at(result, 12, 16), kGreen, 0.02));
      EXPECT_TRUE(within(linear_at(result, 20, 16), {0, 0.5, 0.5}, 0.04));
      EXPECT_TRUE(within(linear_at(result, 28, 16), {0.04, 1, 0.04}, 0.06));
    }
  }
}

TEST(Splats, TilesJoinWithoutASeam) {
  const frame::Result result =
      render(plain_request({splats_of({{.scale = glm::vec3(0.5F)}})}, ortho_camera(4200, 1100)));
  for (uint32_t x = 0; x < 4200; ++x) {
    ASSERT_NEAR(color_at(result, x, 550).a, 255 * 0.8 * std::exp(-std::pow((x - 2099.5) / 550, 2) / 2), 1.6) << x;
  }
}

}  // namespace
}  // namespace offstage::test
