// What goes to the GPU for a frame, what stays there, and that neither changes the picture.
#include <gmock/gmock.h>

#include <random>

#include "renderer/import/geometry.h"
#include "renderer/scene/mipmaps.h"
#include "tests/pictures/pixels.h"

namespace offstage::test {
namespace {

using testing::ElementsAre;

constexpr uint64_t kMiB = 1 << 20;
constexpr uint32_t kSide = 1024;

// Blocks of every size, so that no two mip levels are alike.
scene::Image pattern() {
  std::mt19937 random(1);
  scene::Image image{kSide, kSide, std::vector<uint8_t>(std::size_t{4} * kSide * kSide, 255)};
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const uint32_t block = (i % kSide) ^ (i / kSide);
    image.rgba[std::size_t{4} * i] = static_cast<uint8_t>(block * 37);
    image.rgba[(std::size_t{4} * i) + 1] = static_cast<uint8_t>((block >> 4U) * 91);
    image.rgba[(std::size_t{4} * i) + 2] = static_cast<uint8_t>(random());
  }
  return image;
}

// Without `measured`, nothing is known of how densely the texture lies, so all of its levels are used.
scene::Object textured(scene::Primitive primitive, scene::Image image, bool measured = true) {
  if (measured) import::measure_uv_density(primitive);
  scene::Model model = model_of(std::move(primitive), unlit());
  add_texture(model, scene::Slot::kBaseColor, std::move(image)).sampler = {};
  return object_of(std::move(model));
}

class LargeTextures : public testing::Test {
 protected:
  frame::Result draw(const scene::Object& object, const scene::Camera& camera) {
    return own.render(plain_request({object}, camera)).get();
  }

  const scene::Image whole = pattern();
  const scene::Image encoded{.width = kSide, .height = kSide, .encoded = "stands for its file"};
  std::vector<uint32_t> decoded;  // Levels.
  frame::Renderer own{{.device = device_options(),
                       .residency = {.decode = [this](const scene::Image&, uint32_t level, bool srgb, const auto&) {
                         decoded.push_back(level);
                         scene::Image image = whole;
                         for (uint32_t i = 0; i < level; ++i) image = scene::halve(image, srgb);
                         return image;
                       }}}};
};

TEST_F(LargeTextures, AreDecodedOnlyAsFinelyAsAFrameShowsAndGiveThePixelsOfTheWhole) {
  const scene::Object object = textured(quad(), encoded);
  const frame::Result small = draw(object, ortho_camera(24, 24));
  const uint64_t small_bytes = own.counters().resident_bytes;
  draw(object, ortho_camera(24, 24, 0.02));
  EXPECT_GT(own.counters().resident_bytes, small_bytes + (5 * kMiB));
  EXPECT_EQ(draw(object, ortho_camera(24, 24)).color, small.color) << "what is cached shows";
  EXPECT_THAT(decoded, ElementsAre(3, 0));
  EXPECT_LE(largest_difference(small, draw(textured(quad(), whole, false), ortho_camera(24, 24))), 1);
}

TEST_F(LargeTextures, LoseNoDetailInPerspectiveAtASlantOrOnACurve) {
  for (const scene::Primitive& primitive : {quad(2, 2), shape(scene::ShapeKind::kSphere)}) {
    const scene::Object reference = textured(primitive, whole, false);
    for (const double turn : {0.0, 70.0}) {
      const scene::Camera camera = orbited(pinhole_camera(48, 48, 40), turn, 20);
      EXPECT_LE(largest_difference(draw(textured(primitive, encoded), camera), draw(reference, camera)), 1) << turn;
    }
  }
  EXPECT_THAT(decoded, testing::Contains(testing::Gt(0U)));
}

TEST_F(LargeTextures, AreNotDecodedForDepthAlone) {
  frame::Request request = plain_request({textured(quad(), encoded)}, ortho_camera(8, 8));
  request.outputs = {.color = false, .depth = true};
  EXPECT_EQ(depth_at(own.render(request).get(), 4, 4), 2);
  EXPECT_THAT(decoded, testing::IsEmpty());
}

TEST(Residency, WhatOneJobUsedGoesSoonAndWhatTwoUsedStays) {
  frame::Renderer own({.device = device_options(), .residency = {.once_used_budget = 0}});
  const auto draw_as_job = [&](const scene::Object& object) {
    const auto job = std::make_shared<int>();
    const uint64_t before = own.counters().uploads;
    for (int view = 0; view < 2; ++view) own.render(plain_request({object}, ortho_camera(4, 4)), {.job = job}).get();
    return own.counters().uploads - before;
  };
  const scene::Object popular = object_of(quad(), unlit());
  draw_as_job(popular);
  draw_as_job(popular);
  const uint64_t held = own.counters().resident_bytes;

  std::vector<scene::Object> bulk;
  for (int i = 0; i < 8; ++i) {
    bulk.push_back(textured(quad(), {512, 512, std::vector<uint8_t>(kMiB)}));
    EXPECT_EQ(draw_as_job(bulk.back()), 1U);
    EXPECT_LT(own.counters().resident_bytes, held + (4 * kMiB));
  }
  EXPECT_EQ(draw_as_job(popular), 0U);
}

TEST(Memory, ARunningJobKeepsItsPipelinesAndAnEndedOneDoesNot) {
  gpu::DeviceOptions device = device_options();
  device.max_pipelines = 1;
  frame::Renderer own({.device = device, .frames_in_flight = 1});
  const auto built = [&](const scene::Material& material, const std::shared_ptr<int>& job) {
    const frame::Request request = plain_request({object_of(quad(), material)}, ortho_camera(4, 4));
    return own.render(request, {.job = job}).get().statistics.pipelines_built;
  };
  auto first = std::make_shared<int>();
  const auto second = std::make_shared<int>();
  EXPECT_GT(built(unlit(), first), 0U);
  EXPECT_GT(built(lambert(), second), 0U);
  EXPECT_EQ(built(unlit(), first), 0U);
  first.reset();
  EXPECT_GT(built(emitter(glm::vec3(1)), second), 0U);
  EXPECT_GT(built(unlit(), second), 0U);
}

TEST(Memory, AFrameThatCannotFitIsRefusedWithItsFigureBeforeAnythingIsAllocated) {
  MemoryGate gate([] { return MemoryState{.allowed = 1500 * kMiB, .available = 1500 * kMiB}; });
  frame::Renderer own({.device = device_options(), .residency = {.memory = &gate}});
  const std::vector objects{object_of(quad(), unlit())};
  own.render(plain_request(objects, ortho_camera(4, 4))).get();
  const frame::Request huge = plain_request(objects, ortho_camera(16384, 16384));
  EXPECT_THAT([&] { own.render(huge); }, testing::ThrowsMessage<Error>(testing::AllOf(
                                             testing::HasSubstr("a 16384x16384 frame with these settings needs "),
                                             testing::HasSubstr("may use only 1500 MiB"))));
  EXPECT_EQ(color_at(own.render(plain_request(objects, ortho_camera(4, 4))).get(), 2, 2), glm::ivec4(255));
}

// A caller is asked whether it has cancelled as it takes its turn, and next just before a shader is built.
TEST(Compiling, HoldsUpNobodyElsesFrame) {
  frame::Renderer own({.device = device_options(), .frames_in_flight = 1});
  const scene::Object object = object_of(quad(), unlit());
  const frame::Request warm = plain_request({object}, ortho_camera(4, 4));
  frame::Request cold = warm;
  cold.outputs = {.color = false, .id = true};
  own.render(warm).get();

  std::future<frame::Result> other;
  int asked = 0;
  bool passed = false;
  const auto let_another_pass = [&] {
    if (++asked != 2) return false;
    other = std::async(std::launch::async, [&] { return own.render(warm, {.client = 2}).get(); });
    passed = other.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
    return false;
  };
  const frame::Result result = own.render(cold, {.client = 1, .cancelled = let_another_pass}).get();
  EXPECT_TRUE(passed);
  EXPECT_EQ(result.statistics.pipelines_built, 1U);
  EXPECT_EQ(id_at(result, 2, 2), 1U);
}

}  // namespace
}  // namespace offstage::test
