#include "renderer/sensor/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "renderer/sensor/remap.h"
#include "renderer/sensor/silhouettes.h"

namespace offstage::sensor {
namespace {

uint64_t pixels_of(const scene::Camera& camera) { return uint64_t{camera.width} * camera.height; }

uint64_t bytes_of(const frame::Request& request) {
  uint64_t a_pixel = 0;
  for (const outputs::Row& row : outputs::kRows) a_pixel += request.outputs.*row.wanted ? row.pixel_bytes() : 0;
  return a_pixel * pixels_of(request.camera);
}

void check_limits(const Shot& shot) {
  const scene::Camera& camera = shot.request.camera;
  if (camera.distortion && std::max(camera.width, camera.height) > kMaxDistortedSize) {
    throw Error(Reason::kLimitExceeded, fmt::format("the size is {}x{}, but with distortion the limit is {} a side",
                                                    camera.width, camera.height, kMaxDistortedSize));
  }
  const uint64_t bytes = pixels_of(camera) * shot.masked.size();
  if (shot.masked.size() > kMaxMasks || bytes > kMaxMaskBytes) {
    throw Error(Reason::kLimitExceeded,
                fmt::format("a frame has {} amodal masks, with {} pixels in all, but the limits are {} and {}",
                            shot.masked.size(), bytes, kMaxMasks, kMaxMaskBytes));
  }
}

frame::Statistics sum_of(std::span<frame::Result> results) {
  frame::Statistics sum = std::move(results.front().statistics);
  for (const frame::Result& result : results.subspan(1)) {
    const frame::Statistics& more = result.statistics;
    sum.draws += more.draws;
    sum.triangles += more.triangles;
    sum.gpu_allocations += more.gpu_allocations;
    sum.pipelines_built += more.pipelines_built;
    sum.record_ms += more.record_ms;
    sum.direct_ms += more.direct_ms;
    sum.compute_ms += more.compute_ms;
  }
  return sum;
}

}  // namespace

Capture::Capture(Shot shot, LensMaps& lenses) : shot_(std::move(shot)) {
  check_limits(shot_);
  frame::Request& whole = shot_.request;
  if (whole.camera.distortion) map_ = lenses.of(whole.camera);
  if (whole.outputs.flow && shot_.next) whole.outputs.depth = whole.outputs.piece = whole.outputs.element = true;

  // The lens must not bend a picture that is only laid behind.
  has_backdrop_ = map_ && whole.look.background_image && whole.outputs.color;
  const frame::Look behind{.background = whole.look.background, .background_image = whole.look.background_image};
  if (has_backdrop_) {
    whole.look.background.reset();
    whole.look.background_image.reset();
  }
  add(whole);
  for (const frame::Request& layer : layers_of(whole, shot_.masked)) {
    add(layer);
    ++layers_;
  }
  if (shot_.looks_beyond) {
    for (frame::Request& layer : layers_of(whole, cut_by_the_border(whole, shot_.masked))) {
      layer.camera.width += 2 * border().x;
      layer.camera.height += 2 * border().y;
      layer.camera.principal += border();
      requests_.push_back(std::move(layer));
      ++wide_layers_;
    }
  }
  if (has_backdrop_) {
    requests_.push_back({std::make_shared<scene::PosedScene>(), whole.camera, {whole.lighting.environment}, behind});
  }
}

void Capture::add(const frame::Request& request) {
  if (!map_) return requests_.push_back(request);
  for (const LensMap::Face& face : map_->faces) requests_.push_back(request_for(face, request));
}

glm::uvec2 Capture::border() const {
  const glm::uvec2 size(shot_.request.camera.width, shot_.request.camera.height);
  return glm::min(size, (frame::kMaxSize - size) / 2U);
}

uint64_t Capture::bytes() const {
  constexpr uint64_t kLensBytes = sizeof(LensMap::Tap) + sizeof(glm::vec3);
  const uint64_t pixels = pixels_of(shot_.request.camera);
  uint64_t sum = (pixels * shot_.masked.size()) + (map_ ? bytes_of(shot_.request) + (pixels * kLensBytes) : 0);
  for (const frame::Request& request : requests_) sum += bytes_of(request);
  return sum;
}

Developed Capture::develop(std::vector<frame::Result> results) const {
  const frame::Request& whole = shot_.request;
  Developed made;
  made.statistics = sum_of(results);
  made.room = results.front().room;
  std::span<frame::Result> left = results;
  const auto next_picture = [&](std::vector<glm::vec3>& points) -> outputs::Planes {
    const std::span<frame::Result> faces = left.first(map_ ? map_->faces.size() : 1);
    left = left.subspan(faces.size());
    if (map_) return remap(*map_, whole, faces, points);
    return std::move(faces.front());
  };

  std::vector<glm::vec3> points;
  static_cast<outputs::Planes&>(made) = next_picture(points);
  if (has_backdrop_) lay_over(made.color, results.back().color);
  if (whole.outputs.flow) {
    made.flow = shot_.next ? flow_of({whole.scene, whole.camera}, *shot_.next, made, points)
                           : std::vector<float>(2 * pixels_of(whole.camera));
  }

  Silhouettes silhouettes(shot_.masked, pixels_of(whole.camera));
  for (std::size_t i = 0; i < layers_; ++i) {
    const outputs::Planes layer = next_picture(points);
    silhouettes.add(layer.pixels(layer.id, outputs::kId));
  }
  made.amodal = std::move(silhouettes.masks);
  made.silhouettes = std::move(silhouettes.regions);
  for (const frame::Result& layer : left.first(wide_layers_)) {
    for (const encode::IdRegion& region : encode::id_regions(layer.pixels(layer.id, outputs::kId))) {
      made.extents[region.id] = {
          region.pixels, glm::ivec4(region.x, region.y, region.width, region.height) - glm::ivec4(border(), 0, 0)};
    }
  }
  return made;
}

}  // namespace offstage::sensor
