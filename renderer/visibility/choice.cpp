#include "renderer/visibility/choice.h"

#include <algorithm>

#include "renderer/draw/split_pass.h"

namespace offstage::visibility {
namespace {

// A CPU shades whole blocks of pixels for each triangle that touches them. That wastes little on large, plain
// triangles, and then beats the sort. The two are level at about this many pixels for each weighted triangle.
constexpr double kMostPixelsToGather = 30;
constexpr double kMostPixelsToSpread = 10;

// A GPU sorts in no time, but is slow to spread.
constexpr double kLeastWorkToSpread = 2;

// Each texture adds half.
double weighted_triangles(const passes::DrawList& draws) {
  double sum = 0;
  for (const passes::Batch& batch : draws.opaque()) {
    if (!batch.binned()) continue;
    const auto textures = std::ranges::count_if(batch.material().textures, &scene::TextureRef::present);
    sum += static_cast<double>(batch.primitive->indices.size()) / 3 * batch.in_view *
           (1 + (0.5 * static_cast<double>(textures)));
  }
  return sum;
}

}  // namespace

bool is_chosen(const passes::PassContext& whole, double work, bool gathered) {
  const gpu::DeviceInfo& device = whole.device;
  if (device.shading == gpu::Shading::kForward || whole.draws.bins().empty() || !whole.resident.fits_in_views() ||
      std::ranges::count(device.visibility_sample_counts, whole.look.samples) == 0) {
    return false;
  }
  if (device.shading == gpu::Shading::kVisibility) return true;
  if (!device.adapter().software) return !whole.camera.is_small() && (gathered || work >= kLeastWorkToSpread);
  const double pixels = passes::pixels_of(whole.view.area());
  return pixels <= weighted_triangles(whole.draws) * work * (gathered ? kMostPixelsToGather : kMostPixelsToSpread);
}

}  // namespace offstage::visibility
