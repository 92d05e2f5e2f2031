#include "renderer/paths/sky_table.h"

#include <algorithm>
#include <cstring>
#include <glm/packing.hpp>
#include <numbers>
#include <numeric>

#include "common/thread_pool.h"
#include "renderer/gpu/device/buffer_view.h"
#include "renderer/scene/panorama.h"

namespace offstage::paths {
namespace {

constexpr uint32_t kLevels = 10;  // As in aim.hlsli.
constexpr uint32_t kSide = 1 << kLevels;

float luminance_at(const scene::HalfImage& sky, int64_t x, int64_t y) {
  const std::size_t texel = (std::clamp<int64_t>(y, 0, sky.height - 1) * sky.width) + ((x + sky.width) % sky.width);
  std::array<uint32_t, 2> halves{};
  std::memcpy(halves.data(), &sky.rgba[4 * texel], sizeof halves);
  return scene::luminance({glm::unpackHalf2x16(halves[0]), glm::unpackHalf2x16(halves[1]).x});
}

// The mean of the filtered sky, at places no more than half a texel apart. A sun's edge then lies in no dim cell.
float cell_luminance(const scene::HalfImage& sky, uint32_t x, uint32_t y) {
  const glm::dvec2 texels = glm::dvec2(sky.width, sky.height) / double{kSide};
  const glm::uvec2 places = glm::ceil(2.0 * texels);
  float sum = 0;
  for (uint32_t i = 0; i < places.x * places.y; ++i) {
    const glm::dvec2 at =
        (glm::dvec2(x, y) + (glm::dvec2(i % places.x, i / places.x) + 0.5) / glm::dvec2(places)) * texels - 0.5;
    const glm::i64vec2 corner = glm::floor(at);
    const glm::vec2 share = at - glm::dvec2(corner);
    const auto row = [&](int64_t down) {
      return glm::mix(luminance_at(sky, corner.x, down), luminance_at(sky, corner.x + 1, down), share.x);
    };
    sum += glm::mix(row(corner.y), row(corner.y + 1), share.y);
  }
  return sum / static_cast<float>(places.x * places.y);
}

// A surface's own lobes find an even glow best, so most of that is left to them (Karlik et al. 2019).
std::vector<double> cell_chances(const scene::HalfImage& sky) {
  std::vector<double> cells(std::size_t{kSide} * kSide);
  parallel_for(kSide, [&](std::size_t y) {
    for (uint32_t x = 0; x < kSide; ++x) cells[(y * kSide) + x] = cell_luminance(sky, x, static_cast<uint32_t>(y));
  });
  std::array<double, kSide> areas{};
  for (uint32_t y = 0; y < kSide; ++y)
    areas[y] = std::sin(std::numbers::pi * (y + 0.5) / kSide) * std::numbers::pi / 2 / kSide / kSide;
  double mean = 1e-30;
  for (std::size_t i = 0; i < cells.size(); ++i) mean += cells[i] * areas[i / kSide];
  for (std::size_t i = 0; i < cells.size(); ++i)
    cells[i] = std::max(cells[i] - (0.5 * mean), std::min(cells[i], 0.1 * mean) + (1e-3 * mean)) * areas[i / kSide];
  const double sum = std::accumulate(cells.begin(), cells.end(), 0.0);
  for (double& cell : cells) cell /= sum;
  return cells;
}

// Level after level, from the whole: each square's four quarters, row by row.
std::vector<glm::vec4> quadtree_of(std::vector<double> cells) {
  std::vector<glm::vec4> rows((cells.size() - 1) / 3);
  for (std::size_t side = kSide / 2; side > 0; side /= 2) {
    std::vector<double> sums(side * side);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const std::size_t first = (4 * side * (i / side)) + (2 * (i % side));
      const glm::dvec4 quarters(cells[first], cells[first + 1], cells[first + (2 * side)],
                                cells[first + (2 * side) + 1]);
      rows[((sums.size() - 1) / 3) + i] = quarters;
      sums[i] = quarters.x + quarters.y + quarters.z + quarters.w;
    }
    cells = std::move(sums);
  }
  return rows;
}

}  // namespace

std::shared_ptr<const SkyTable> acquire_sky_table(gpu::Device& device, residency::Cache& cache,
                                                  const residency::User& user,
                                                  const std::shared_ptr<const scene::Environment>& environment) {
  return cache.derive<SkyTable>({.text = "sky table", .sources = {environment}}, user, [&] {
    const std::vector<glm::vec4> rows = quadtree_of(cell_chances(environment->sky));
    SkyTable table{residency::upload_buffer(device, "sky table", std::array{std::as_bytes(std::span(rows))})};
    table.view = gpu::float4_view(device, {table.buffer.get(), 0, table.buffer->size()});
    return table;
  });
}

}  // namespace offstage::paths
