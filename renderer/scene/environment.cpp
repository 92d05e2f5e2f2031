#include "renderer/scene/environment.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <glm/packing.hpp>
#include <span>
#include <utility>

#include "common/thread_pool.h"
#include "renderer/scene/light_tree.h"
#include "renderer/scene/panorama.h"

namespace offstage::scene {
namespace {

constexpr uint32_t kMaxSkySide = 8192;
constexpr float kMaxHalf = 65504;

HalfImage blank(uint32_t width, uint32_t height) {
  return {width, height, std::vector<uint16_t>(std::size_t{4} * width * height)};
}

std::span<uint16_t, 4> texel_of(HalfImage& image, uint32_t x, uint32_t y) {
  return std::span(image.rgba).subspan(4 * ((std::size_t{y} * image.width) + x)).first<4>();
}

void store(std::span<uint16_t, 4> out, const glm::vec3& radiance) {
  const glm::vec3 color = glm::min(radiance, kMaxHalf);
  const std::array<uint32_t, 2> halves{glm::packHalf2x16({color.r, color.g}), glm::packHalf2x16({color.b, 1})};
  std::memcpy(out.data(), halves.data(), sizeof(halves));
}

// `position` is in texels. Beyond the tile's edge it carries on across the fold.
glm::vec3 tile_direction(const AtlasTile& tile, const glm::vec2& position) {
  const glm::vec2 p = 2.0F * position / static_cast<float>(tile.size - 1) - 1.0F;
  const float y = 1 - std::abs(p.x) - std::abs(p.y);
  if (y >= 0) return glm::normalize(glm::vec3(p.x, y, p.y));
  return glm::normalize(
      glm::vec3((1 - std::abs(p.y)) * std::copysign(1.0F, p.x), y, (1 - std::abs(p.x)) * std::copysign(1.0F, p.y)));
}

// Each edge of a tile folds onto itself, so its two halves show the same directions and must agree to the last bit.
void close_folds(HalfImage& atlas, const AtlasTile& tile) {
  const uint32_t last = tile.size - 1;
  const auto copy = [&](glm::uvec2 from, glm::uvec2 to) {
    std::ranges::copy(texel_of(atlas, tile.x + from.x, tile.y + from.y),
                      texel_of(atlas, tile.x + to.x, tile.y + to.y).begin());
  };
  for (const uint32_t edge : {0U, last}) {
    for (uint32_t i = 0; i < tile.size / 2; ++i) {
      copy({edge, i}, {edge, last - i});
      copy({i, edge}, {last - i, edge});
    }
  }
}

// Four samples a texel, from a panorama no finer than the tile, miss none of it.
void fill_mirror(HalfImage& atlas, const AtlasTile& tile, const Panorama& panorama) {
  parallel_for(tile.size, [&](std::size_t row) {
    const auto y = static_cast<uint32_t>(row);
    for (uint32_t x = 0; x < tile.size; ++x) {
      glm::vec3 sum(0);
      for (const float dy : {-0.25F, 0.25F}) {
        for (const float dx : {-0.25F, 0.25F}) {
          sum += bilinear(panorama, uv_of(tile_direction(tile, glm::vec2(x, y) + glm::vec2(dx, dy))));
        }
      }
      store(texel_of(atlas, tile.x + x, tile.y + y), sum / 4.0F);
    }
  });
  close_folds(atlas, tile);
}

void fill_lobe(HalfImage& atlas, const AtlasTile& tile, const LightTree& tree, float roughness) {
  constexpr uint32_t kSide = 4;
  static_assert(std::size_t{kSide} * kSide == LightTree::kBatch);
  const uint32_t across = tile.size / kSide;
  parallel_for(std::size_t{across} * across, [&](std::size_t block) {
    const glm::uvec2 corner = glm::uvec2(block % across, block / across) * kSide;
    const auto position = [&](uint32_t i) { return corner + glm::uvec2(i % kSide, i / kSide); };
    LightTree::Batch directions{};
    for (uint32_t i = 0; i < directions.size(); ++i) directions[i] = tile_direction(tile, position(i));
    const LightTree::Batch means = tree.convolve(directions, roughness * roughness);
    for (uint32_t i = 0; i < means.size(); ++i) {
      store(texel_of(atlas, tile.x + position(i).x, tile.y + position(i).y), means[i]);
    }
  });
  close_folds(atlas, tile);
}

HalfImage to_half(const Panorama& panorama, float scale) {
  HalfImage image = blank(panorama.width, panorama.height);
  parallel_for(image.height, [&](std::size_t row) {
    const auto y = static_cast<uint32_t>(row);
    for (uint32_t x = 0; x < image.width; ++x) store(texel_of(image, x, y), texel(panorama, x, y) / scale);
  });
  return image;
}

// Beyond the largest, the rest of a sky would lose its precision.
float sky_scale_of(const Panorama& panorama) {
  constexpr float kLargest = 256;
  const float brightest = std::ranges::max(panorama.rgb);
  float scale = 1;
  while (scale < kLargest && brightest > scale * kMaxHalf) scale *= 2;
  return scale;
}

HalfImage sky_of(const Panorama& panorama, float scale) {
  const uint32_t shrink = (std::max(panorama.width, panorama.height) + kMaxSkySide - 1) / kMaxSkySide;
  if (shrink == 1) return to_half(panorama, scale);
  return to_half(resample(panorama, std::max(panorama.width / shrink, 1U), std::max(panorama.height / shrink, 1U)),
                 scale);
}

// Sobol's first two dimensions, in which every aligned run of 2^k points has one in each of 2^k equal strata.
glm::dvec2 sobol(uint32_t index) {
  glm::uvec2 bits(0x5bd1e995U, 0x9e3779b9U);  // Any fixed shift: it moves the first point off the corner.
  for (glm::uvec2 step(1U << 31U); index != 0; index >>= 1U, step = {step.x >> 1U, step.y ^ (step.y >> 1U)}) {
    if ((index & 1U) != 0) bits ^= step;
  }
  return glm::dvec2(bits) / 4294967296.0;
}

std::vector<glm::vec3> overhead_directions(const Panorama& panorama) {
  constexpr double kLeast = 1e-30;  // So that a black sky has them too.
  const uint32_t width = panorama.width;
  std::vector<std::vector<double>> columns(panorama.height / 2);  // Running sums, from 0.
  std::vector<double> rows{0};
  for (uint32_t y = 0; y < columns.size(); ++y) {
    columns[y].push_back(0);
    for (uint32_t x = 0; x < width; ++x) {
      columns[y].push_back(columns[y].back() + luminance(texel(panorama, x, y)) + kLeast);
    }
    const double cosine = direction_at({0, (y + 0.5) / panorama.height}).y;
    rows.push_back(rows.back() + (columns[y].back() * solid_angle(panorama, y) * cosine));
  }
  // Gives a texel and the place within it.
  const auto invert = [](const std::vector<double>& sums, double share) {
    const double wanted = share * sums.back();
    const auto index = static_cast<uint32_t>(std::ranges::upper_bound(sums, wanted) - sums.begin() - 1);
    return std::pair(index, (wanted - sums[index]) / (sums[index + 1] - sums[index]));
  };

  std::vector<glm::vec3> directions;
  for (uint32_t i = 0; i < kOverheadCount; ++i) {
    const glm::dvec2 point = sobol(i);
    const auto [y, down] = invert(rows, point.y);
    const auto [x, across] = invert(columns[y], point.x);
    directions.push_back(direction_at({(x + across) / width, (y + down) / panorama.height}));
  }
  return directions;
}

}  // namespace

Environment prefilter(const Panorama& panorama) {
  const uint32_t mirror_size = kSpecularTiles[0].size;
  Panorama sharp =
      resample(panorama, std::min(panorama.width, 2 * mirror_size), std::min(panorama.height, mirror_size));
  const std::vector<Sun> suns = take_suns(sharp);
  const Panorama leaves = resample(sharp, LightTree::kWidth, LightTree::kHeight);
  const LightTree tree(leaves);

  const float sky_scale = sky_scale_of(panorama);
  Environment environment{.atlas = blank(kAtlasWidth, kAtlasHeight),
                          .sky = sky_of(panorama, sky_scale),
                          .sky_scale = sky_scale,
                          .suns = suns,
                          .overhead = overhead_directions(leaves),
                          .parts = divide_sky(leaves)};
  fill_mirror(environment.atlas, kSpecularTiles[0], sharp);
  for (std::size_t i = 1; i < kSpecularTiles.size(); ++i) {
    fill_lobe(environment.atlas, kSpecularTiles[i], tree, static_cast<float>(i) / (kSpecularTiles.size() - 1));
  }
  // At roughness 1 the distribution is constant, which leaves the cosine.
  fill_lobe(environment.atlas, kDiffuseTile, tree, 1);
  return environment;
}

}  // namespace offstage::scene
