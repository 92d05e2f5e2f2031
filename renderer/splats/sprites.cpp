#include "renderer/splats/sprites.h"

#include <oneapi/tbb/parallel_sort.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/packing.hpp>
#include <glm/gtc/quaternion.hpp>
#include <optional>

#include "common/thread_pool.h"

namespace offstage::splats {
namespace {

constexpr std::size_t kChunk = 8192;
// These two are part of what splats are trained with: square pixels of blur, and how far beyond the picture a splat's
// perspective still grows.
constexpr float kBlur = 0.3F;
constexpr float kGuard = 1.3F;

// The real spherical harmonics, in the order and with the signs that the files have.
glm::vec3 color_towards(std::span<const glm::vec3> terms, const glm::vec3& direction) {
  const float x = direction.x;
  const float y = direction.y;
  const float z = direction.z;
  const float rise = (5 * z * z) - 1;
  const std::array<float, 16> basis{0.28209479F,
                                    -0.48860251F * y,
                                    0.48860251F * z,
                                    -0.48860251F * x,
                                    1.09254843F * x * y,
                                    -1.09254843F * y * z,
                                    0.31539157F * (3 * z * z - 1),
                                    -1.09254843F * x * z,
                                    0.54627422F * (x * x - y * y),
                                    -0.59004359F * y * (3 * x * x - y * y),
                                    2.89061144F * x * y * z,
                                    -0.45704580F * y * rise,
                                    0.37317633F * z * (rise - 2),
                                    -0.45704580F * x * rise,
                                    1.44530572F * z * (x * x - y * y),
                                    -0.59004359F * x * (x * x - 3 * y * y)};
  glm::vec3 color(0.5F);
  for (std::size_t i = 0; i < terms.size(); ++i) color += basis[i] * terms[i];
  return glm::min(glm::max(glm::vec3(0), color), 16.0F);
}

class Projector {
 public:
  Projector(const passes::PassContext& context, const passes::Batch& batch, Value value, float least_opacity)
      : view_(context.view.constants),
        primitive_(*batch.primitive),
        id_(batch.piece->id),
        piece_(static_cast<uint32_t>(batch.piece - context.scene.pieces.data())),
        value_(value),
        least_opacity_(least_opacity) {
    glm::dmat4 placed = batch.piece->world_from_mesh;
    placed[3] -= glm::dvec4(passes::eye_of(context.camera), 0);
    view_from_mesh_ = glm::dmat4(glm::transpose(glm::dmat3(view_.right, -view_.up, view_.forward))) * placed;
    axes_ = glm::mat3(view_from_mesh_);
    mesh_from_view_ = glm::mat3(glm::inverse(glm::dmat3(view_from_mesh_)));
    const glm::vec2 middle = (view_.picture_size / 2.0F) - view_.tile_origin - view_.principal;
    least_slope_ = (middle - kGuard * view_.picture_size / 2.0F) * view_.inverse_focal;
    most_slope_ = (middle + kGuard * view_.picture_size / 2.0F) * view_.inverse_focal;
  }

  std::optional<Sprite> operator()(std::size_t index) const {
    const scene::Splats& splats = primitive_.splats;
    const glm::vec3 at(view_from_mesh_ * glm::dvec4(primitive_.shape.positions[index], 1));  // Right, down and forward.
    if (splats.opacities[index] < least_opacity_ || !(at.z > view_.clip_near && at.z < view_.clip_far))
      return std::nullopt;
    const bool flat = view_.orthographic > 0;
    const glm::vec2 pixels = 1.0F / (view_.inverse_focal * (flat ? 1 : at.z));  // In a metre.
    const glm::vec2 slope = flat ? glm::vec2(0) : glm::clamp(glm::vec2(at) / at.z, least_slope_, most_slope_);

    const glm::vec4& turn = splats.rotations[index];
    const glm::mat3 axes = axes_ * glm::mat3_cast(glm::quat(turn.w, turn.x, turn.y, turn.z));
    const glm::vec3& scale = splats.scales[index];
    glm::vec3 covariance(kBlur, 0, kBlur);  // xx, xy and yy.
    for (int i = 0; i < 3; ++i) {
      const glm::vec2 seen = (glm::vec2(axes[i]) - slope * axes[i].z) * pixels * scale[i];
      covariance += glm::vec3(seen.x * seen.x, seen.x * seen.y, seen.y * seen.y);
    }
    Sprite sprite{.centre = view_.principal + glm::vec2(at) * pixels,
                  .depth = at.z,
                  .opacity = splats.opacities[index],
                  .id = id_,
                  .piece = piece_};
    const glm::vec2 reach =
        static_cast<float>(scene::Splats::kReach) * glm::sqrt(glm::vec2(covariance.x, covariance.z));
    if (!glm::all(glm::greaterThan(sprite.centre + reach, view_.area_start) &&
                  glm::lessThan(sprite.centre - reach, view_.area_end)) ||
        !(reach.x + reach.y < 1e7F))
      return std::nullopt;
    set_axes(sprite, covariance);

    const glm::vec3 sight = flat ? glm::vec3(0, 0, 1) : at;
    const std::size_t terms = splats.harmonics.size() / splats.scales.size();
    if (value_ == Value::kColor) {
      sprite.value = color_towards(std::span(splats.harmonics).subspan(index * terms, terms),
                                   glm::normalize(mesh_from_view_ * sight));
    } else {
      const glm::vec3 mean = color_towards(std::span(splats.harmonics).subspan(index * terms, 1), sight);
      sprite.levels = glm::packUnorm3x10_1x2({mean, 0});
      const glm::vec3 thinnest = glm::normalize(axes[scale.z <= std::min(scale.x, scale.y) ? 2
                                                     : scale.y <= scale.x                  ? 1
                                                                                           : 0]);
      sprite.value =
          glm::mat3(view_.right, -view_.up, view_.forward) * (glm::dot(thinnest, sight) > 0 ? -thinnest : thinnest);
    }
    return sprite;
  }

 private:
  static void set_axes(Sprite& sprite, const glm::vec3& covariance) {
    const float mean = (covariance.x + covariance.z) / 2;
    const float half = (covariance.x - covariance.z) / 2;
    const float spread = std::sqrt((half * half) + (covariance.y * covariance.y));
    glm::vec2 along = half > 0 ? glm::vec2(half + spread, covariance.y) : glm::vec2(covariance.y, spread - half);
    along = spread > 1e-6F * mean ? glm::normalize(along) : glm::vec2(1, 0);
    sprite.major = along * std::sqrt(mean + spread);
    sprite.minor = glm::vec2(-along.y, along.x) * std::sqrt(std::max(mean - spread, kBlur));
  }

  const passes::ViewConstants& view_;
  const scene::Primitive& primitive_;
  uint32_t id_;
  uint32_t piece_;
  Value value_;
  float least_opacity_;
  glm::dmat4 view_from_mesh_{1};
  glm::mat3 axes_{1};
  glm::mat3 mesh_from_view_{1};
  glm::vec2 least_slope_{0};
  glm::vec2 most_slope_{0};
};

}  // namespace

std::vector<Sprite> sprites_of(const passes::PassContext& context, Value value, float least_opacity) {
  std::vector<std::vector<Sprite>> chunks;
  for (const passes::Batch& batch : context.draws.translucent()) {
    if (!batch.splats() || batch.in_view == 0) continue;
    const Projector project(context, batch, value, least_opacity);
    const std::size_t count = batch.primitive->splats.scales.size();
    const std::size_t first = chunks.size();
    chunks.resize(first + ((count + kChunk - 1) / kChunk));
    parallel_for(chunks.size() - first, [&](std::size_t chunk) {
      for (std::size_t i = chunk * kChunk; i < std::min(count, (chunk + 1) * kChunk); ++i) {
        if (const std::optional<Sprite> sprite = project(i)) chunks[first + chunk].push_back(*sprite);
      }
    });
  }

  // Of equal depths, the later in the file is on top.
  std::vector<std::pair<float, uint32_t>> order;
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    for (std::size_t i = 0; i < chunks[chunk].size(); ++i)
      order.emplace_back(-chunks[chunk][i].depth, static_cast<uint32_t>((chunk * kChunk) + i));
  }
  tbb::this_task_arena::isolate([&] { tbb::parallel_sort(order.begin(), order.end()); });
  std::vector<Sprite> sprites(order.size());
  parallel_for((order.size() + kChunk - 1) / kChunk, [&](std::size_t chunk) {
    for (std::size_t i = chunk * kChunk; i < std::min(order.size(), (chunk + 1) * kChunk); ++i) {
      sprites[i] = chunks[order[i].second / kChunk][order[i].second % kChunk];
    }
  });
  return sprites;
}

}  // namespace offstage::splats
