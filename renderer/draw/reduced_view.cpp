#include "renderer/draw/reduced_view.h"

#include <cmath>

namespace offstage::passes {

uint32_t step_for(const scene::Camera& camera, uint32_t side) {
  return static_cast<uint32_t>(std::ceil(std::sqrt(static_cast<double>(camera.width) * camera.height) / side));
}

View reduced_view(const PassContext& whole, uint32_t step) {
  if (step == 1) return whole.view;
  constexpr uint32_t kMargin = 2;
  View view = make_view(whole.camera, whole.lighting, whole.look, {.step = step});
  const glm::uvec2 from = glm::max(glm::uvec2(whole.view.constants.area_start) / step, kMargin) - kMargin;
  const glm::uvec2 to = glm::min((glm::uvec2(whole.view.constants.area_end) + step - 1U) / step + kMargin, view.size());
  view.confine({from.x, from.y, to.x - from.x, to.y - from.y});
  return view;
}

gpu::TextureId create_storage(const PassContext& context, const View& view, const std::string& name,
                              DXGI_FORMAT format) {
  return context.graph.create(
      name, {.width = view.size().x, .height = view.size().y, .format = format, .usage = gpu::Usage::kStorage},
      view.area());
}

}  // namespace offstage::passes
