// The trees, and rays through them. The rasteriser, which knows nothing of either, says what a ray should hit.
#include <algorithm>
#include <numeric>
#include <random>

#include "renderer/rays/mesh_tree.h"
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using rays::Box;
using rays::Item;
using scene::ShapeKind;

// The leaves under an item. Each must lie within every box above it.
void visit(const rays::Tree& tree, std::size_t at, const std::vector<Box>& above, const std::vector<Box>& boxes,
           std::vector<int>& visits) {
  const Item& item = tree.items.at(at);
  if (rays::kind_of(item) != rays::Kind::kNode) {
    const Box& own = boxes.at(item[1].w);
    ++visits[item[1].w];
    EXPECT_LE(above.size(), tree.depth);
    for (const Box& box : above)
      EXPECT_TRUE(glm::min(box.low, own.low) == box.low && glm::max(box.high, own.high) == box.high);
    return;
  }
  const auto place = [&](const rays::Row& steps, uint32_t child) {
    return std::bit_cast<glm::vec3>(glm::uvec3(item[0])) +
           std::bit_cast<glm::vec3>(glm::uvec3(item[1])) * glm::vec3((glm::uvec3(steps) >> (8 * child)) & 255U);
  };
  for (uint32_t child = 0; child < item[1].w; ++child) {
    std::vector<Box> within = above;
    within.push_back({place(item[2], child), place(item[3], child)});
    visit(tree, at + (item[0].w >> 2U) + child, within, boxes, visits);
  }
}

void expect_sound(const rays::Tree& tree, const std::vector<Box>& boxes) {
  std::vector<int> visits(boxes.size());
  visit(tree, 0, {}, boxes, visits);
  EXPECT_EQ(visits, std::vector(boxes.size(), 1));
}

rays::Tree tree_of(const std::vector<Box>& boxes, uint32_t depth) {
  return rays::build_tree(boxes, [](uint32_t i) { return Item{rays::Row(0, 0, 0, 1), rays::Row(0, 0, 0, i)}; }, depth);
}

TEST(Tree, HoldsEachBoxOnceWithinAllThatAreAboveItAndAgainAfterARefit) {
  std::mt19937 random(1);
  const auto somewhere = [&] { return glm::vec3(random() % 1000, random() % 1000, random() % 3) / 7.0F + 1e4F; };
  for (const std::size_t count : {1, 2, 5, 6000}) {
    std::vector<Box> boxes(count);
    const auto scatter = [&] {
      for (Box& box : boxes) box.high = (box.low = somewhere()) + glm::vec3(random() % 5, 0, 1);
    };
    scatter();
    rays::Tree tree = tree_of(boxes, 16);
    expect_sound(tree, boxes);
    scatter();
    rays::refit(tree, [&](Item& leaf) { return boxes[leaf[1].w]; });
    expect_sound(tree, boxes);
  }
}

TEST(Tree, StaysWithinItsDepthForBoxesThatGrowWithoutEndOrAreAllAlike) {
  std::vector<Box> growing;
  growing.reserve(250);
  for (int i = 0; i < 250; ++i)
    growing.push_back({glm::vec3(std::pow(1.4F, i - 125)), glm::vec3(std::pow(1.4F, i - 124))});
  ASSERT_GT(tree_of(growing, 30).depth, 6U);
  for (const std::vector<Box>& boxes : {growing, std::vector(1000, Box{glm::vec3(0), glm::vec3(1)})}) {
    const rays::Tree tree = tree_of(boxes, 6);
    EXPECT_LE(tree.depth, 6U);
    expect_sound(tree, boxes);
  }
}

TEST(MeshTree, PairsTrianglesAndKnowsASolidFromASheet) {
  const scene::Primitive box = shape(ShapeKind::kBox);
  const scene::Primitive sheet = quad();
  const rays::MeshTree mesh = rays::build_mesh_tree(std::array{&box, &sheet});
  EXPECT_EQ(std::ranges::count(mesh.tree.items, rays::Kind::kQuad, rays::kind_of), 7);
  EXPECT_EQ(mesh.encloses, (std::vector{true, false}));
}

// With blending, rays draw it.
frame::Result traced(std::vector<scene::Object> objects, const scene::Camera& camera, bool by_rays) {
  for (scene::Object& object : objects) {
    scene::Model model = *object.model;
    for (scene::Material& material : model.materials) material = by_rays ? blended(material, 1) : material;
    object.model = std::make_shared<const scene::Model>(std::move(model));
  }
  return render_all(plain_request(objects, camera));
}

// Small triangles, each of its own colour.
scene::Primitive soup(int count, std::mt19937& random) {
  std::uniform_real_distribution<float> unit(-0.5, 0.5);
  const auto any = [&] { return glm::vec3{unit(random), unit(random), unit(random)}; };
  std::vector<glm::vec3> positions;
  std::vector<glm::vec4> colors;
  for (int i = 0; i < count; ++i) {
    const glm::vec3 middle = any();
    for (int corner = 0; corner < 3; ++corner) positions.push_back(middle + any() * 0.2F);
    colors.insert(colors.end(), 3, glm::vec4(any() + 0.5F, 1));
  }
  scene::Primitive primitive = primitive_of(positions);
  primitive.colors = colors;
  return primitive;
}

TEST(Rays, HitWhatTheRasteriserDrawsThroughEveryKindOfMesh) {
  std::mt19937 random(2);
  scene::Model body = model_of(soup(3000, random), unlit());
  body.nodes[add_node(body, soup(300, random), unlit())].matrix = translated({0.3, 0, 0.4}) * scaled({-1, 0.5, 2});
  scene::Primitive soft = soup(300, random);
  soft.targets.push_back({.offsets = {.positions = soup(300, random).shape.positions}});
  scene::Model morphed = model_of(soft, unlit());
  morphed.nodes[0].weights = {0.7F};
  std::vector objects{object_of(body)};
  const scene::Camera camera = orbited(pinhole_camera(64, 64, 80), 20, 10);
  for (int more = 0; more < 3; ++more) {
    const frame::Result drawn = traced(objects, camera, false);
    const frame::Result found = traced(objects, camera, true);
    EXPECT_GT(count_pixels(drawn, [&](uint32_t x, uint32_t y) { return linear_at(drawn, x, y).a > 0; }), 1500);
    // The rasteriser rounds corners to a 256th of a pixel.
    EXPECT_LE(count_pixels(drawn,
                           [&](uint32_t x, uint32_t y) {
                             return !within4(linear_at(drawn, x, y), linear_at(found, x, y), 0.004);
                           }),
              20)
        << more;
    objects.push_back(more == 0
                          ? object_of(body, translated({-0.3, 0.2, 0}) * rotated({1, 1, 0}, 40) * scaled({1, -1, 0.7}))
                          : object_of(morphed, translated({0, -0.2, 0.5})));
  }
}

// Every ray runs through a corner or along an edge of the grid, and must meet it exactly once.
TEST(Rays, NeitherSlipBetweenTrianglesNorMeetTwoThatShareAnEdge) {
  constexpr uint32_t kCorners = 19;
  std::vector<glm::vec3> positions;
  positions.reserve(kCorners * kCorners);
  for (uint32_t i = 0; i < kCorners * kCorners; ++i) {
    positions.emplace_back((glm::vec2(i % kCorners, i / kCorners) * 2.0F - 17.5F) / 32.0F, 0.01 * std::sin(i));
  }
  scene::Primitive grid = primitive_of(positions);
  grid.indices.clear();
  for (uint32_t i = 0; i < kCorners * (kCorners - 1); ++i) {
    if (i % kCorners + 1 < kCorners)
      grid.indices.insert(grid.indices.end(), {i, i + 1, i + kCorners, i + kCorners, i + 1, i + kCorners + 1});
  }
  const frame::Result result =
      render_all(plain_request({object_of(grid, blended(unlit(), 0.5F))}, ortho_camera(32, 32)));
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) { return linear_at(result, x, y).a == 0.5F; }));
}

TEST(Rays, LetNoLightIntoAClosedRoom) {
  scene::Material walls = lambert();
  walls.double_sided = true;
  for (const frame::Quality quality : {frame::Quality::kStandard, frame::Quality::kHigh}) {
    frame::Request request =
        plain_request({object_of(shape(ShapeKind::kBox), walls, rotated({1, 2, 3}, 50) * scaled(glm::dvec3(6)))},
                      pinhole_camera(48, 48, 12), {sun({1, 2, 3}, 100), sun({-3, 1, -2}, 100)});
    request.lighting.intensity = quality == frame::Quality::kHigh ? 100 : 0;
    request.look = {.quality = quality, .paths = 8, .denoise = false};
    EXPECT_TRUE(radiance_is(render_all(request), 1e-4, [](uint32_t, uint32_t) { return glm::dvec3(0); }))
        << static_cast<int>(quality);
  }
}

TEST(Rays, BuildAModelsTreeOnceForAllItsPoses) {
  frame::Renderer own({.device = device_options()});
  scene::Model model = model_of(shape(ShapeKind::kSphere), lambert());
  model.nodes[add_node(model, shape(ShapeKind::kBox), lambert())].translation = {1, 0, 0};
  scene::Object object = object_of(model);
  std::vector<uint64_t> bytes;
  for (int turn = 0; turn < 3; ++turn) {
    object.world_from_object = rotated({0, 1, 0}, 30 * turn);
    own.render(plain_request({object}, ortho_camera(8, 8), {sun({0, 1, 0}, 1)})).get();
    bytes.push_back(own.counters().resident_bytes);
  }
  EXPECT_EQ(bytes, std::vector(3, bytes[0]));
}

}  // namespace
}  // namespace offstage::test
