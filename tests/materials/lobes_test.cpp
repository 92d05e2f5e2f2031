// Each lobe's evaluate, sample and pdf agree, and make no light. They run as the shaders that frames use.
#include <fmt/format.h>

#include <glm/gtc/packing.hpp>
#include <numbers>

#include "renderer/materials/brdf_table.h"
#include "tests/gpu/fixture.h"
#include "tests/materials/lobes.hlsl.h"

namespace offstage::test {
namespace {

constexpr uint32_t kSide = 384;
constexpr double kCount = kSide * kSide;
constexpr double kCellSteradians = 4 * std::numbers::pi / kCount;

struct Lobe {
  const char* name;
  const char* arguments;
};

constexpr Lobe kDiffuse{"diffuse", "normal"};
constexpr Lobe kGgx{"ggx", "normal, alpha"};
constexpr Lobe kStretchedGgx{"stretched_ggx", "normal, grain, float2(0.9, alpha)"};
constexpr Lobe kSheen{"sheen", "normal, alpha"};
constexpr Lobe kThinGlass{"thin_glass", "normal, alpha, 1.5"};

// A texel of the BRDF table, whose integrals are worked out on the CPU by other code.
struct Case {
  uint32_t column;
  uint32_t row;

  float cosine() const { return std::pow(static_cast<float>(column) / 31, 2.0F); }
  float alpha() const { return std::pow(static_cast<float>(row) / 31, 2.0F); }
};

constexpr std::array<Case, 4> kCases{{{29, 17}, {22, 22}, {15, 19}, {26, 31}}};

struct Direction {
  float turn;    // About the normal, and
  float height;  // along it. Both are from 0 to 1, so equal squares are equal solid angles.
  float density;
  float value;  // Times the cosine.
};

using Directions = std::vector<Direction>;

// In standard deviations above what chance gives. Samples that are lost have a bin too, as have all rare bins together.
double chi_square_excess(const Directions& samples, const Directions& grid) {
  constexpr std::size_t kBins = 16;
  const auto bin_of = [](const Direction& direction) {
    const auto index = [](float x) { return std::min(static_cast<std::size_t>(x * kBins), kBins - 1); };
    return direction.density > 0 ? (index(direction.height) * kBins) + index(direction.turn) : kBins * kBins;
  };
  std::vector<double> observed((kBins * kBins) + 1);
  std::vector<double> expected(observed.size());
  expected.back() = kCount;
  for (const Direction& sample : samples) ++observed[bin_of(sample)];
  for (const Direction& cell : grid) {
    expected[bin_of(cell)] += cell.density * kCellSteradians * kCount;
    expected.back() -= cell.density * kCellSteradians * kCount;
  }

  double statistic = 0;
  double freedom = 0;
  double rare_observed = 0;
  double rare_expected = 0;
  for (std::size_t i = 0; i < observed.size(); ++i) {
    if (expected[i] < 10) {
      rare_observed += observed[i];
      rare_expected += expected[i];
    } else {
      statistic += std::pow(observed[i] - expected[i], 2) / expected[i];
      ++freedom;
    }
  }
  statistic += std::pow(rare_observed - rare_expected, 2) / std::max(rare_expected, 10.0);
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

double sampled_albedo(const Directions& samples) {
  double sum = 0;
  for (const Direction& sample : samples) sum += sample.density > 0 ? sample.value / sample.density : 0;
  return sum / kCount;
}

double integrated_albedo(const Directions& grid) {
  double sum = 0;
  for (const Direction& cell : grid) sum += cell.value * kCellSteradians;
  return sum;
}

class Lobes : public GpuTest {
 protected:
  Directions samples(const Lobe& lobe, const Case& at) { return directions(lobe, at, 1); }
  Directions grid(const Lobe& lobe, const Case& at) { return directions(lobe, at, 0); }

 private:
  Directions directions(const Lobe& lobe, const Case& at, float sampling) {
    const std::string defines =
        fmt::format("#define LOBE(name) {0}_##name\n#define MAKE {0}_lobe({1})\n", lobe.name, lobe.arguments);
    run([&] {
      list.dispatch({shaders::kLobes, defines},
                    {.constants = {list.constants(glm::vec4(at.cosine(), at.alpha(), kSide, sampling))},
                     .storage = {result_.target()}},
                    kSide, kSide);
    });
    const std::vector<float> values = read<float>(result_, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    Directions all(values.size() / 4);
    std::memcpy(all.data(), values.data(), values.size() * sizeof(float));
    return all;
  }

  gpu::Texture result_{
      device,
      "directions",
      {.width = kSide, .height = kSide, .format = DXGI_FORMAT_R32G32B32A32_FLOAT, .usage = gpu::Usage::kStorage},
      D3D12_RESOURCE_STATE_UNORDERED_ACCESS};
};

TEST_F(Lobes, SamplesFollowTheirDensityAndAWhiteFurnaceGetsNoBrighter) {
  for (const Lobe& lobe : {kDiffuse, kGgx, kStretchedGgx, kSheen, kThinGlass}) {
    for (const Case& at : kCases) {
      SCOPED_TRACE(fmt::format("{}, cosine {}, alpha {}", lobe.name, at.cosine(), at.alpha()));
      const Directions drawn = samples(lobe, at);
      const Directions cells = grid(lobe, at);
      EXPECT_LT(chi_square_excess(drawn, cells), 4.5);
      EXPECT_NEAR(sampled_albedo(drawn), integrated_albedo(cells), 0.005);
      EXPECT_LE(integrated_albedo(cells), 1.001);
    }
  }
}

TEST_F(Lobes, TheChiSquareTestTellsOneRoughnessFromTheNext) {
  EXPECT_GT(chi_square_excess(samples(kGgx, {22, 22}), grid(kGgx, {22, 23})), 10);
}

TEST_F(Lobes, AWhiteFurnaceGivesTheAlbedoThatEnvironmentLightUses) {
  const scene::HalfImage table = materials::make_brdf_table();
  for (const Case& at : kCases) {
    const auto texel = [&](std::size_t square, std::size_t channel) {
      return glm::unpackHalf1x16(table.rgba.at((4 * ((32 * ((32 * square) + at.row)) + at.column)) + channel));
    };
    EXPECT_NEAR(sampled_albedo(samples(kDiffuse, at)), 1, 1e-4);
    EXPECT_NEAR(sampled_albedo(samples(kGgx, at)), texel(0, 0) + texel(0, 1), 0.01);
    EXPECT_NEAR(sampled_albedo(samples(kThinGlass, at)), texel(0, 0) + texel(0, 1), 0.01);
    EXPECT_NEAR(sampled_albedo(samples(kSheen, at)), texel(1, 0), 0.01);
  }
}

}  // namespace
}  // namespace offstage::test
