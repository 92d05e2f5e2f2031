// Core glTF: sides, mirrored nodes, points and lines, vertex colours, textures and alpha modes.
#include <gmock/gmock.h>

#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using scene::Slot;
using testing::ElementsAre;

TEST(Mirroring, BothCopiesOfASingleSidedMeshAreSeenAndLitAlike) {
  scene::Model model = model_of(shape(scene::ShapeKind::kSphere), dielectric(glm::vec3(0.7F), 0.5F));
  add_texture(model, Slot::kNormal, image_of(1, {{190, 160, 230, 255}}));
  scene::Object right = object_of(model, translated({0.5, 0, 0}) * rotated({1, 1, 1}, 50));
  scene::Object left = right;
  left.world_from_object = scaled({-1, 1, 1}) * right.world_from_object;
  scene::Light light = sun({0, 1, 1}, 3);
  light.shadows = false;
  const frame::Result result = render_all(dark_request({left, right}, ortho_camera(64, 32), {light}));
  EXPECT_NEAR(depth_at(result, 16, 16), 1.5, 0.01);
  EXPECT_GT(linear_at(result, 16, 10).r, 0.2);
  EXPECT_TRUE(radiance_is(result, 0.02, [&](uint32_t x, uint32_t y) { return linear_at(result, 63 - x, y); }));
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
    return within(normal_at(result, x, y), normal_at(result, 63 - x, y) * glm::vec3(-1, 1, 1), 0.01);
  }));
}

TEST(Sides, ABackIsHiddenUnlessTheMaterialHasTwoAndIsThenLitAsAFront) {
  for (const glm::dmat4& away : {rotated({0, 1, 0}, 180), scaled({1, 1, -1})}) {
    for (const bool double_sided : {false, true}) {
      for (scene::Material material : {lambert(), blended(lambert(), 1)}) {
        material.double_sided = double_sided;
        const frame::Result result =
            render_all(dark_request({object_of(quad(), material, away)}, ortho_camera(4, 4), {sun({0, 0, 1}, 3)}));
        const double seen = double_sided ? 1 : 0;
        EXPECT_TRUE(within4(linear_at(result, 2, 2), seen * glm::dvec4(glm::dvec3(3 / kPi), 1), 0.01));
        EXPECT_TRUE(within(normal_at(result, 2, 2), {0, 0, seen}, 1e-4));
      }
    }
  }
}

TEST(Normals, ATriangleWithNoneIsShadedFlat) {
  const scene::Primitive triangle = primitive_of({{-1, -1, 1}, {1, -1, -1}, {0, 2, 0}});
  const frame::Result result =
      render_all(dark_request({object_of(triangle, lambert())}, pinhole_camera(8, 8, 40), {sun({1, 0, 0}, 3)}));
  EXPECT_TRUE(within(normal_at(result, 4, 4), glm::normalize(glm::dvec3(1, 0, 1)), 1e-3));
  EXPECT_TRUE(radiance_is(result, 0.01, [](uint32_t, uint32_t) { return glm::dvec3(3 * std::sqrt(0.5) / kPi); }));
}

TEST(PointsAndLines, AreOnePixelWideAndUnlitWithoutNormals) {
  const scene::Camera camera = ortho_camera(16, 16);
  const auto at = [&](double x, double y) { return glm::vec3(point_at(camera, {x, y}, 2)); };
  const frame::Result result = render_all(dark_request(
      {object_of(primitive_of({at(3, 2), at(12, 4)}, scene::Topology::kPoints), lambert(kRed)),
       object_of(primitive_of({at(-3, 9), at(19, 9), at(7, -3), at(7, 19)}, scene::Topology::kLines), lambert(kGreen))},
      camera, {}));
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) {
    const bool point = (x == 3 && y == 2) || (x == 12 && y == 4);
    const bool line = x == 7 || y == 9;
    return linear_at(result, x, y) == (point  ? kRed
                                       : line ? kGreen
                                              : glm::vec4(0)) &&
           id_at(result, x, y) == (point  ? 1U
                                   : line ? 2U
                                          : 0U);
  }));
}

TEST(BaseColor, IsFactorTimesSrgbTextureTimesVertexColour) {
  scene::Primitive primitive = quad();
  primitive.colors = {{0, 1, 1, 1}, {1, 1, 1, 1}, {0, 0, 1, 1}, {1, 0, 1, 1}};
  for (const scene::Material& material : {unlit({1, 0.5, 0.8, 1}), lambert({1, 0.5, 0.8})}) {
    scene::Model model = model_of(primitive, material);
    add_texture(model, Slot::kBaseColor, image_of(1, {{255, 255, 128, 255}}));
    const frame::Result result = render_all(plain_request({object_of(model)}, ortho_camera(8, 8)));
    EXPECT_TRUE(radiance_is(result, 0.004, [](uint32_t x, uint32_t y) {
      return glm::dvec3((x + 0.5) / 8, 0.5 * (7.5 - y) / 8, 0.8 * linear_light(128));
    }));
  }
}

TEST(BaseColor, EveryLevelOfAnUnlitTextureReachesThePictureWithTheDefaultLook) {
  std::vector<glm::ivec4> texels;
  texels.reserve(256);
  for (int level = 0; level < 256; ++level) texels.emplace_back(level, 255 - level, level * 7 % 256, 255);
  scene::Model model = model_of(quad(), unlit());
  add_texture(model, Slot::kBaseColor, image_of(16, texels));
  frame::Request request = plain_request({object_of(model)}, ortho_camera(16, 16), {sun({1, 1, 1}, 5)});
  request.look = {};
  const frame::Result result = render(request);
  EXPECT_TRUE(every_pixel(result, [&](uint32_t x, uint32_t y) -> bool {
    return within4(color_at(result, x, y), texels[(16 * y) + x], 1);
  }));
}

// A quad with a two by two texture of red, green, blue and white.
class Texture : public testing::Test {
 protected:
  // The picture's rows, a letter for each pixel.
  std::vector<std::string> rows(uint32_t size) const {
    const frame::Result result = render_all(plain_request({object_of(model)}, ortho_camera(size, size)));
    std::vector<std::string> letters(size);
    count_pixels(result, [&](uint32_t x, uint32_t y) {
      const glm::vec4 color = linear_at(result, x, y);
      letters[y] += color == kRed           ? 'r'
                    : color == kGreen       ? 'g'
                    : color == kBlue        ? 'b'
                    : color == glm::vec4(1) ? 'w'
                                            : '?';
      return false;
    });
    return letters;
  }

  scene::Model model = model_of(quad(), unlit());
  scene::TextureRef& texture = add_texture(
      model, Slot::kBaseColor, image_of(2, {kRed * 255.0F, kGreen * 255.0F, kBlue * 255.0F, glm::ivec4(255)}));
};

TEST_F(Texture, HasItsOriginAtTheTopLeft) { EXPECT_THAT(rows(4), ElementsAre("rrgg", "rrgg", "bbww", "bbww")); }

TEST_F(Texture, WrapsEachAxisAsItsSamplerSays) {
  model.primitives[0].uvs[0] = {{-1, 0}, {2, 0}, {-1, 3}, {2, 3}};
  texture.sampler.wrap_u = scene::Wrap::kRepeat;
  EXPECT_THAT(rows(6), ElementsAre("rgrgrg", "bwbwbw", "bwbwbw", "bwbwbw", "bwbwbw", "bwbwbw"));
  texture.sampler.wrap_u = scene::Wrap::kClamp;
  texture.sampler.wrap_v = scene::Wrap::kMirror;
  EXPECT_THAT(rows(6), ElementsAre("rrrggg", "bbbwww", "bbbwww", "rrrggg", "rrrggg", "bbbwww"));
}

TEST_F(Texture, ReadsTheUvSetThatItNames) {
  model.primitives[0].uvs[1] = {{1, 1}, {0, 1}, {1, 0}, {0, 0}};
  EXPECT_THAT(rows(2), ElementsAre("rg", "bw"));
  texture.uv_set = 1;
  EXPECT_THAT(rows(2), ElementsAre("wb", "gr"));
}

// KHR_texture_transform's rotation turns coordinates anticlockwise, and so the image clockwise.
TEST_F(Texture, IsScaledThenRotatedThenMoved) {
  texture.rotation = static_cast<float>(kPi / 2);
  texture.offset = {0, 1};
  EXPECT_THAT(rows(2), ElementsAre("br", "wg"));
  texture.scale = {0.5, 1};
  EXPECT_THAT(rows(2), ElementsAre("bb", "ww"));
}

TEST_F(Texture, IsMagnifiedInLinearLight) {
  texture.sampler.magnify = scene::Filter::kLinear;
  const frame::Result result = render_all(plain_request({object_of(model)}, ortho_camera(8, 8)));
  EXPECT_TRUE(radiance_is(result, 0.01, [](uint32_t x, uint32_t y) {
    const glm::vec2 t = glm::clamp((glm::vec2(x, y) - 1.5F) / 4.0F, 0.0F, 1.0F);
    return glm::mix(glm::mix(kRed, kGreen, t.x), glm::mix(kBlue, glm::vec4(1), t.x), t.y);
  }));
}

TEST_F(Texture, ShrinksToItsMeanInLinearLightWithMipmapsAndOnlyWithThem) {
  std::vector<glm::ivec4> chequer;
  chequer.reserve(4096);
  for (int i = 0; i < 4096; ++i) chequer.emplace_back(glm::ivec3((i + (i / 64)) % 2 * 255), 255);
  model.images[0] = image_of(64, chequer);
  const auto shrunk = [&] { return render_all(plain_request({object_of(model)}, ortho_camera(7, 7))); };
  const frame::Result aliased = shrunk();
  EXPECT_TRUE(every_pixel(aliased, [&](uint32_t x, uint32_t y) { return color_at(aliased, x, y).r % 255 == 0; }));
  for (const scene::MipFilter mip : {scene::MipFilter::kNearest, scene::MipFilter::kLinear}) {
    texture.sampler.mip = mip;
    EXPECT_TRUE(radiance_is(shrunk(), 0.01, [](uint32_t, uint32_t) { return glm::dvec3(0.5); }));
  }
}

glm::vec4 seen(const std::vector<scene::Object>& objects) {
  return linear_at(render_all(plain_request(objects, ortho_camera(4, 4))), 2, 2);
}

TEST(AlphaModes, OpaqueIgnoresAlphaMaskCutsAtItsThresholdAndBlendKeepsIt) {
  for (scene::Material material : {unlit(kRed), lambert(kRed)}) {
    material.base_color.a = 0.25F;
    EXPECT_TRUE(within4(seen({object_of(quad(), material)}), kRed, 0.005));
    material.alpha_mode = scene::AlphaMode::kMask;
    EXPECT_EQ(seen({object_of(quad(), material)}), glm::vec4(0));
    material.alpha_cutoff = 0.25F;
    EXPECT_TRUE(within4(seen({object_of(quad(), material)}), kRed, 0.005));
    material.alpha_mode = scene::AlphaMode::kBlend;
    EXPECT_TRUE(within4(seen({object_of(quad(), material)}), {1, 0, 0, 0.25}, 0.005));
  }
}

TEST(AlphaModes, BlendedLayersGoFromFarToNearInWhateverOrderTheyAreListed) {
  const auto layer = [](const scene::Material& material, double z) {
    return object_of(quad(), material, translated({0, 0, z}));
  };
  const std::vector layers{layer(blended(unlit(kRed), 0.5F), 1), layer(blended(unlit(kGreen), 0.5F), 0.5),
                           layer(unlit(kBlue), 0), layer(blended(unlit(), 0.5F), -1)};
  EXPECT_TRUE(within4(seen(layers), {0.5, 0.25, 0.25, 1}, 0.002));
  EXPECT_TRUE(within4(seen({layers.rbegin(), layers.rend()}), {0.5, 0.25, 0.25, 1}, 0.002));
  EXPECT_TRUE(within4(seen({layers[0], layers[1]}), {2.0 / 3, 1.0 / 3, 0, 0.75}, 0.002));
}

TEST(AlphaModes, ABlendedBoxWithTwoSidesShowsItsFarSideThroughItsNearOne) {
  scene::Primitive box = shape(scene::ShapeKind::kBox);
  for (const glm::vec3& normal : box.shape.normals) box.colors.push_back(normal.z > 0 ? kRed : kGreen);
  scene::Material material = blended(unlit(), 0.5F);
  material.double_sided = true;
  EXPECT_TRUE(within4(seen({object_of(box, material)}), {2.0 / 3, 1.0 / 3, 0, 0.75}, 0.002));
}

}  // namespace
}  // namespace offstage::test
