#include "renderer/scene/framing.h"

#include <algorithm>
#include <cmath>
#include <glm/matrix.hpp>
#include <limits>

#include "tests/support/expect.h"
#include "tests/support/models.h"

namespace offstage::test {
namespace {

using scene::CameraSettings;
using scene::ShapeKind;

std::shared_ptr<const scene::PosedScene> scene_of(const scene::Object& object, const glm::dmat4& turn = glm::dmat4(1)) {
  return scene::pose(std::vector{object}, {.turn = turn}).scene;
}

scene::Framing framed(const CameraSettings& settings, const scene::Object& object) {
  return scene::frame_camera(settings, scene::still(scene_of(object)));
}

scene::Object lopsided(const glm::dmat4& transform = glm::dmat4(1)) {
  return object_of(primitive_of({{0, 0, 0}, {3, 0.2F, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0.5F, -2}, {-0.5F, 0, 0}}), unlit(),
                   transform);
}

// Around every vertex: x and y as shares of the picture, and z as depth.
scene::Bounds outline(const scene::Camera& camera, const scene::PosedScene& scene) {
  scene::Bounds bounds;
  for (const scene::Piece& piece : scene.pieces) {
    const glm::dmat4 camera_from_mesh = glm::inverse(camera.world_from_camera) * piece.world_from_mesh;
    for (const glm::vec3& position : scene.models[piece.model]->primitives[piece.primitive].shape.positions) {
      const glm::dvec3 point = camera_from_mesh * glm::dvec4(position, 1);
      const glm::dvec2 pixel =
          camera.principal + camera.focal * glm::dvec2(point.x, -point.y) / (camera.orthographic ? 1 : -point.z);
      bounds.add(glm::dvec3((pixel + 0.5) / glm::dvec2(camera.width, camera.height), -point.z));
    }
  }
  return bounds;
}

double smallest_gap(const scene::Bounds& seen) {
  return std::min({seen.min.x, seen.min.y, 1 - seen.max.x, 1 - seen.max.y});
}

TEST(Framing, TheSubjectTouchesTheMarginAndIsCentred) {
  const scene::Intrinsics off_centre{.focal = {300, 500}, .principal = {100, 400}};
  const std::vector<CameraSettings> all{{},
                                        {.width = 1920, .height = 400},
                                        {.width = 300, .height = 900, .theta = -100, .phi = 130, .fov = 80},
                                        {.phi = 0, .margin = 0},
                                        {.margin = 0.3},
                                        {.width = 640, .height = 480, .intrinsics = off_centre},
                                        {.width = 200, .height = 100, .ortho_height = 0}};
  for (const scene::Object& object : {lopsided(), object_of(shape(ShapeKind::kCylinder), unlit(), scaled({1, 3, 1}))}) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      SCOPED_TRACE(i);
      const scene::Camera camera = framed(all[i], object).camera;
      const scene::Bounds seen = outline(camera, *scene_of(object));
      EXPECT_NEAR(smallest_gap(seen), all[i].margin, 1e-6);
      EXPECT_NEAR(seen.center().x, 0.5, 0.005);
      EXPECT_NEAR(seen.center().y, 0.5, 0.005);
      EXPECT_LT(camera.clip_near, seen.min.z);
      EXPECT_GT(camera.clip_far, seen.max.z);
    }
  }
}

TEST(Framing, AGivenTargetStaysOnTheAxis) {
  const scene::Framing framing = framed({.theta = 90, .phi = 90, .target = glm::dvec3(0, 2, 1)}, lopsided());
  EXPECT_TRUE(within(framing.camera.world_from_camera[3], {framing.distance, 2, 1}, 1e-12));
  EXPECT_NEAR(smallest_gap(outline(framing.camera, *scene_of(lopsided()))), scene::kDefaultMargin, 1e-9);
}

TEST(Framing, TheReportedOrbitGivesTheSameCamera) {
  const scene::Framing fitted = framed({}, lopsided());
  const scene::Framing again = framed({.distance = fitted.distance, .target = fitted.target}, lopsided());
  EXPECT_EQ(again.camera.world_from_camera, fitted.camera.world_from_camera);
}

TEST(Framing, AnOrbitFollowsTheConventionEvenWithNoRadius) {
  const glm::dvec3 back(0.75, 0.5, std::sqrt(3.0) / 4);
  for (const double radius : {2.0, 0.0}) {
    const glm::dmat4 matrix =
        framed({.theta = 60, .phi = 60, .distance = radius, .target = glm::dvec3(1, 2, 3)}, lopsided())
            .camera.world_from_camera;
    EXPECT_TRUE(within(matrix[3], glm::dvec3(1, 2, 3) + radius * back, 1e-12));
    EXPECT_TRUE(within(matrix[2], back, 1e-12));
    EXPECT_EQ(matrix[0].y, 0);
  }
}

TEST(Framing, AnEyeMayLookStraightDown) {
  const glm::dmat4 matrix =
      framed({.eye = glm::dvec3(0, 5, 0), .target = glm::dvec3(0)}, lopsided()).camera.world_from_camera;
  EXPECT_TRUE(within(matrix * glm::dvec4(1, 2, -5, 1), {1, 0, -2}, 1e-12));
}

TEST(Framing, PlaceAndSizeDoNotChangeThePicture) {
  const scene::Bounds expected = outline(framed({}, lopsided()).camera, *scene_of(lopsided()));
  for (const glm::dmat4& transform :
       {translated({4e6, -2e5, 9e5}), scaled(glm::dvec3(1e-4)), scaled(glm::dvec3(1e5))}) {
    const scene::Camera camera = framed({}, lopsided(transform)).camera;
    const scene::Bounds seen = outline(camera, *scene_of(lopsided(transform)));
    EXPECT_TRUE(within4({seen.min.x, seen.min.y, seen.max.x, seen.max.y},
                        {expected.min.x, expected.min.y, expected.max.x, expected.max.y}, 1e-7));
    EXPECT_LT(camera.clip_near, seen.min.z);
  }
}

TEST(Framing, MorphsSkinsAndInstancesAreFramedLikeTheSameShapeBaked) {
  const std::vector<glm::vec3> rest{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
  const glm::dvec3 expected =
      framed({}, object_of(primitive_of({{0, 0, 4}, {3, 0, 4}, {0, 1, 4}}), unlit())).camera.world_from_camera[3];
  const glm::dmat4 stretch = translated({0, 0, 4}) * scaled({3, 1, 1});

  std::vector models(3, model_of(primitive_of(rest), unlit()));
  models[0].primitives[0].targets = {{.offsets = {.positions = {{0, 0, 4}, {2, 0, 4}, {0, 0, 4}}}}};
  models[0].nodes[0].weights = {1};
  models[1].primitives[0].influences_per_vertex = 1;
  models[1].primitives[0].influences.assign(3, {0, 1});
  models[1].nodes[0].skin = 0;
  models[1].nodes.push_back({.matrix = stretch});
  models[1].skins = {{.joints = {1}, .inverse_binds = {glm::mat4(1)}}};
  models[2].nodes[0].instances = {glm::mat4(stretch)};
  for (const scene::Model& model : models) {
    EXPECT_TRUE(within(framed({}, object_of(model)).camera.world_from_camera[3], expected, 1e-5));
  }
}

TEST(Framing, OneCameraHoldsEveryTurnSnugly) {
  scene::Subject subject = scene::still(scene_of(lopsided()));
  subject.turning = true;
  const scene::Framing framing = scene::frame_camera({}, subject);
  scene::Bounds seen;
  for (int degrees = 0; degrees < 360; ++degrees) {
    seen.add(outline(framing.camera, *scene_of(lopsided(), scene::turntable(framing.pivot, degrees))));
  }
  EXPECT_GE(smallest_gap(seen), scene::kDefaultMargin - 1e-9);
  EXPECT_LT(smallest_gap(seen), scene::kDefaultMargin + 1e-3);
  EXPECT_NEAR(seen.center().y, 0.5, 0.005);
  EXPECT_LT(framing.camera.clip_near, seen.min.z);
  EXPECT_GT(framing.camera.clip_far, seen.max.z);
}

TEST(Framing, OneCameraHoldsEveryPoseOfAnAnimation) {
  const scene::Subject subject{.poses = 1000,
                               .pose = [](std::size_t i) { return scene_of(lopsided(translated({0, 0.01 * i, 0}))); }};
  const scene::Camera camera = scene::frame_camera({}, subject).camera;
  EXPECT_NEAR(outline(camera, *subject.pose(0)).max.y, 1 - scene::kDefaultMargin, 1e-9);
  EXPECT_NEAR(outline(camera, *subject.pose(999)).min.y, scene::kDefaultMargin, 1e-9);
}

TEST(Framing, NothingAPointAndALineEndOnAllGetAUsableCamera) {
  scene::Object hidden = lopsided();
  hidden.visible = false;
  for (const scene::Object& object :
       {hidden, object_of(primitive_of({{1, 2, 3}}, scene::Topology::kPoints), unlit()),
        object_of(primitive_of({{0, 0, 0}, {0, 0, 9}}, scene::Topology::kLines), unlit())}) {
    for (const std::optional<double> ortho : {std::optional<double>(), std::optional(0.0)}) {
      const scene::Camera camera = framed({.theta = 0, .phi = 90, .ortho_height = ortho}, object).camera;
      EXPECT_GT(camera.focal.x, 0);
      EXPECT_LT(camera.clip_near, std::min(camera.clip_far, outline(camera, *scene_of(object)).min.z));
    }
  }
}

TEST(Framing, AFileCameraGivesItsLensUnlessTheJobDoes) {
  CameraSettings settings{.width = 200, .height = 100};
  settings.file_camera = {.lens = {.vertical_fov = 2 * std::atan(0.5), .clip_near = 0.25, .clip_far = 7},
                          .world_from_camera = translated({0, 0, 5})};
  scene::Camera camera = framed(settings, lopsided()).camera;
  EXPECT_TRUE(within4({camera.focal, camera.clip_near, camera.clip_far}, {100, 100, 0.25, 7}, 1e-9));
  settings.file_camera->lens = {.orthographic = true, .half_extent = {1, 2}, .clip_far = 7};
  camera = framed(settings, lopsided()).camera;
  EXPECT_TRUE(camera.orthographic);
  EXPECT_EQ(camera.focal.y, 25);
  settings.fov = 90;
  EXPECT_NEAR(framed(settings, lopsided()).camera.focal.y, 50, 1e-9);
}

TEST(Framing, OneClipPlaneGivenNeverCrossesTheOther) {
  EXPECT_GT(framed({.clip_near = 1e4}, lopsided()).camera.clip_far, 1e4);
  EXPECT_LT(framed({.clip_far = 1e-3}, lopsided()).camera.clip_near, 1e-3);
}

TEST(Framing, OpenCvAxesLookAlongPlusZWithYDown) {
  const glm::dmat4 matrix = scene::flip_camera_axes(translated({1, 2, 3}));
  EXPECT_TRUE(within(matrix * glm::dvec4(1, 1, -1, 1), {2, 1, 4}, 0));
}

TEST(Framing, BadSettingsAreNamed) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::pair<CameraSettings, const char*>> cases{
      {{.width = 0}, "size is 0x1024"},
      {{.world_from_camera = scaled({1, 1, -1})}, "mirroring"},
      {{.world_from_camera = scaled({2, 2, 2})}, "no scale"},
      {{.world_from_camera = glm::transpose(translated({1, 2, 3}))}, "transposed"},
      {{.eye = glm::dvec3(0, nan, 0)}, "eye is (0, nan, 0)"},
      {{.eye = glm::dvec3(1), .target = glm::dvec3(1)}, "must differ"},
      {{.phi = nan}, "orbit"},
      {{.distance = -1}, "radius is -1"},
      {{.up = glm::dvec3(0)}, "up must not"},
      {{.margin = 0.5}, "margin is 0.5"},
      {{.intrinsics = scene::Intrinsics{.focal = {0, 1}}}, "focal lengths"},
      {{.fov = 180}, "fov is 180"},
      {{.fov = nan}, "fov is nan"},
      {{.clip_near = 0}, "near is 0"},
      {{.clip_far = 5e-324}, "no room for near"},
      {{.clip_near = 2, .clip_far = 1}, "far is 1"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(fails([&] { framed(each.first, lopsided()); }, Reason::kInvalidJob, each.second)) << each.second;
  }
}

}  // namespace
}  // namespace offstage::test
