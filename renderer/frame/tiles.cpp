#include "renderer/frame/tiles.h"

#include <algorithm>

namespace offstage::frame {
namespace {

using passes::PassContext;

PassContext cropped(PassContext context, const passes::Crop& crop) {
  context.view = passes::make_view(context.camera, context.lighting, context.look, crop);
  return context;
}

// The overview is this many tiles across. A picture that needs one and is no larger is better off whole.
constexpr uint32_t kOverviewTiles = 2;

// Tiles are alike, so that they can use each other's textures, and start on whole groups of threads.
uint32_t even_side(uint32_t length, uint32_t most) {
  const uint32_t count = (length + most - 1) / most;
  return (((length + count - 1) / count) + 7) / 8 * 8;
}

}  // namespace

Tiles::Tiles(const PassContext& whole, bool split)
    : whole_(whole),
      overview_(cropped(whole, {.step = passes::step_to_fit(whole.camera, kOverviewTiles * whole.pace.tile_side)})) {
  const uint32_t most = whole.pace.tile_side;
  if (!split || passes::step_to_fit(whole.camera, whole.look.bloom > 0 ? kOverviewTiles * most : most) == 1) return;

  const glm::uvec2 size = whole.view.size();
  const glm::uvec2 side(even_side(size.x, most), even_side(size.y, most));
  const glm::uvec2 shown_from(whole.view.constants.area_start);
  const glm::uvec2 shown_to(whole.view.constants.area_end);
  for (uint32_t y = shown_from.y / side.y * side.y; y < shown_to.y; y += side.y) {
    for (uint32_t x = shown_from.x / side.x * side.x; x < shown_to.x; x += side.x) {
      const glm::uvec2 corner(x, y);
      const glm::uvec2 extent = glm::min(side, size - corner);
      const glm::uvec2 from = glm::max(shown_from, corner) - corner;
      const glm::uvec2 to = glm::min(shown_to - corner, extent);
      tiles_.push_back(cropped(whole, {.tile = gpu::Rect{x, y, extent.x, extent.y}}));
      tiles_.back().view.confine({from.x, from.y, to.x - from.x, to.y - from.y});
    }
  }
}

std::vector<const PassContext*> Tiles::all() const {
  if (!split()) return {&whole_};
  std::vector<const PassContext*> all(tiles_.size());
  std::ranges::transform(tiles_, all.begin(), [](const PassContext& tile) { return &tile; });
  return all;
}

}  // namespace offstage::frame
