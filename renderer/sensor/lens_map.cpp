#include "renderer/sensor/lens_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "common/error.h"
#include "common/thread_pool.h"
#include "renderer/frame/request.h"
#include "renderer/sensor/lens.h"

namespace offstage::sensor {
namespace {

constexpr double kDetail = 2;         // So the nearest texel is within 0.36 of a pixel.
constexpr double kWidestSlope = 1.3;  // Beyond it, one picture would have more pixels than the cube's.
constexpr double kBorder = 4;
constexpr double kMostTexels = 24;  // Of a face, for each pixel.

constexpr std::array kCube{glm::dmat3(1, 0, 0, 0, 1, 0, 0, 0, 1),  glm::dmat3(-1, 0, 0, 0, 1, 0, 0, 0, -1),
                           glm::dmat3(0, 0, -1, 0, 1, 0, 1, 0, 0), glm::dmat3(0, 0, 1, 0, 1, 0, -1, 0, 0),
                           glm::dmat3(1, 0, 0, 0, 0, -1, 0, 1, 0), glm::dmat3(1, 0, 0, 0, 0, 1, 0, -1, 0)};

uint32_t side_facing(const glm::vec3& ray) {
  const auto nearest =
      std::ranges::max_element(kCube, {}, [&](const glm::dmat3& side) { return glm::dot(side[2], glm::dvec3(ray)); });
  return static_cast<uint32_t>(nearest - kCube.begin());
}

glm::dvec2 slope_on(uint32_t side, const glm::vec3& ray) {
  const glm::dvec3 local = glm::dvec3(ray) * kCube[side];
  return glm::dvec2(local) / local.z;
}

// What a side of the cube has to show.
struct Reach {
  glm::dvec2 low{HUGE_VAL};
  glm::dvec2 high{-HUGE_VAL};
  double least_step = HUGE_VAL;  // From pixel to pixel.
};

LensMap::Face face_for(uint32_t side, const Reach& reach, const scene::Camera& camera) {
  const glm::dvec2 extent = reach.high - reach.low;
  const double pixels = static_cast<double>(camera.width) * camera.height;
  const double step = std::isfinite(reach.least_step) ? reach.least_step : 1 / camera.focal.y;
  const double focal = std::min({kDetail / step, std::sqrt(kMostTexels * pixels / (extent.x * extent.y)),
                                 (frame::kMaxSize - 4 * kBorder) / std::max(extent.x, extent.y), 1e12});
  return {.camera_from_face = kCube[side],
          .size = glm::ceil(extent * focal) + (2 * kBorder) + 1.0,
          .focal = focal,
          .principal = kBorder - reach.low * focal};
}

}  // namespace

LensMap::LensMap(const scene::Camera& lens) : camera(lens), taps(std::size_t{lens.width} * lens.height) {
  const Lens optics(camera);
  std::vector rays(taps.size(), glm::vec3(0));
  parallel_for(camera.height, [&](std::size_t y) {
    for (std::size_t x = 0; x < camera.width; ++x)
      rays[(y * camera.width) + x] = optics.ray_of(glm::dvec2(x, y)).value_or(glm::dvec3(0));
  });
  const bool narrow = std::ranges::all_of(
      rays, [](const glm::vec3& ray) { return std::max(std::abs(ray.x), std::abs(ray.y)) <= kWidestSlope * ray.z; });

  std::array<Reach, kCube.size()> reaches;
  for (std::size_t i = 0; i < rays.size(); ++i) {
    if (rays[i] == glm::vec3(0)) continue;
    const uint32_t side = taps[i].face = narrow ? 0 : side_facing(rays[i]);
    const glm::dvec2 slope = slope_on(side, rays[i]);
    Reach& reach = reaches[side];
    reach.low = glm::min(reach.low, slope);
    reach.high = glm::max(reach.high, slope);
    for (const std::size_t back : {i % camera.width > 0 ? 1 : rays.size(), std::size_t{camera.width}}) {
      if (back <= i && taps[i - back].face == side)
        reach.least_step = std::min(reach.least_step, glm::distance(slope, slope_on(side, rays[i - back])));
    }
  }

  std::array<uint32_t, kCube.size()> numbers{};
  for (uint32_t side = 0; side < kCube.size(); ++side) {
    numbers[side] = static_cast<uint32_t>(faces.size());
    if (reaches[side].low.x <= reaches[side].high.x) faces.push_back(face_for(side, reaches[side], camera));
  }
  if (faces.empty())
    throw Error(Reason::kInvalidJob,
                "camera: with this distortion, no ray reaches the picture; check its coefficients");
  for (std::size_t i = 0; i < rays.size(); ++i) {
    const uint32_t side = taps[i].face;
    if (side == kNoFace) continue;
    const Face& face = faces[numbers[side]];
    taps[i] = {face.principal + face.focal * slope_on(side, rays[i]), numbers[side]};
  }
}

std::shared_ptr<const LensMap> LensMaps::of(const scene::Camera& camera) {
  const auto lens_of = [](const scene::Camera& c) {
    return std::tie(c.width, c.height, c.focal, c.principal, c.distortion);
  };
  const std::lock_guard lock(mutex_);
  if (!last_ || lens_of(last_->camera) != lens_of(camera)) last_ = std::make_shared<const LensMap>(camera);
  return last_;
}

}  // namespace offstage::sensor
