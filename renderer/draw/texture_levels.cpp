#include "renderer/draw/texture_levels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace offstage::passes {
namespace {

using materials::Detail;

// A sampler goes by the longer of a footprint's two sides, as measured along an axis. Each step can lose a root of 2.
// slanted_tap() in filtering.hlsli keeps to the same bound.
constexpr double kSamplerError = 2;

// Skins and morphs stretch some triangles more than they do the whole.
constexpr double kDeformation = 2;

double span_on(const scene::Piece& piece, const scene::Primitive& primitive, const scene::Camera& camera,
               bool in_view) {
  double metres = 1 / std::max(camera.focal.x, camera.focal.y);
  if (!camera.orthographic) {
    const glm::dvec3 forward = -camera.world_from_camera[2];
    const glm::dvec3 half = (piece.bounds.max - piece.bounds.min) / 2.0;
    const glm::dvec3 offset = piece.bounds.center() - eye_of(camera);
    const double nearest = in_view ? glm::dot(offset, forward) - glm::dot(half, glm::abs(forward))
                                   : glm::length(glm::max(glm::abs(offset) - half, 0.0));
    // Pixels far from the axis see less of what faces the eye.
    const glm::dvec2 corner =
        glm::max(glm::abs(camera.principal), glm::abs(glm::dvec2(camera.width, camera.height) - camera.principal)) /
        camera.focal;
    metres *= std::max(nearest, camera.clip_near) / std::sqrt(1 + glm::dot(corner, corner));
  }

  const glm::dmat3 axes(piece.world_from_mesh);
  double scale = std::max({glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])});
  if (piece.deformed) scale = kDeformation * std::max(scale, piece.bounds.radius() / primitive.bounds.radius());
  return metres / scale;
}

}  // namespace

double least_span(const scene::PosedScene& scene, const scene::Camera& camera, const DrawList& draws,
                  const Batch& batch, bool out_of_view_too) {
  double span = std::numeric_limits<double>::max();
  for (const Instance& instance : draws.instances().subspan(batch.first_instance, batch.instances)) {
    const bool in_view = draws.outlines()[instance.index].has_value();
    if (!in_view && !out_of_view_too) continue;
    span = std::min(span, span_on(scene.pieces[instance.piece], *batch.primitive, camera, in_view));
  }
  return span;
}

uint32_t level_for(const scene::Image& image, const scene::TextureRef& ref, const Batch& batch, double span,
                   float bias) {
  if (!image.large()) return 0;
  const double texels = span * batch.primitive->uv_density[ref.uv_set] * std::min(image.width, image.height) *
                        std::min(std::abs(ref.scale.x), std::abs(ref.scale.y));
  const double level = std::log2(texels / kSamplerError) + bias;
  if (!(level > 0) || ref.sampler.mip == scene::MipFilter::kNone) return 0;
  return static_cast<uint32_t>(std::min<double>(level, std::bit_width(std::max(image.width, image.height)) - 1));
}

TextureLevels texture_levels(const scene::PosedScene& scene, const scene::Camera& camera, const View& view,
                             const DrawList& draws, const std::function<Detail(const Batch&)>& detail) {
  TextureLevels levels;
  for (const Batch& batch : draws.all()) {
    if (batch.in_view == 0) continue;
    const scene::Material& material = batch.material();
    const uint32_t model = batch.piece->model;
    const auto large = [&](const scene::TextureRef& ref) {
      return ref.present() && !scene.is_packed(model, ref.image);
    };
    const auto cut_out =
        detail(batch) == Detail::kShaded ? materials::cut_out_of(material, *batch.primitive) : std::nullopt;
    if (!cut_out && std::ranges::none_of(material.textures, large)) continue;

    const bool holes = material.alpha_mode != scene::AlphaMode::kOpaque;
    const Detail read = std::max(detail(batch), holes ? Detail::kCoverage : Detail::kSolid);
    const double span = least_span(scene, camera, draws, batch, false);
    const auto add = [&](const residency::ImageUse& use, const scene::TextureRef& ref) {
      const uint32_t level = level_for(*scene.image_of(model, ref.image), ref, batch, span, view.constants.mip_bias);
      uint32_t& finest = levels.try_emplace({model, use}, level).first->second;
      finest = std::min(finest, level);
    };
    if (cut_out) add(*cut_out, material.textures[static_cast<std::size_t>(scene::Slot::kBaseColor)]);
    const materials::Key key = materials::key_of(material, *batch.primitive, read);
    for (std::size_t slot = 0; slot < scene::kSlotCount; ++slot) {
      const scene::TextureRef& ref = material.textures[slot];
      if (key.maps[slot].texture != materials::Key::kNone && large(ref))
        add({ref.image, scene::kSlots[slot].srgb}, ref);
    }
  }
  return levels;
}

}  // namespace offstage::passes
