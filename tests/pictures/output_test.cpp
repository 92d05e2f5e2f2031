// Normals and ids, what they make of holes and of glass, what a frame costs, and that it repeats.
#include <gmock/gmock.h>

#include <set>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using frame::Translucency;
using scene::ShapeKind;
using testing::ElementsAre;

scene::Object with_id(scene::Object object, uint32_t id) {
  object.id = id;
  return object;
}

TEST(Ids, AreNeverBlendedAndKeepAllThirtyTwoBits) {
  for (const frame::Quality quality : qualities()) {
    for (const uint32_t other : {3U, 0xFFFFFFFEU}) {
      frame::Request request =
          plain_request({with_id(object_of(quad(0.8F, 0.5F), unlit(kRed), rotated({1, 2, 3}, 40)), 1),
                         with_id(object_of(quad(0.5F, 0.8F), unlit(kBlue), rotated({3, -1, 1}, -40)), other)},
                        pinhole_camera(48, 48, 90));
      request.look.samples = 4;
      request.look.quality = quality;
      const frame::Result result = render_all(request);
      EXPECT_EQ(std::set(result.id.begin(), result.id.end()), std::set({0U, 1U, other}));
      EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
        const glm::ivec4 color = color_at(result, x, y);
        const uint32_t id = id_at(result, x, y);
        if ((id == 0) != (depth_at(result, x, y) == 0) || (id == 0) != (normal_at(result, x, y) == glm::vec3(0)))
          return false;
        return id == 0 ? color != glm::ivec4(255, 0, 0, 255) && color != glm::ivec4(0, 0, 255, 255)
                       : color[id == 1 ? 0 : 2] > 0 || color.a < 255;
      }));
    }
  }
}

TEST(Ids, CanBeOneForEachNode) {
  scene::Model model = model_of(quad(), unlit());
  model.nodes[add_node(model, quad(), unlit())].translation.x = 1;
  const std::vector objects{object_of(model)};
  frame::Request request = plain_request(objects, ortho_camera(3, 1));
  EXPECT_THAT(render_all(request).id, ElementsAre(0, 1, 1));
  request.scene = scene::pose(objects, {.ids = scene::IdMode::kNode}).scene;
  EXPECT_THAT(render_all(request).id, ElementsAre(0, 1, 2));
}

TEST(Normals, OfAStretchedSphereAreItsGradientInWorldSpace) {
  const glm::dvec3 size(1.2, 0.6, 0.9);
  const scene::Camera camera = orbited(pinhole_camera(48, 48, 70), 70, 30);
  const frame::Result result =
      render_all(plain_request({object_of(shape(ShapeKind::kSphere), lambert(), scaled(size))}, camera));
  EXPECT_EQ(id_at(result, 24, 24), 1U);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
    if (id_at(result, x, y) == 0) return normal_at(result, x, y) == glm::vec3(0);
    const glm::dvec3 point = point_at(camera, {x, y}, depth_at(result, x, y));
    return within(normal_at(result, x, y), glm::normalize(point / (size * size)), 0.02);
  }));
}

// A two by two chequer, half a metre up, with holes at the top right and bottom left. A wall lies behind it.
TEST(CutOuts, HaveTheSameHolesInColourDepthIdsAndShadows) {
  scene::Material leaf = emitter({1, 0, 0});
  leaf.alpha_mode = scene::AlphaMode::kMask;
  leaf.alpha_cutoff = 0.7F;
  scene::Model model = model_of(quad(), leaf);
  add_texture(model, scene::Slot::kBaseColor,
              image_of(2, {{0, 0, 0, 180}, {0, 0, 0, 177}, {0, 0, 0, 0}, {0, 0, 0, 255}}));
  const auto solid = [](const glm::dvec3& p) { return std::abs(p.x) < 0.5 && std::abs(p.y) < 0.5 && p.x * p.y < 0; };

  // The sun throws the shadow 1.25 m to the right.
  const scene::Camera camera = ortho_camera(64, 24, 1.5);
  const glm::dvec3 toward_sun = glm::normalize(glm::dvec3(-1.25, 0, 1));
  frame::Request request =
      dark_request({object_of(model, translated({0, 0, 1})), object_of(quad(4, 1.5F), lambert({0, 1, 0}))}, camera,
                   {sun(toward_sun, static_cast<float>(kPi / toward_sun.z))});
  for (const uint32_t samples : {1U, 4U}) {
    request.look.samples = samples;
    const frame::Result result = render_all(request);
    EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
      const glm::dvec3 point = on_wall(camera, x, y);
      const bool hit = solid(point);
      const double lit = solid(point - glm::dvec3(1.25, 0, 0)) ? 0 : 1;
      return id_at(result, x, y) == (hit ? 1U : 2U) && std::abs(depth_at(result, x, y) - (hit ? 1.0 : 2.0)) < 1e-6 &&
             within4(linear_at(result, x, y), hit ? glm::dvec4(kRed) : glm::dvec4(0, lit, 0, 1), 0.05);
    })) << samples;
  }
}

TEST(Translucency, OneRuleDecidesDepthNormalAndIdAndLeavesColourAlone) {
  struct Case {
    scene::Material pane;
    std::array<bool, 3> seen;  // In the order of Translucency.
  };
  const std::vector<Case> cases{{blended(lambert(), 0.498F), {false, true, false}},
                                {blended(lambert(), 0.5F), {true, true, false}},
                                {blended(lambert(), 0), {false, false, false}},
                                {glass(), {true, true, false}}};
  const glm::dmat4 tilt = rotated({0, 1, 0}, 30);
  for (const auto& [pane, seen] : cases) {
    frame::Request request = plain_request(
        {object_of(quad(), pane, translated({0, 0, 1}) * tilt), object_of(quad(), lambert({0.5, 0.1, 0.1}))},
        ortho_camera(5, 5));
    request.look.ambient_occlusion = true;
    const frame::Result color_alone = render(request);
    for (const Translucency rule : {Translucency::kThreshold, Translucency::kSolid, Translucency::kIgnored}) {
      SCOPED_TRACE(testing::Message() << "alpha " << pane.base_color.a << ", rule " << static_cast<int>(rule));
      request.outputs.translucency = rule;
      const frame::Result result = render_all(request);
      const bool shown = seen.at(static_cast<std::size_t>(rule));
      EXPECT_EQ(id_at(result, 2, 2), shown ? 1U : 2U);
      EXPECT_NEAR(depth_at(result, 2, 2), shown ? 1 : 2, 1e-3);
      EXPECT_TRUE(within(normal_at(result, 2, 2), shown ? glm::dvec3(tilt[2]) : glm::dvec3(0, 0, 1), 1e-3));
      EXPECT_EQ(result.color, color_alone.color);
    }
  }
}

// Each pass as "name: attachment BEGIN END, ...", without untouched planes and the copies to main memory.
std::vector<std::string> passes_of(const frame::Request& request) {
  std::vector<std::string> passes;
  for (const plan::PassReport& pass : render(request).statistics.plan.passes) {
    if (pass.name == "readback") continue;
    std::string text = pass.name;
    for (const plan::AttachmentReport& attachment : pass.attachments) {
      if (attachment.begin == "NO_ACCESS") continue;
      text += (text == pass.name ? ": " : ", ") + attachment.name + " " + attachment.begin + " " + attachment.end;
      if (attachment.preserve_source) text += "+samples";
    }
    passes.push_back(text);
  }
  return passes;
}

TEST(Cost, AnOutputOrAFeatureThatIsNotAskedForAddsNothing) {
  frame::Request request = plain_request({object_of(quad(), lambert())}, ortho_camera(8, 8));
  request.look.samples = 4;
  const gpu::DeviceInfo& device = renderer().info();
  if (device.shading == gpu::Shading::kForward ||
      (device.shading == gpu::Shading::kAuto && device.adapter().software)) {
    EXPECT_THAT(passes_of(request), ElementsAre("opaque: color CLEAR RESOLVE, depth CLEAR DISCARD", "tone map"));
  } else {
    const char* raster = device.adapter().software ? "visibility: visibility CLEAR PRESERVE, depth CLEAR DISCARD"
                                                   : "visibility: visibility DISCARD PRESERVE, depth CLEAR PRESERVE";
    EXPECT_THAT(passes_of(request), ElementsAre(raster, "clear cells", "count items", "sum cells", "find starts",
                                                "list items", "shade", "gather", "tone map"));
  }
  const frame::Result color = render(request);
  EXPECT_TRUE(color.linear_color.empty() && color.depth.empty() && color.normal.empty() && color.id.empty());

  request.look = {.bloom = 1};
  request.lighting.ground_shadow = 1;
  request.outputs = {.color = false, .id = true};
  EXPECT_THAT(passes_of(request), ElementsAre("geometry: id output CLEAR PRESERVE, geometry depth CLEAR DISCARD"));
  const frame::Result ids = render(request);
  EXPECT_TRUE(ids.color.empty() && ids.linear_color.empty() && ids.depth.empty() && ids.normal.empty());
  EXPECT_EQ(ids.id, std::vector(64, 1U));
}

TEST(Cost, GlassKeepsTheSamplesThatItsRaysEndOn) {
  frame::Request request = plain_request({object_of(quad(), glass())}, ortho_camera(4, 4));
  request.look.samples = 4;
  EXPECT_THAT(passes_of(request),
              testing::IsSupersetOf({"opaque: color CLEAR PRESERVE, depth CLEAR PRESERVE", "layers"}));
}

TEST(Cost, OcclusionPathsBloomAndToneMapAreOnTheComputeQueue) {
  frame::Request request = plain_request({object_of(quad(), lambert())}, ortho_camera(8, 8), {sun({0, 0, 1}, 1)});
  request.look = {.bloom = 1};
  std::set<std::string> compute;
  for (const frame::Quality quality : qualities()) {
    request.look.quality = quality;
    for (const plan::PassReport& pass : render(request).statistics.plan.passes) {
      if (pass.queue == "compute") compute.insert(pass.name);
    }
  }
  EXPECT_THAT(compute, testing::IsSupersetOf({"occlusion", "bloom", "tone map"}));
  EXPECT_EQ(compute.contains("paths") && compute.contains("denoise"), qualities().size() == 2);
}

// A hundred boxes on a grid of one metre, of which a camera six metres wide sees 36.
std::vector<scene::Object> boxes(bool one_model) {
  const scene::Object first = object_of(shape(ShapeKind::kBox), lambert({0.2, 0.5, 0.8}));
  std::vector<scene::Object> objects;
  for (int i = 0; i < 100; ++i) {
    objects.push_back(one_model ? first : object_of(*first.model));
    objects.back().world_from_object = translated(glm::dvec3(glm::ivec2(i % 10, i / 10), 4.5) - 4.5) *
                                       rotated({1, 1, 0}, 7 * i) * scaled(glm::dvec3(0.3));
  }
  return objects;
}

TEST(Instancing, CopiesOutOfViewAreLeftOutIfTheyAreHeavy) {
  scene::Primitive heavy = shape(ShapeKind::kSphere);
  const std::vector<uint32_t> once = heavy.indices;
  while (heavy.indices.size() < 10000) heavy.indices.insert(heavy.indices.end(), once.begin(), once.end());
  std::vector objects(3, object_of(heavy, lambert()));
  objects[1].world_from_object = translated({9, 0, 0});
  const frame::Statistics statistics = render(plain_request(objects, ortho_camera(8, 8))).statistics;
  EXPECT_EQ(statistics.draws, 2U);
  EXPECT_EQ(statistics.triangles, 2 * heavy.indices.size() / 3);
}

// The first mesh is out of view, so the call starts within every buffer. Each has another number of vertices.
TEST(Instancing, ManyMeshesInOneCallEachKeepTheirOwnTriangles) {
  scene::Model model;
  for (int i = -1; i < 12; ++i) {
    const float left = i < 0 ? 99.0F : (static_cast<float>(i) / 12) - 0.5F;
    scene::Primitive strip = primitive_of({{left, -1, 0}, {left + (1.0F / 12), -1, 0}, {left + (1.0F / 24), 9, 0}});
    strip.shape.positions.insert(strip.shape.positions.begin(), i + 1, strip.shape.positions.front());
    for (uint32_t& index : strip.indices) index += i + 1;
    strip.colors.assign(strip.shape.positions.size(), glm::vec4(static_cast<float>(i) / 16, 0, 0, 1));
    add_node(model, strip, unlit());
  }
  const frame::Result result = render_all(plain_request({object_of(model)}, ortho_camera(12, 12)));
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    return id_at(result, x, y) == 1 && within4(linear_at(result, x, y), {x / 16.0, 0, 0, 1}, 1e-3);
  }));
}

TEST(Instancing, OneDrawShowsTheCopiesInViewAsSeparateModelsWould) {
  const scene::Camera camera = ortho_camera(66, 66, 6);
  const frame::Request request = plain_request(boxes(true), camera);
  const frame::Statistics statistics = render(request).statistics;
  EXPECT_EQ(statistics.draws, 1U);
  EXPECT_EQ(statistics.pieces_culled, 64U);
  EXPECT_EQ(statistics.triangles, (36U + (5 * 4)) * 12) << "the four between two rows are cheaper than another draw";

  const frame::Result instanced = render_all(request);
  const frame::Result separate = render_all(plain_request(boxes(false), camera));
  EXPECT_EQ(instanced.color, separate.color);
  EXPECT_EQ(instanced.depth, separate.depth);
  for (uint32_t i = 0; i < 36; ++i) {
    EXPECT_EQ(id_at(instanced, 5 + (11 * (i % 6)), 60 - (11 * (i / 6))), 23 + (i % 6) + (10 * (i / 6)));
  }
}

TEST(Culling, KeepsWhatReachesIntoViewFromOutsideOrFromBehind) {
  const scene::Camera camera = pinhole_camera(16, 16, 16);
  const frame::Result result =
      render_all(plain_request({object_of(quad(10, 1), unlit(), translated({5.9, 0, 0})),
                                object_of(quad(20, 20), unlit(), translated({0, -0.7, 8}) * rotated({1, 0, 0}, -90)),
                                object_of(quad(), unlit(), translated({0, 0, 3}))},
                               camera));
  EXPECT_EQ(id_at(result, 15, 8), 1U);
  EXPECT_EQ(id_at(result, 8, 15), 2U);
  EXPECT_EQ(result.statistics.pieces_culled, 1U);
}

TEST(Repeats, AModelIsUploadedOnceForAHundredPosesAndAWarmFrameMakesNothing) {
  scene::Object object = object_of(quad(), lambert());
  const auto at_angle = [&](int degrees) {
    object.world_from_object = rotated({0, 0, 1}, degrees);
    return renderer().render(plain_request({object}, ortho_camera(8, 8))).get().statistics;
  };
  render(plain_request({}, ortho_camera(8, 8)));  // Uploads the environment.
  const uint64_t before = renderer().counters().uploads;
  for (int i = 0; i < 99; ++i) at_angle(i);
  const frame::Statistics last = at_angle(99);
  EXPECT_EQ(renderer().counters().uploads - before, 1U);
  EXPECT_EQ(last.gpu_allocations, 0U);
  EXPECT_EQ(last.pipelines_built, 0U);
}

TEST(Repeats, CoplanarFacesTieAlikeAfterOtherFramesAndOnANewRenderer) {
  // Made afresh each time, so that nothing can depend on an address.
  const auto coplanar = [] {
    std::vector<scene::Object> objects;
    for (int i = 0; i < 6; ++i) {
      const scene::Material paint = lambert(glm::vec3(i % 2, i % 3, i % 4) / 3.0F);
      objects.push_back(
          object_of(quad(), i < 4 ? paint : blended(paint, 0.3F), rotated({0, 0, 1}, 10 * (i - (i % 2)))));
    }
    frame::Request request = plain_request(objects, orbited(pinhole_camera(48, 48, 60), 30, 20));
    request.look = {};
    request.outputs = kEveryOutput;
    return request;
  };
  const frame::Result first = render(coplanar());
  ASSERT_NE(id_at(first, 24, 24), 0U);
  const auto same = [&](const frame::Result& again) {
    return again.color == first.color && again.linear_color == first.linear_color && again.depth == first.depth &&
           again.normal == first.normal && again.id == first.id;
  };

  std::vector<std::future<frame::Result>> in_flight;
  for (int i = 0; i < 4; ++i) {
    frame::Request other = coplanar();
    other.camera = orbited(other.camera, 15 + i, 0);
    other.look.exposure = 3;
    renderer().render(other);
    in_flight.push_back(renderer().render(coplanar()));
  }
  for (auto& result : in_flight) EXPECT_TRUE(same(result.get()));
  EXPECT_TRUE(same(frame::Renderer({.device = device_options()}).render(coplanar()).get()));
}

TEST(Repeats, AThousandModelsStayWithinTheBudgetAndTheFirstComesBackTheSame) {
  constexpr uint64_t kBudget = 8 << 20;
  frame::Renderer bounded({.device = device_options(), .residency = {.budget = kBudget}});
  // They are all kept alive, so only the budget can free them.
  std::vector<frame::Request> requests;
  for (int frame = 0; frame < 100; ++frame) {
    std::vector<scene::Object> objects;
    for (int i = 0; i < 10; ++i) {
      scene::Model model = model_of(quad(), unlit());
      add_texture(model, scene::Slot::kBaseColor,
                  {64, 64, std::vector(std::size_t{4} * 64 * 64, static_cast<uint8_t>(255 - frame - i))});
      objects.push_back(object_of(std::move(model), translated({i - 4.5, 0, 0})));
    }
    requests.push_back(plain_request(objects, ortho_camera(10, 1)));
  }
  for (int frame = 0; frame <= 100; ++frame) {
    const frame::Result result = bounded.render(requests[frame % 100]).get();
    ASSERT_TRUE(every_pixel(result, [&](int x, int y) { return color_at(result, x, y).r == 255 - (frame % 100) - x; }));
    ASSERT_LE(bounded.counters().resident_bytes, kBudget);
  }
  EXPECT_EQ(bounded.counters().uploads, 1011U);  // The environment, and the first ten twice.
}

TEST(Limits, AFrameBeyondOneIsRefusedByNameAndTheNextIsDrawn) {
  const std::vector objects{object_of(quad(), unlit())};
  const auto refused = [](const frame::Request& request, Reason reason, std::string_view words) {
    return fails([&] { render(request); }, reason, words);
  };
  EXPECT_TRUE(refused(plain_request(objects, ortho_camera(frame::kMaxSize + 1, 1)), Reason::kLimitExceeded, "16385x1"));
  EXPECT_TRUE(refused(plain_request(objects, ortho_camera(1, 1), std::vector(frame::kMaxLights + 1, sun({0, 0, 1}, 1))),
                      Reason::kLimitExceeded, "513 lights"));
  frame::Request request = plain_request(objects, ortho_camera(frame::kMaxSize, 1));
  request.look.samples = 3;
  EXPECT_TRUE(refused(request, Reason::kUnsupportedByAdapter, "msaa is 3"));
  request.look.samples = 1;
  request.camera.principal.x = frame::kMaxSize - 1;
  EXPECT_EQ(color_at(render(request), frame::kMaxSize - 1, 0), glm::ivec4(255));
}

}  // namespace
}  // namespace offstage::test
