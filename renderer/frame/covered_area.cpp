#include "renderer/frame/covered_area.h"

#include <algorithm>

#include "renderer/passes/ground.h"

namespace offstage::passes {
namespace {

// Room for jitter, points and lines, and for the lookups in ambient occlusion at half size. The area is also whole
// groups of threads.
constexpr double kMargin = 8;

gpu::Rect rect_around(const glm::dvec2& low, const glm::dvec2& high, const glm::dvec2& size) {
  const glm::dvec2 last = kMargin * (glm::ceil(size / kMargin) - 1.0);
  const glm::dvec2 start = glm::clamp(kMargin * (glm::floor(low / kMargin) - 1.0), glm::dvec2(0), last);
  const glm::dvec2 end = glm::min(glm::max(kMargin * (glm::ceil(high / kMargin) + 1.0), start + kMargin), size);
  const glm::uvec2 corner(start);
  const glm::uvec2 extent(end - start);
  return {corner.x, corner.y, extent.x, extent.y};
}

}  // namespace

gpu::Rect covered_area(const scene::PosedScene& scene, const scene::Camera& camera, const scene::Lighting& lighting,
                       const scene::Look& look, const View& view, const DrawList& draws) {
  // Bloom spreads over the whole picture, and glass looks at any part of it.
  const bool glass = std::ranges::any_of(draws.translucent(), &Batch::shows_glass);
  if (lighting.skybox || look.bloom > 0 || glass) return view.area();

  Outline outline = outline_of(ground_bounds(scene, lighting), view, eye_of(camera));
  outline.add(draws.outline());
  return rect_around(outline.low, outline.high, view.size());
}

}  // namespace offstage::passes
