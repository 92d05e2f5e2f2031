#include "renderer/frame/covered_area.h"

#include <algorithm>

#include "renderer/passes/ground.h"

namespace offstage::passes {
namespace {

// Room for jitter, points and lines, and for the lookups in ambient occlusion at half size. The area is also whole
// groups of threads.
constexpr double kMargin = 8;

// The box around the projections of boxes, in pixels.
class Outline {
 public:
  Outline(const View& view, const glm::dvec3& eye)
      : clip_from_world_(view.constants.clip_from_world), eye_(eye), size_(view.constants.size) {}

  void add(const scene::Bounds& bounds) {
    if (bounds.empty()) return;
    for (int corner = 0; corner < 8; ++corner) {
      const glm::dvec4 clip = clip_from_world_ * glm::dvec4(bounds.corner(corner) - eye_, 1);
      if (clip.w > 0) {
        include((glm::dvec2(clip.x, -clip.y) / clip.w + 1.0) * size_ / 2.0);
      } else {  // What passes beside the eye can show anywhere.
        include(glm::dvec2(0));
        include(size_);
      }
    }
  }

  gpu::Rect rect() const {
    const glm::dvec2 last = kMargin * (glm::ceil(size_ / kMargin) - 1.0);
    const glm::dvec2 start = glm::clamp(kMargin * (glm::floor(low_ / kMargin) - 1.0), glm::dvec2(0), last);
    const glm::dvec2 end = glm::min(glm::max(kMargin * (glm::ceil(high_ / kMargin) + 1.0), start + kMargin), size_);
    const glm::uvec2 corner(start);
    const glm::uvec2 size(end - start);
    return {corner.x, corner.y, size.x, size.y};
  }

 private:
  void include(const glm::dvec2& pixel) {
    low_ = glm::min(low_, pixel);
    high_ = glm::max(high_, pixel);
  }

  glm::dmat4 clip_from_world_;
  glm::dvec3 eye_;
  glm::dvec2 size_;
  glm::dvec2 low_ = size_;
  glm::dvec2 high_{0};
};

}  // namespace

gpu::Rect covered_area(const scene::PosedScene& scene, const scene::Camera& camera, const scene::Lighting& lighting,
                       const scene::Look& look, const View& view, const DrawList& draws) {
  // Bloom spreads over the whole picture, and glass looks at any part of it.
  const bool glass = std::ranges::any_of(draws.translucent(), &Batch::shows_glass);
  if (lighting.skybox || look.bloom > 0 || glass) return view.area();

  Outline outline(view, eye_of(camera));
  outline.add(draws.bounds_in_view());
  outline.add(ground_bounds(scene, lighting));
  return outline.rect();
}

}  // namespace offstage::passes
