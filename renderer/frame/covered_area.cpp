#include "renderer/frame/covered_area.h"

#include <algorithm>

#include "renderer/passes/ground.h"

namespace offstage::passes {
namespace {

// Room for points and lines. The area is also whole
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
  // Bloom and a lens's blur spread over the whole picture, and a light's shadow may fall anywhere on the ground.
  const bool blurs = look.quality == scene::Quality::kHigh && camera.lens_radius > 0;
  const bool lit_ground = lighting.ground_shadow > 0 && !(scene.lights.empty() && suns(lighting).empty());
  if (lighting.skybox || look.background_image || look.bloom > 0 || blurs || lit_ground) return view.area();

  Outline outline = outline_of(ground_bounds(scene, lighting), view, eye_of(camera));
  outline.add(draws.outline());
  return rect_around(outline.low, outline.high, view.size());
}

}  // namespace offstage::passes
