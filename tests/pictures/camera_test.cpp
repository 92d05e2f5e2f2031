// Where things land: pixel conventions, depth, framing, precision and poses.
#include <algorithm>
#include <glm/matrix.hpp>

#include "renderer/scene/framing.h"
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::ShapeKind;

// Every output shows the white object with id 1 exactly where `inside` says, facing the camera at `depth`.
testing::AssertionResult covers(const frame::Result& result, double depth, const PixelCheck& inside) {
  return every_pixel(result, [&](uint32_t x, uint32_t y) {
    const int on = inside(x, y) ? 1 : 0;
    const std::size_t i = (std::size_t{y} * result.width) + x;
    return result.color[4 * i] == 255 * on && result.color[(4 * i) + 3] == 255 * on &&
           result.linear_color[(4 * i) + 3] == static_cast<float>(on) &&
           std::abs(result.depth[i] - (depth * on)) < 1e-6 && result.normal[(3 * i) + 2] == static_cast<float>(on) &&
           result.id[i] == static_cast<uint32_t>(on);
  });
}

TEST(Rows, AStripeIsStraightInEveryOutputAtAnyWidth) {
  for (const uint32_t width : {1U, 63U, 65U, 1919U}) {
    const scene::Camera camera = ortho_camera(width, 7, 7);
    const uint32_t column = width * 2 / 3;
    frame::Request request =
        plain_request({object_of(quad(1, 6), unlit(), translated({on_wall(camera, column, 0).x, -0.5, 0}))}, camera);
    request.look.samples = 4;
    const frame::Result result = render_all(request);
    const std::size_t pixels = std::size_t{7} * width;
    ASSERT_EQ(result.width, width);
    ASSERT_EQ(result.height, 7U);
    ASSERT_EQ((std::array{result.color.size(), result.linear_color.size(), result.depth.size(), result.normal.size(),
                          result.id.size()}),
              (std::array{4 * pixels, 4 * pixels, pixels, 3 * pixels, pixels}));
    EXPECT_TRUE(covers(result, 2, [&](uint32_t x, uint32_t y) { return x == column && y > 0; })) << width;
  }
}

TEST(Intrinsics, PixelCentresAreAtIntegersWithYDown) {
  scene::Camera camera = pinhole_camera(640, 480, 500);
  const std::vector objects{object_of(quad(0.2F, 0.2F), unlit(), translated({0, 0, 1}))};
  for (const uint32_t down : {0U, 10U}) {
    camera.principal = {319.5, 239.5 + down};
    frame::Request request = plain_request(objects, camera);
    request.look.samples = 4;  // Half a pixel off, its edges would be grey.
    EXPECT_TRUE(covers(render_all(request), 1, [&](uint32_t x, uint32_t y) {
      return x >= 270 && x <= 369 && y >= 190 + down && y <= 289 + down;
    })) << down;
  }
}

TEST(Intrinsics, EachAxisHasItsOwnFocalLengthAndCentre) {
  scene::Camera camera = pinhole_camera(64, 48, 100);
  camera.focal.y = 40;
  camera.principal = {9.5, 39.5};
  const frame::Result result =
      render_all(plain_request({object_of(quad(0.4F, 0.4F), unlit(), translated({0.4, 0.6, 0}))}, camera));
  EXPECT_TRUE(covers(result, 2, [](uint32_t x, uint32_t y) { return x >= 20 && x < 40 && y >= 24 && y < 32; }));
}

TEST(Depth, IsAlongTheViewAxisForBothKindsOfCamera) {
  for (const scene::Camera& camera : {ortho_camera(32, 32, 2), pinhole_camera(32, 32, 32)}) {
    EXPECT_TRUE(covers(render_all(plain_request({object_of(quad(), unlit())}, camera)), 2,
                       [](uint32_t x, uint32_t y) { return x >= 8 && x < 24 && y >= 8 && y < 24; }));
  }
}

TEST(Depth, WhatIsOutsideTheClipPlanesIsCutOff) {
  for (scene::Camera camera : {ortho_camera(8, 8), pinhole_camera(8, 8, 16)}) {
    camera.clip_near = 1.5;
    camera.clip_far = 2.5;
    const auto depth_of = [&](double z) {
      return depth_at(render_all(plain_request({object_of(quad(), unlit(), translated({0, 0, z}))}, camera)), 4, 4);
    };
    EXPECT_EQ(depth_of(0.51), 0);
    EXPECT_NEAR(depth_of(0.49), 1.51, 1e-6);
    EXPECT_NEAR(depth_of(-0.49), 2.49, 1e-6);
    EXPECT_EQ(depth_of(-0.51), 0);
  }
}

TEST(Depth, AtAHundredMetresIsGoodToAMillimetreWhateverTheClipPlanes) {
  scene::Camera camera = pinhole_camera(64, 64, 6400);
  camera.world_from_camera = translated({0, 0, 100.5});
  camera.clip_near = 0.001;
  camera.clip_far = 10000;
  // The plane z = x, and the same again 2 mm behind it, drawn both before and after.
  const glm::dmat4 slope = rotated({0, 1, 0}, -45);
  const auto sheet = [&](double z) { return object_of(quad(3, 3), unlit(), translated({0, 0, z}) * slope); };
  const frame::Result result = render_all(plain_request({sheet(-0.002), sheet(0), sheet(-0.002)}, camera));
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    const double exact = 100.5 / (1 + ((x - 31.5) / 6400));
    return std::abs(depth_at(result, x, y) - exact) < 0.001 && id_at(result, x, y) == 2;
  }));
}

glm::dvec2 project(const scene::Camera& camera, const glm::dvec3& point) {
  const glm::dvec4 local = glm::inverse(camera.world_from_camera) * glm::dvec4(point, 1);
  return camera.principal + camera.focal * glm::dvec2(local.x, -local.y) / -local.z;
}

// Each pixel of the first view goes to the second and, with the depth found there, back to the first.
TEST(Depth, BackProjectionBetweenTwoViewsLandsWithinATwentiethOfAPixel) {
  const glm::dmat4 far_away = translated({4000, -300, 7000});
  const std::vector objects{object_of(shape(ShapeKind::kBox), lambert(), far_away * rotated({1, 2, 3}, 25))};
  scene::Camera first = orbited(pinhole_camera(96, 72, 90), 10, 15);
  scene::Camera second = orbited(pinhole_camera(80, 100, 110), 45, 30);
  first.principal += glm::dvec2(3.25, -1.5);
  second.focal.x = 95;
  for (scene::Camera* camera : {&first, &second}) camera->world_from_camera = far_away * camera->world_from_camera;
  const frame::Result a = render_all(plain_request(objects, first));
  const frame::Result b = render_all(plain_request(objects, second));

  int compared = 0;
  EXPECT_TRUE(every_pixel(a, [&](uint32_t x, uint32_t y) {
    if (depth_at(a, x, y) == 0) return true;
    const glm::dvec2 there = project(second, point_at(first, {x, y}, depth_at(a, x, y)));
    if (there.x < 0 || there.y < 0 || there.x >= b.width - 1 || there.y >= b.height - 1) return true;
    double inverse_depth = 0;  // On a plane it is linear in the picture.
    for (uint32_t corner = 0; corner < 4; ++corner) {
      const glm::uvec2 at = glm::uvec2(there) + glm::uvec2(corner % 2, corner / 2);
      if (glm::dot(normal_at(b, at.x, at.y), normal_at(a, x, y)) < 0.99F) return true;  // Another face, or none.
      const glm::dvec2 weight = 1.0 - glm::abs(there - glm::dvec2(at));
      inverse_depth += weight.x * weight.y / depth_at(b, at.x, at.y);
    }
    ++compared;
    return glm::distance(project(first, point_at(second, there, 1 / inverse_depth)), glm::dvec2(x, y)) < 0.05;
  }));
  EXPECT_GT(compared, 1500);
}

// Framed automatically, in the studio, with the default look.
frame::Request framed(const std::vector<scene::Object>& objects, const std::vector<scene::Light>& lights = {}) {
  const auto scene = scene::pose(objects, {.lights = lights}).scene;
  return {.scene = scene,
          .camera = scene::frame_camera({.width = 64, .height = 64}, scene::still(scene)).camera,
          .lighting = {.environment = studio_environment()}};
}

// Rounding may move a sample across an edge, so a few pixels may differ.
testing::AssertionResult looks_like(const frame::Result& a, const frame::Result& b) {
  const int covered = count_pixels(a, [&](uint32_t x, uint32_t y) { return color_at(a, x, y).a == 255; });
  const int different =
      count_pixels(a, [&](uint32_t x, uint32_t y) { return !within4(color_at(a, x, y), color_at(b, x, y), 2); });
  return testing::AssertionResult(covered > 400 && different <= 4) << different << " of " << covered << " differ";
}

TEST(Precision, KilometresAwayOrAMillimetreAcrossLooksAsAtTheOrigin) {
  const auto picture = [](const glm::dmat4& place) {
    scene::Model model = model_of(shape(ShapeKind::kBox), dielectric({0.8, 0.3, 0.2}, 0.4F));
    model.nodes[add_node(model, shape(ShapeKind::kSphere), metal(glm::vec3(0.9F), 0.2F))].translation = {0.6, 0, 0.8};
    frame::Request request = framed({object_of(std::move(model), place)}, {sun({1, 1, 2}, 2)});
    request.lighting.ground_shadow = 0.8F;
    return render(request);
  };
  const frame::Result at_origin = picture(glm::dmat4(1));
  EXPECT_TRUE(looks_like(at_origin, picture(translated({6.4e6, -2e4, 9e5}))));
  EXPECT_TRUE(looks_like(at_origin, picture(scaled(glm::dvec3(0.001)))));
  EXPECT_TRUE(looks_like(at_origin, picture(scaled(glm::dvec3(5000)))));
  EXPECT_TRUE(looks_like(at_origin, picture(translated({3000, 0, 0}) * scaled(glm::dvec3(0.001)))));
}

TEST(Framing, SkinsMorphsAndInstancesLookLikeTheSameShapeBaked) {
  const scene::Primitive box = shape(ShapeKind::kBox);
  const scene::Material paint = dielectric({0.8, 0.3, 0.2}, 0.4F);
  const glm::dmat4 move = translated({5, 2, -3}) * rotated({0, 1, 1}, 40) * scaled({3, 3, 3});
  scene::Primitive baked = box;
  scene::MorphTarget target;
  baked.bounds = {};
  for (std::size_t i = 0; i < box.shape.positions.size(); ++i) {
    baked.shape.positions[i] = move * glm::dvec4(box.shape.positions[i], 1);
    baked.shape.normals[i] = move * glm::dvec4(box.shape.normals[i], 0) / 3.0;
    baked.bounds.add(glm::dvec3(baked.shape.positions[i]));
    target.offsets.positions.push_back(2.0F * (baked.shape.positions[i] - box.shape.positions[i]));
    target.offsets.normals.push_back(2.0F * (baked.shape.normals[i] - box.shape.normals[i]));
  }
  // Ambient occlusion takes its reach from boxes, which are looser for a piece that is turned.
  const auto picture = [](scene::Model model) {
    frame::Request request = framed({object_of(std::move(model))});
    request.look.ambient_occlusion = false;
    return render(request);
  };
  const frame::Result expected = picture(model_of(baked, paint));

  scene::Model morphed = model_of(box, paint);
  morphed.primitives[0].targets = {target};
  morphed.nodes[0].weights = {0.5F};
  EXPECT_TRUE(looks_like(expected, picture(morphed)));

  scene::Model skinned = model_of(box, paint);
  skinned.primitives[0].influences_per_vertex = 1;
  skinned.primitives[0].influences.assign(box.shape.positions.size(), {0, 1});
  skinned.nodes[0].skin = 0;
  skinned.nodes.push_back({.matrix = move});
  skinned.scenes[0].roots.push_back(1);
  skinned.skins = {{.joints = {1}, .inverse_binds = {glm::mat4(1)}}};
  EXPECT_TRUE(looks_like(expected, picture(skinned)));

  scene::Model instanced = model_of(box, paint);
  instanced.nodes[0].instances = {glm::mat4(move)};
  EXPECT_TRUE(looks_like(expected, picture(instanced)));

  // Quantised positions are whole numbers, which the node scales back.
  scene::Model quantised = model_of(box, paint);
  for (glm::vec3& position : quantised.primitives[0].shape.positions) position = (position + 0.5F) * 65535.0F;
  quantised.primitives[0].bounds = {glm::dvec3(0), glm::dvec3(65535)};
  quantised.nodes[0].matrix = move * translated(glm::dvec3(-0.5)) * scaled(glm::dvec3(1.0 / 65535));
  EXPECT_TRUE(looks_like(expected, picture(quantised)));
}

// The column in which a picture one row high shows an object, or -1.
int column_of(const frame::Request& request) {
  const std::vector<uint32_t> ids = render_all(request).id;
  const auto found = std::ranges::find(ids, 1U);
  return found == ids.end() ? -1 : static_cast<int>(found - ids.begin());
}

// It goes from column 0 to column 32 in four seconds. With flat tangents the spline is 3t^2 - 2t^3.
TEST(Animation, EachInterpolationPutsTheNodeWhereItsFormulaSays) {
  const auto column_after_a_second = [](scene::Interpolation interpolation, const std::vector<float>& values) {
    scene::Model model = model_of(quad(), unlit());
    model.animations = {
        {.channels = {{.width = 3, .interpolation = interpolation, .times = {0, 4}, .values = values}}, .duration = 4}};
    scene::Object object = object_of(model);
    object.time = 1;
    return column_of(plain_request({object}, ortho_camera(33, 1)));
  };
  EXPECT_EQ(column_after_a_second(scene::Interpolation::kStep, {-16, 0, 0, 16, 0, 0}), 0);
  EXPECT_EQ(column_after_a_second(scene::Interpolation::kLinear, {-16, 0, 0, 16, 0, 0}), 8);
  EXPECT_EQ(column_after_a_second(scene::Interpolation::kCubicSpline,
                                  {0, 0, 0, -16, 0, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0, 0, 0}),
            5);
}

TEST(Nodes, OnlyTheVisibleOnesOfTheChosenSceneAreDrawn) {
  scene::Model model;
  for (const double x : {-1, 0, 1}) model.nodes[add_node(model, quad(), unlit())].translation.x = x;
  model.nodes[0].visible = false;
  model.scenes = {{.roots = {0, 1}}, {.roots = {2}}};
  scene::Object object = object_of(model);
  EXPECT_EQ(column_of(plain_request({object}, ortho_camera(3, 1))), 1);
  object.scene = 1;
  EXPECT_EQ(column_of(plain_request({object}, ortho_camera(3, 1))), 2);
}

// A field of view of 90 degrees over 32 rows is a focal length of 16 pixels.
TEST(FileCamera, SeesFromItsNodeThroughItsLens) {
  scene::Model model = model_of(quad(), unlit());
  model.cameras = {{.vertical_fov = kPi / 2, .clip_near = 0.1}};
  model.nodes.push_back({.translation = {0.5, 0, 2}, .camera = 0});
  model.scenes[0].roots.push_back(1);
  const std::vector objects{object_of(model)};
  const scene::Posed posed = scene::pose(objects);
  const scene::Framing framing =
      scene::frame_camera({.width = 48, .height = 32, .file_camera = posed.cameras.at(0)}, scene::still(posed.scene));
  EXPECT_TRUE(covers(render_all(plain_request(objects, framing.camera)), 2,
                     [](uint32_t x, uint32_t y) { return x >= 16 && x < 24 && y >= 12 && y < 20; }));
}

TEST(Turntable, TurnsTheModelAnticlockwiseUnderLightsThatStay) {
  const std::vector objects{object_of(quad(), lambert())};
  const std::vector lights{sun({1, 0, 1}, static_cast<float>(kPi))};
  frame::Request request = dark_request(objects, ortho_camera(3, 3), {});
  for (const double degrees : {-30, 0, 45}) {
    request.scene = scene::pose(objects, {.lights = lights, .turn = scene::turntable(glm::dvec3(0), degrees)}).scene;
    EXPECT_NEAR(middle(render_all(request)).g, std::cos((45 - degrees) * kPi / 180), 0.005) << degrees;
  }
}

}  // namespace
}  // namespace offstage::test
