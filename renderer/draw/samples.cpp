#include "renderer/draw/samples.h"

#include <fmt/format.h>

#include <array>

namespace offstage::passes {
namespace {

// Direct3D's standard patterns. That of n samples starts at n - 1.
constexpr std::array<std::array<int, 2>, 31> kSamplePlaces{
    {{0, 0},  {4, 4},   {-4, -4}, {-2, -6}, {6, -2}, {-6, 2},  {2, 6},  {1, -3}, {-1, 3},  {5, 1}, {-3, -5},
     {-5, 5}, {-7, -1}, {3, 7},   {7, -7},  {1, 1},  {-1, -3}, {-3, 2}, {4, -1}, {-5, -2}, {2, 5}, {5, 3},
     {3, -5}, {-2, 6},  {0, -7},  {-4, -6}, {-6, 4}, {-8, 0},  {7, -4}, {6, 7},  {-7, -8}}};

}  // namespace

gpu::Variant sampled_variant(const gpu::Shader& shader, uint32_t samples) {
  gpu::Variant variant{shader, gpu::define("SAMPLES", static_cast<int>(samples)) + "#define EACH_SAMPLE(DO)"};
  for (uint32_t i = 0; i < samples; ++i) {
    const auto [x, y] = kSamplePlaces.at(samples - 1 + i);
    variant.defines += fmt::format(" DO({}, {}, {})", i, x, y);
  }
  variant.defines += '\n';
  return variant;
}

}  // namespace offstage::passes
