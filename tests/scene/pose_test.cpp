#include "renderer/scene/pose.h"

#include <cmath>
#include <cstddef>
#include <limits>
#include <map>
#include <numbers>

#include "renderer/scene/animation.h"
#include "renderer/scene/extent.h"
#include "tests/support/expect.h"
#include "tests/support/models.h"

namespace offstage::test {
namespace {

using scene::Animated;
using scene::Interpolation;

scene::Posed posed(const std::vector<scene::Object>& objects, const scene::PoseOptions& options = {}) {
  return scene::pose(objects, options);
}

std::shared_ptr<const scene::PosedScene> at_time(const scene::Model& model, std::optional<double> time) {
  scene::Object object = object_of(model);
  object.time = time;
  return posed({object}).scene;
}

glm::dvec3 vertex(const scene::PosedScene& scene, std::size_t piece_index, std::size_t index) {
  const scene::Piece& piece = scene.pieces.at(piece_index);
  const scene::Shape& shape =
      piece.deformed ? piece.deformed->shape : scene.models[piece.model]->primitives[piece.primitive].shape;
  return piece.world_from_mesh * glm::dvec4(shape.positions.at(index), 1);
}

scene::Model corner_triangle() { return model_of(primitive_of({{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}), unlit()); }

// Node 0 is a quad whose top edge follows joint node 2, a child of joint node 1, which its bottom edge follows.
scene::Model skinned_quad() {
  scene::Model model = model_of(quad(2, 2), unlit());
  model.primitives[0].influences_per_vertex = 2;
  model.primitives[0].influences = {{1, 1}, {0, 0}, {1, 0.5F}, {0, 0.5F}, {0, 1}, {0, 0}, {0, 1}, {0, 0}};
  model.nodes[0].skin = 0;
  model.nodes.push_back({.children = {2}});
  model.nodes.push_back({.translation = {0, 1, 0}});
  model.skins.push_back({.joints = {1, 2}, .inverse_binds = {glm::mat4(1), glm::mat4(translated({0, -1, 0}))}});
  return model;
}

TEST(Animation, LinearKeysAreBlendedAndHeldAtTheEnds) {
  const scene::Channel channel{.property = Animated::kWeights, .width = 1, .times = {1, 2, 4}, .values = {10, 20, 0}};
  for (const auto& [time, value] : std::map<double, double>{{-1e300, 10}, {1.25, 12.5}, {2, 20}, {3.5, 5}, {9, 0}}) {
    EXPECT_DOUBLE_EQ(scene::sample(channel, time)[0], value) << time;
  }
}

TEST(Animation, AStepHappensAtTheTimeAsTyped) {
  // The float nearest 0.1 is above the double nearest it.
  const scene::Channel channel{.property = Animated::kWeights,
                               .width = 1,
                               .interpolation = Interpolation::kStep,
                               .times = {0, 0.1F, 1},
                               .values = {1, 2, 3}};
  EXPECT_EQ(scene::sample(channel, 0.0999)[0], 1);
  EXPECT_EQ(scene::sample(channel, 0.1)[0], 2);
}

TEST(Animation, KeysAtOneTimeJump) {
  const scene::Channel channel{
      .property = Animated::kWeights, .width = 1, .times = {0, 1, 1, 2}, .values = {0, 1, 5, 7}};
  EXPECT_DOUBLE_EQ(scene::sample(channel, 0.5)[0], 0.5);
  EXPECT_DOUBLE_EQ(scene::sample(channel, 1)[0], 5);
}

TEST(Animation, ACubicSplineReproducesACubic) {
  // t^3 from 1 to 3, whose slopes there are 3 and 27. The unused tangents must not matter.
  const scene::Channel channel{.property = Animated::kWeights,
                               .width = 1,
                               .interpolation = Interpolation::kCubicSpline,
                               .times = {1, 3},
                               .values = {99, 1, 3, 27, 27, 99}};
  for (const double t : {1.0, 1.3, 2.0, 2.9, 3.0}) EXPECT_NEAR(scene::sample(channel, t)[0], t * t * t, 1e-12);
}

TEST(Animation, RotationIsSteadyAndTakesTheShortWay) {
  scene::Model model = corner_triangle();
  const glm::vec4 end = -rotation({0, 0, 1}, 120);
  model.animations.push_back({.channels = {{.property = Animated::kRotation,
                                            .width = 4,
                                            .times = {0, 1},
                                            .values = {0, 0, 0, 1, end.x, end.y, end.z, end.w}}}});
  EXPECT_TRUE(within(vertex(*at_time(model, 0.25), 0, 0), {std::sqrt(0.75), 0.5, 0}, 1e-6));
}

TEST(Animation, ACubicRotationIsNormalised) {
  scene::Model model = corner_triangle();
  model.animations.push_back({.channels = {{.property = Animated::kRotation,
                                            .width = 4,
                                            .interpolation = Interpolation::kCubicSpline,
                                            .times = {0, 1},
                                            .values = {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0,  //
                                                       0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0}}}});
  EXPECT_TRUE(within(vertex(*at_time(model, 0.5), 0, 0), {0, 1, 0}, 1e-12));
}

TEST(Animation, NoTimeIsTheRestPoseAndNotTheFirstKey) {
  scene::Model model = corner_triangle();
  model.animations.push_back({.channels = {{.width = 3, .times = {0}, .values = {5, 0, 0}}}});
  EXPECT_TRUE(within(vertex(*at_time(model, std::nullopt), 0, 0), {1, 0, 0}, 0));
  EXPECT_TRUE(within(vertex(*at_time(model, 0), 0, 0), {6, 0, 0}, 0));
}

TEST(Animation, PointersChangeCopiesOfMaterialsAndLightsAndHideNodes) {
  scene::Model model = corner_triangle();
  model.lights.emplace_back();
  model.nodes[0].light = 0;
  model.animations.push_back(
      {.channels = {{Animated::kMaterial, 0, offsetof(scene::Material, emissive), 3, {}, {0, 2}, {0, 0, 0, 1, 2, 4}},
                    {Animated::kLight, 0, offsetof(scene::Light, intensity), 1, {}, {0, 2}, {0, 8}},
                    {Animated::kVisibility, 0, 0, 1, Interpolation::kStep, {0, 3}, {1, 0}}}});
  const auto shown = at_time(model, 1);
  EXPECT_TRUE(within(shown->pieces.at(0).material->emissive, {0.5, 1, 2}, 0));
  EXPECT_TRUE(within(shown->models[0]->materials[0].emissive, {0, 0, 0}, 0));
  EXPECT_EQ(shown->lights.at(0).intensity, 4);
  EXPECT_TRUE(at_time(model, 3)->pieces.empty());
  EXPECT_TRUE(at_time(model, 3)->lights.empty());
}

TEST(Pose, TransformsComposeFromTheMeshOutwards) {
  scene::Model model = corner_triangle();
  model.nodes[0].scale = {2, 1, 1};
  model.nodes[0].rotation = rotation({0, 0, 1}, 90);
  model.nodes[0].translation = {0, 0, 3};
  model.nodes[0].instances = {glm::mat4(1), glm::mat4(translated({1, 0, 0}))};
  model.nodes.push_back({.children = {0}, .matrix = translated({10, 0, 0})});
  model.scenes[0].roots = {1};
  scene::Object object = object_of(model, translated({0, 100, 0}));
  object.object_from_model = scaled(glm::dvec3(0.5));
  const scene::Posed result = posed({object});
  EXPECT_TRUE(within(vertex(*result.scene, 0, 0), {5, 101, 1.5}, 1e-12));
  EXPECT_TRUE(within(vertex(*result.scene, 1, 0), {5, 102, 1.5}, 1e-12));
  EXPECT_EQ(result.ids.at(0).world_from_local, object.world_from_object);
}

TEST(Pose, AVeryDeepHierarchyDoesNotOverflowTheStack) {
  scene::Model model = corner_triangle();
  for (uint32_t i = 0; i < 100'000; ++i) model.nodes.push_back({.children = {i}, .translation = {1, 0, 0}});
  model.scenes[0].roots = {100'000};
  EXPECT_TRUE(within(vertex(*at_time(model, {}), 0, 0), {100'001, 0, 0}, 0));
}

TEST(Pose, AHiddenNodeHidesItsChildrenAndOneScaledToNothingIsDropped) {
  scene::Model model = corner_triangle();
  model.nodes.push_back({.children = {0}, .visible = false});
  model.scenes[0].roots = {1};
  EXPECT_TRUE(at_time(model, {})->pieces.empty());
  EXPECT_TRUE(posed({object_of(corner_triangle(), scaled(glm::dvec3(0)))}).scene->bounds.empty());
}

TEST(Pose, ScenesAndVariantsAreChosen) {
  scene::Model model = corner_triangle();
  add_node(model, quad(), metal(glm::vec3(1), 0.25F));
  model.scenes = {{.name = "both", .roots = {0, 1}}, {.name = "one", .roots = {0}}};
  model.variants = {"plain", "steel"};
  model.primitives[0].variant_materials = {0, 1};
  scene::Object object = object_of(model);
  EXPECT_EQ(posed({object}).scene->pieces.size(), 2U);
  object.scene = scene::find_scene(model, "one");
  object.variant = scene::find_variant(model, "steel");
  const scene::Posed result = posed({object});
  ASSERT_EQ(result.scene->pieces.size(), 1U);
  EXPECT_EQ(result.scene->pieces[0].material, &object.model->materials[1]);
}

TEST(Pose, NamesComeBeforeIndicesAndMistakesListTheChoices) {
  scene::Model model;
  model.animations = {{.name = "Walk"}, {.name = "0"}, {.name = "Run"}, {.name = "RUN"}};
  EXPECT_EQ(scene::find_animation(model, "0"), 1U);
  EXPECT_EQ(scene::find_animation(model, "2"), 2U);
  EXPECT_EQ(scene::find_animation(model, "walk"), 0U);
  EXPECT_EQ(scene::find_animation(model, "RUN"), 3U);
  for (const char* wrong : {"run", "4", "-1", "1x", "99999999999"}) {
    EXPECT_TRUE(fails([&] { scene::find_animation(model, wrong); }, Reason::kInvalidJob, "0 \"Walk\", 1 \"0\""));
  }
  EXPECT_TRUE(fails([&] { scene::find_variant(model, "red"); }, Reason::kInvalidJob, "has none"));
}

TEST(Pose, WhatIsOutOfRangeOrNotFiniteNamesItsObject) {
  scene::Object object = object_of(corner_triangle());
  object.label = "mug";
  object.animation = 0;
  EXPECT_TRUE(fails([&] { posed({object}); }, Reason::kInvalidJob, "(mug) asks for animation 0"));
  object.animation.reset();
  object.world_from_object[3].x = std::numeric_limits<double>::quiet_NaN();
  EXPECT_TRUE(fails([&] { posed({object}); }, Reason::kInvalidJob, "(mug) is not finite"));
}

TEST(Pose, MorphTargetsAddUp) {
  scene::Model model = model_of(quad(2, 2), unlit());
  scene::MorphTarget lift{.offsets = {.positions = {4, {0, 0, 4}}, .normals = {4, {2, 0, 0}}}};
  lift.uvs[0].assign(4, {1, 0});
  model.primitives[0].targets = {lift, {.offsets = {.positions = {4, {1, 0, 0}}}}};
  model.nodes[0].weights = {0, 0};
  EXPECT_EQ(at_time(model, {})->pieces.at(0).deformed, nullptr);

  model.animations.push_back({.channels = {{Animated::kWeights, 0, 0, 2, {}, {0, 1}, {0, 0, 1, -2}}}});
  const auto scene = at_time(model, 0.5);
  const scene::Deformed& deformed = *scene->pieces.at(0).deformed;
  EXPECT_TRUE(within(vertex(*scene, 0, 0), {-2, 1, 2}, 0));
  EXPECT_TRUE(within(deformed.shape.normals.at(0), glm::dvec3(1, 0, 1) / std::numbers::sqrt2, 1e-6));
  EXPECT_EQ(deformed.uvs[0].at(0).x, 0.5F);
  EXPECT_TRUE(within(scene->bounds.min, {-2, -1, 2}, 0));
}

TEST(Pose, JointsBlendAndTheSkinnedNodesOwnTransformIsIgnored) {
  scene::Model model = skinned_quad();
  model.nodes[0].translation = {50, 50, 50};
  model.nodes[2].rotation = rotation({0, 1, 0}, 90);
  const auto scene = at_time(model, {});
  EXPECT_TRUE(within(vertex(*scene, 0, 0), {0, 1, 1}, 1e-6));
  EXPECT_TRUE(within(vertex(*scene, 0, 1), {0.5, 1, -0.5}, 1e-6));
  EXPECT_TRUE(within(vertex(*scene, 0, 2), {-1, -1, 0}, 1e-6));
  const scene::Shape& shape = scene->pieces[0].deformed->shape;
  EXPECT_TRUE(within(shape.normals.at(0), {1, 0, 0}, 1e-6));
  EXPECT_TRUE(within4(shape.tangents.at(0), {0, 0, -1, 1}, 1e-6));
}

TEST(Pose, ASkinKeepsItsPrecisionFarFromTheOrigin) {
  scene::Model model = skinned_quad();
  const glm::dvec3 away(6e6, -3e6, 1e6);  // Floats are half a metre apart here.
  model.nodes[1].translation = away;
  model.nodes[1].scale = glm::dvec3(0.001);
  EXPECT_TRUE(within(vertex(*at_time(model, {}), 0, 1) - away, {0.001, 0.001, 0}, 1e-8));
}

TEST(Pose, AMirroredSkeletonMirrorsThePieceSoThatItsFrontStaysItsFront) {
  scene::Model model = skinned_quad();
  model.nodes[1].scale = {-1, 1, 1};
  const auto scene = at_time(model, {});
  const scene::Piece& piece = scene->pieces.at(0);
  const glm::dmat3 linear(piece.world_from_mesh);
  EXPECT_LT(glm::dot(glm::cross(linear[0], linear[1]), linear[2]), 0);
  EXPECT_TRUE(within(vertex(*scene, 0, 0), {1, 1, 0}, 1e-6));
  EXPECT_TRUE(within(linear * glm::dvec3(piece.deformed->shape.normals[0]), {0, 0, 1}, 1e-6));
}

TEST(Pose, ObjectsThatAreAlikeShareModelVerticesAndMaterial) {
  scene::Object object = object_of(skinned_quad());
  object.material.roughness = 0.25F;
  std::vector objects(3, object);
  objects[1].world_from_object = translated({3, 0, 0});
  objects[2].material.roughness = 0.75F;
  const auto scene = posed(objects).scene;
  EXPECT_EQ(scene->models.size(), 1U);
  EXPECT_EQ(scene->pieces.at(0).deformed, scene->pieces.at(2).deformed);
  EXPECT_EQ(scene->pieces[0].material, scene->pieces[1].material);
  EXPECT_EQ(scene->pieces[0].material->roughness, 0.25F);
  EXPECT_EQ(scene->pieces[2].material->roughness, 0.75F);
}

TEST(Pose, AColourOverrideReplacesTheTextureButKeepsACutOutsHoles) {
  scene::Model model = model_of(quad(), unlit());
  add_texture(model, scene::Slot::kBaseColor, image_of(1, {{1, 2, 3, 4}}));
  const auto overridden = [&](const glm::vec4& color) {
    scene::Object object = object_of(model);
    object.material.base_color = color;
    return *posed({object}).scene->pieces.at(0).material;
  };
  EXPECT_FALSE(overridden({1, 0, 0, 1}).texture(scene::Slot::kBaseColor).present());
  EXPECT_EQ(overridden({1, 0, 0, 0.5F}).alpha_mode, scene::AlphaMode::kBlend);
  model.materials[0].alpha_mode = scene::AlphaMode::kMask;
  EXPECT_TRUE(overridden({1, 0, 0, 1}).texture(scene::Slot::kBaseColor).present());
  EXPECT_EQ(overridden({1, 0, 0, 1}).alpha_mode, scene::AlphaMode::kMask);
}

TEST(Pose, IdsAvoidThoseAssignedAndDoNotDependOnVisibility) {
  scene::Model model = corner_triangle();
  add_node(model, quad(), unlit());
  std::vector objects(3, object_of(model));
  objects[0].visible = false;
  objects[2].id = 2;
  const auto shown = [&](scene::IdMode mode) {
    const scene::Posed result = posed(objects, {.ids = mode});
    std::vector<uint32_t> ids;
    for (const scene::Piece& piece : result.scene->pieces) ids.push_back(piece.id);
    return ids;
  };
  EXPECT_EQ(shown(scene::IdMode::kObject), (std::vector<uint32_t>{3, 3, 2, 2}));
  EXPECT_EQ(shown(scene::IdMode::kNode), (std::vector<uint32_t>{4, 5, 2, 2}));
  const scene::IdEntry entry = posed(objects, {.ids = scene::IdMode::kNode}).ids.at(3);
  EXPECT_EQ(std::tuple(entry.id, entry.object, entry.node), std::tuple(5U, 1U, std::optional(1U)));
}

TEST(Pose, ATurntableTurnsTheModelAndItsLightsButNotTheJobs) {
  scene::Model model = corner_triangle();
  model.lights.emplace_back();
  model.nodes[0].light = 0;
  const std::vector<scene::Light> lights(1);
  const auto scene = posed({object_of(model)}, {.lights = lights, .turn = scene::turntable({0, 7, 1}, 90)}).scene;
  EXPECT_TRUE(within(vertex(*scene, 0, 0), {-1, 0, 0}, 1e-12));
  EXPECT_TRUE(within(scene->lights.at(0).direction, {-1, 0, 0}, 1e-12));
  EXPECT_TRUE(within(scene->lights.at(1).direction, {0, 0, -1}, 0));
}

TEST(Pose, CamerasLoseTheirNodesScale) {
  scene::Model model = corner_triangle();
  model.cameras.resize(2);
  model.nodes[0] = {.name = "Side", .translation = {4, 0, 0}, .rotation = rotation({0, 1, 0}, 90), .camera = 1};
  model.nodes[0].scale = {-2, 3, 4};
  const scene::Posed result = posed({object_of(model)});
  const glm::dmat4& matrix = scene::find_camera(result, "Side").world_from_camera;
  EXPECT_TRUE(within(matrix * glm::dvec4(1, 1, -1, 1), {3, 1, -1}, 1e-12));
  EXPECT_EQ(scene::find_camera(result, "1").index, 1U);
}

TEST(Pose, TheLowestPointOfATiltedPieceIsExact) {
  const auto scene = posed({object_of(shape(scene::ShapeKind::kSphere), unlit(), rotated({1, 0, 1}, 40))}).scene;
  EXPECT_NEAR(scene->bounds.min.y, -0.5, 1e-3);
  EXPECT_TRUE(within(scene::tight_bounds(*scene).max, glm::dvec3(0.5), 1e-3));
}

TEST(Shapes, AreClosedFaceOutwardsAndHaveTheirVolume) {
  using scene::ShapeKind;
  const double pi = std::numbers::pi;
  for (const auto& [kind, volume] :
       {std::pair(ShapeKind::kBox, 1.0), {ShapeKind::kSphere, pi / 6}, {ShapeKind::kCylinder, pi / 4}}) {
    const scene::Primitive primitive = shape(kind);
    const scene::Shape& vertices = primitive.shape;
    double sum = 0;
    for (std::size_t i = 0; i < primitive.indices.size(); i += 3) {
      const uint32_t first = primitive.indices[i];
      const glm::dvec3 a = vertices.positions[first];
      const glm::dvec3 area = glm::cross(glm::dvec3(vertices.positions[primitive.indices[i + 1]]) - a,
                                         glm::dvec3(vertices.positions[primitive.indices[i + 2]]) - a);
      ASSERT_GT(glm::dot(glm::normalize(area), glm::dvec3(vertices.normals[first])), 0.99);
      ASSERT_NEAR(glm::dot(vertices.normals[first], glm::vec3(vertices.tangents[first])), 0, 1e-6);
      sum += glm::dot(a + 3.0, area) / 6;  // About a point off the centre, so that a hole would show.
    }
    EXPECT_NEAR(sum, volume, 0.003 * volume);
    EXPECT_TRUE(within(primitive.bounds.max, glm::dvec3(0.5), 1e-7));
    EXPECT_EQ(scene::shape_model(kind), scene::shape_model(kind));
  }
  EXPECT_TRUE(within(shape(ShapeKind::kPlane).bounds.min, {-0.5, 0, -0.5}, 0));
}

}  // namespace
}  // namespace offstage::test
