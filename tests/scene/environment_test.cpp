#include "renderer/scene/environment.h"

#include <algorithm>
#include <cmath>
#include <glm/packing.hpp>
#include <numbers>

#include "renderer/scene/panorama.h"
#include "tests/support/expect.h"
#include "tests/support/models.h"

namespace offstage::test {
namespace {

using scene::AtlasTile;
using scene::kSpecularTiles;

constexpr double kPi = std::numbers::pi;

glm::dvec3 texel(const scene::HalfImage& image, uint32_t x, uint32_t y) {
  const auto value = [&](uint32_t i) {
    return glm::unpackHalf2x16(image.rgba.at((4 * ((y * image.width) + x)) + i)).x;
  };
  return {value(0), value(1), value(2)};
}

// Reads a tile as environment.h tells a shader to.
glm::dvec3 look_up(const scene::Environment& environment, const AtlasTile& tile, const glm::dvec3& d) {
  glm::dvec2 p = glm::dvec2(d.x, d.z) / (std::abs(d.x) + std::abs(d.y) + std::abs(d.z));
  if (d.y < 0) p = (1.0 - glm::abs(glm::dvec2(p.y, p.x))) * glm::dvec2(p.x < 0 ? -1 : 1, p.y < 0 ? -1 : 1);
  const glm::dvec2 position = (p + 1.0) / 2.0 * (tile.size - 1.0);
  const glm::uvec2 corner = glm::min(glm::uvec2(position), tile.size - 2);
  const glm::dvec2 t = position - glm::dvec2(corner);
  const auto row = [&](uint32_t y) {
    return glm::mix(texel(environment.atlas, tile.x + corner.x, tile.y + y),
                    texel(environment.atlas, tile.x + corner.x + 1, tile.y + y), t.x);
  };
  return glm::mix(row(corner.y), row(corner.y + 1), t.y);
}

// Evenly spread over the sphere.
std::vector<glm::dvec3> directions(int count) {
  std::vector<glm::dvec3> result;
  for (int i = 0; i < count; ++i) {
    const double y = 1 - ((2 * i + 1.0) / count);
    const double angle = 2 * kPi * std::numbers::phi * i;
    result.emplace_back(std::sqrt(1 - (y * y)) * std::cos(angle), y, std::sqrt(1 - (y * y)) * std::sin(angle));
  }
  return result;
}

// Where a tile's texels lie. A look-up there shows the convolution alone, without the error of bilinear filtering.
std::vector<glm::dvec3> texel_directions(const AtlasTile& tile) {
  std::vector<glm::dvec3> result;
  for (uint32_t i = 0; i < tile.size * tile.size; i += 7) {
    const glm::dvec2 p = glm::dvec2(i % tile.size, i / tile.size) * (2 / (tile.size - 1.0)) - 1.0;
    const double y = 1 - std::abs(p.x) - std::abs(p.y);
    const glm::dvec2 level = y < 0 ? (1.0 - glm::abs(glm::dvec2(p.y, p.x))) * glm::sign(p) : p;
    result.push_back(glm::normalize(glm::dvec3(level.x, y, level.y)));
  }
  return result;
}

// D(h) N.L, for light at `cosine` to the normal and a view along it, scaled to sum to 1 over the sphere.
class Lobe {
 public:
  explicit Lobe(std::size_t tile) : alpha_squared_(std::pow(static_cast<double>(tile) / 8, 4)) {
    constexpr int kSteps = 100'000;
    for (int i = 0; i < kSteps; ++i) {
      const double cosine = (i + 0.5) / kSteps;
      total_ += shape(cosine) * 2 * kPi / kSteps;
      mean_cosine_ += cosine * shape(cosine) * 2 * kPi / kSteps;
    }
  }

  double operator()(double cosine) const { return shape(cosine) / total_; }
  double mean_cosine() const { return mean_cosine_ / total_; }

 private:
  double shape(double cosine) const {
    return std::max(cosine, 0.0) / std::pow(((1 + cosine) / 2 * (alpha_squared_ - 1)) + 1, 2);
  }

  double alpha_squared_;
  double total_ = 0;
  double mean_cosine_ = 0;
};

struct Source {
  scene::Environment environment;
  glm::dvec3 direction;
  double power;
};

// Two texels square, on an even sky.
Source source(float radiance, float sky) {
  scene::Panorama panorama{1024, 512, std::vector<float>(3 * 1024 * 512, sky)};
  for (const uint32_t y : {160, 161}) std::fill_n(&panorama.rgb[3 * ((y * 1024) + 700)], 6, sky + radiance);
  return {scene::prefilter(panorama), scene::direction_at({701.0F / 1024, 161.0F / 512}),
          2 * radiance * (scene::solid_angle(panorama, 160) + scene::solid_angle(panorama, 161))};
}

// It has less than a twentieth of the light, so it is no sun.
Source lamp() { return source(4000, 1); }

TEST(Environment, AUniformOneIsTheSameInEveryTileWhateverItsSize) {
  for (const glm::uvec2 size : {glm::uvec2(1, 1), glm::uvec2(1531, 99)}) {
    scene::Panorama panorama{size.x, size.y};
    for (uint32_t i = 0; i < size.x * size.y; ++i) panorama.rgb.insert(panorama.rgb.end(), {0.25F, 1, 3});
    const scene::Environment environment = scene::prefilter(panorama);
    for (const glm::dvec3& direction : directions(200)) {
      for (const AtlasTile& tile : kSpecularTiles) {
        ASSERT_TRUE(within(look_up(environment, tile, direction), {0.25, 1, 3}, 1e-9));
      }
      ASSERT_TRUE(within(look_up(environment, scene::kDiffuseTile, direction), {0.25, 1, 3}, 1e-9));
    }
  }
}

TEST(Environment, AGradientKeepsItsDirectionAndFlattensByTheLobesMeanCosine) {
  const scene::Environment environment =
      scene::prefilter(panorama_of(256, [](const glm::vec3& direction) { return direction + 1.0F; }));
  for (std::size_t i = 0; i < kSpecularTiles.size(); ++i) {
    const double contrast = i == 0 ? 1 : Lobe(i).mean_cosine();
    for (const glm::dvec3& direction : texel_directions(kSpecularTiles[i])) {
      ASSERT_TRUE(within(look_up(environment, kSpecularTiles[i], direction), direction * contrast + 1.0, 0.008)) << i;
    }
  }
  for (const glm::dvec3& direction : texel_directions(scene::kDiffuseTile)) {
    ASSERT_TRUE(within(look_up(environment, scene::kDiffuseTile, direction), direction * (2.0 / 3) + 1.0, 0.008));
  }
}

TEST(Environment, ASmallLampDrawsEachLobeWithNoNoise) {
  const Source light = lamp();
  ASSERT_TRUE(light.environment.suns.empty());
  for (std::size_t i = 1; i < kSpecularTiles.size(); ++i) {
    const Lobe lobe(i);
    for (const glm::dvec3& direction : texel_directions(kSpecularTiles[i])) {
      const double expected = light.power * lobe(glm::dot(direction, light.direction));
      ASSERT_NEAR(look_up(light.environment, kSpecularTiles[i], direction).g - 1, expected, (0.02 * expected) + 0.01)
          << i;
    }
  }
}

TEST(Environment, TheMirrorTileKeepsASmallLampsLight) {
  const Source light = lamp();
  const glm::dvec3 across = glm::normalize(glm::cross(light.direction, {0, 1, 0}));
  double power = 0;
  for (int x = -40; x <= 40; ++x) {
    for (int y = -40; y <= 40; ++y) {
      const glm::dvec3 offset = across * (x * 1e-3) + glm::cross(across, light.direction) * (y * 1e-3);
      power += (look_up(light.environment, kSpecularTiles[0], light.direction + offset).g - 1) * 1e-6;
    }
  }
  EXPECT_NEAR(power / light.power, 1, 0.03);
}

TEST(Suns, TakeTheirLightOutOfTheAtlasAndStayInTheSky) {
  for (const float radiance : {20'000.0F, 1e7F}) {
    const Source light = source(radiance, 1);
    ASSERT_EQ(light.environment.suns.size(), 1U);
    const scene::Sun& sun = light.environment.suns[0];
    EXPECT_TRUE(within(sun.direction, light.direction, 1e-4));
    EXPECT_NEAR(sun.illuminance.g / light.power, 1, 1e-3);
    EXPECT_NEAR(kPi * sun.radius * sun.radius * radiance / light.power, 1, 0.01);
    EXPECT_TRUE(within(look_up(light.environment, scene::kDiffuseTile, light.direction), glm::dvec3(1), 1e-3));
    EXPECT_NEAR(texel(light.environment.sky, 700, 160).r * light.environment.sky_scale / radiance, 1, 1e-3);
  }
  constexpr uint16_t kInfinity = 0x7C00;  // NaNs and negative numbers are above it.
  EXPECT_LT(std::ranges::max(source(3e38F, 1).environment.sky.rgba), kInfinity);
}

TEST(Suns, AWideSourceIsNone) {
  const auto window = [](const glm::vec3& direction) { return glm::vec3(direction.y > 0.95F ? 100 : 0); };
  EXPECT_TRUE(scene::prefilter(panorama_of(256, window)).suns.empty());
  EXPECT_TRUE(studio_environment()->suns.empty());
}

TEST(Environment, FoldsShowNoSeam) {
  for (const AtlasTile& tile : kSpecularTiles) {
    for (const double along : {-3.0, -0.7, 0.01, 0.4, 5.0}) {
      const auto at = [&](const glm::dvec3& direction) { return look_up(*studio_environment(), tile, direction); };
      EXPECT_TRUE(within(at({along, -1, 1e-12}), at({along, -1, -1e-12}), 1e-9));
      EXPECT_TRUE(within(at({1e-12, -1, along}), at({-1e-12, -1, along}), 1e-9));
    }
  }
}

TEST(Environment, AVeryWideSkyIsShrunk) {
  const scene::HalfImage sky = scene::prefilter({16384, 4, std::vector<float>(3 * 16384 * 4, 2)}).sky;
  EXPECT_EQ(std::pair(sky.width, sky.height), std::pair(8192U, 2U));
  EXPECT_EQ(texel(sky, 8191, 1).b, 2);
}

// Under radiance 1 + x, the directions weighted by light on a level floor have the mean (1/4, 2/3, 0).
TEST(Overhead, DirectionsFollowTheLightOnAFloor) {
  const scene::Environment environment =
      scene::prefilter(panorama_of(256, [](const glm::vec3& direction) { return glm::vec3(1 + direction.x); }));
  ASSERT_EQ(environment.overhead.size(), scene::kOverheadCount);
  glm::dvec3 sum(0);
  for (const glm::vec3& direction : environment.overhead) sum += direction;
  EXPECT_TRUE(within(sum / double{scene::kOverheadCount}, {0.25, 2.0 / 3, 0}, 0.01));
}

TEST(Overhead, DirectionsOfABlackEnvironmentAreFinite) {
  for (const glm::vec3& direction : scene::prefilter({2, 1, std::vector<float>(6)}).overhead) {
    ASSERT_NEAR(glm::length(direction), 1, 1e-5);
  }
}

TEST(SkyParts, ShareOutAllTheAreaAndLightAndCrowdAroundALamp) {
  const auto lamp = [](const glm::vec3& direction) { return glm::vec3(direction.y < -0.95F ? 400 : 1); };
  const scene::SkyParts parts = scene::divide_sky(panorama_of(256, lamp));
  glm::dvec3 sums(0);
  int at_lamp = 0;
  for (const scene::SkyPart& part : parts.all) {
    sums += glm::dvec3(1, part.luminance * parts.mean_luminance) * double{part.area};
    at_lamp += part.direction.y > 0.94 ? 1 : 0;
  }
  EXPECT_TRUE(within(sums / (2 * kPi), {1, 1, 0.95 + 0.05 * 400}, 0.6));
  EXPECT_NEAR(sums.x, 2 * kPi, 1e-3);
  EXPECT_NEAR(at_lamp, 22, 3);
}

TEST(EnvironmentCache, GivesBackWhatWasKeptAndPrefilteringRepeats) {
  const std::string bytes = scene::serialize(*studio_environment());
  const std::optional<scene::Environment> loaded = scene::deserialize_environment(bytes);
  ASSERT_TRUE(loaded);
  EXPECT_TRUE(loaded->atlas.rgba == studio_environment()->atlas.rgba);
  EXPECT_TRUE(scene::serialize(*loaded) == bytes);
  EXPECT_TRUE(scene::serialize(scene::prefilter(scene::studio(1))) == bytes);
}

TEST(EnvironmentCache, RefusesWhatIsCutOrChanged) {
  const std::string bytes = scene::serialize(*white_environment());
  EXPECT_FALSE(scene::deserialize_environment(bytes + '\0'));
  for (const std::size_t at : {std::size_t{0}, std::size_t{8}, std::size_t{15}, bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_FALSE(scene::deserialize_environment(bytes.substr(0, at))) << at;
    std::string changed = bytes;
    changed[at] ^= 0x40;
    EXPECT_FALSE(scene::deserialize_environment(changed)) << at;
  }
}

TEST(Studio, IsGreyShowsBaseColoursToTheDefaultCameraAndLeavesNoSideDark) {
  const auto diffuse = [](const glm::dvec3& normal) {
    return look_up(*studio_environment(), scene::kDiffuseTile, normal);
  };
  EXPECT_TRUE(within(diffuse({0.47, 0.342, 0.814}), glm::dvec3(1), 0.05));
  for (const glm::dvec3& normal : directions(100)) {
    EXPECT_EQ(diffuse(normal).r, diffuse(normal).b);
    EXPECT_GT(diffuse(normal).g, normal.y > 0 ? 0.5 : 0.35);
    EXPECT_LT(diffuse(normal).g, 1.25);
  }
  EXPECT_TRUE(fails([] { scene::studio(2); }, Reason::kInvalidJob, "version is 2"));
}

}  // namespace
}  // namespace offstage::test
