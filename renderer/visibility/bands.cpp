#include "renderer/visibility/bands.h"

#include <algorithm>
#include <bit>

#include "renderer/draw/split_pass.h"

namespace offstage::visibility {
namespace {

using passes::kBandRows;

constexpr uint32_t kBlock = 4;
constexpr uint64_t kMostCellsInABlock = 128;  // On average.
constexpr uint64_t kMostCells = 1 << 26;

uint32_t blocks_in(uint32_t pixels) { return (pixels + kBlock - 1) / kBlock; }

std::vector<passes::Outline> outlines_of_bins(const passes::DrawList& draws) {
  std::vector<passes::Outline> outlines(draws.bins().size());
  for (const passes::Batch& batch : draws.opaque()) {
    if (!batch.binned()) continue;
    for (const passes::Instance& instance : draws.instances().subspan(batch.first_instance, batch.instances)) {
      if (const auto& own = draws.outlines()[instance.index]) outlines[instance.bin].add(*own);
    }
  }
  return outlines;
}

BinCells cells_within(const gpu::Rect& pixels, const gpu::Rect& band) {
  const glm::uvec2 from(pixels.x - band.x, pixels.y - band.y);
  const glm::uvec2 first = from / kBlock;
  return {.corner = first.x | (first.y << 16),
          .across = blocks_in(from.x + pixels.width) - first.x,
          .down = blocks_in(from.y + pixels.height) - first.y};
}

}  // namespace

BandConstants Band::constants(uint32_t bin) const {
  const uint32_t cells = bins.back().first;
  // Chunks are about as many as they are long, and each is whole rows of four.
  const uint32_t shift = std::max(static_cast<uint32_t>(std::bit_width(cells)) / 2, 2U);
  return {.area = {area.x, area.y, area.width, area.height},
          .chunk_shift = shift,
          .chunks = (cells >> shift) + 1,
          .bins = static_cast<uint32_t>(bins.size() - 1),
          .bin = bin};
}

uint32_t Band::blocks() const { return blocks_in(area.width) * blocks_in(area.height); }

uint64_t Band::cell_bytes() const {
  const BandConstants sizes = constants();
  return sizeof(uint32_t) * ((uint64_t{sizes.chunks} << sizes.chunk_shift) + sizes.chunks);
}

uint32_t most_rows(const passes::PassContext& context) {
  const uint32_t rows = context.pace.band_samples / context.look.samples / context.view.size().x;
  return std::min(std::max(rows / kBandRows, 1U) * kBandRows, context.view.size().y);
}

std::optional<std::vector<Band>> cut_into_bands(const passes::PassContext& context, double work) {
  const gpu::Rect area = context.view.area();
  const double seconds = seconds_for(context, area, work);
  const double count =
      std::max(seconds / context.pace.part_seconds, static_cast<double>(area.height) / most_rows(context));
  const std::vector<passes::Outline> outlines = outlines_of_bins(context.draws);
  const uint64_t most_cells = std::min(kMostCellsInABlock * blocks_in(area.width) * blocks_in(area.height), kMostCells);

  std::vector<Band> bands;
  uint64_t all_cells = 0;
  for (const gpu::Rect& rows : passes::bands_of(area, count)) {
    Band& band = bands.emplace_back(Band{.area = rows});
    uint32_t cells = 0;
    for (const passes::Outline& outline : outlines) {
      const std::optional<gpu::Rect> pixels = passes::pixels_reached(outline, context.view, rows);
      BinCells& bin = band.bins.emplace_back(pixels ? cells_within(*pixels, rows) : BinCells());
      bin.first = cells;
      cells += bin.across * bin.down;
      if (all_cells + cells > most_cells) return std::nullopt;
    }
    band.bins.push_back({.first = cells});
    all_cells += cells;
  }
  return bands;
}

}  // namespace offstage::visibility
