#include "renderer/draw/draw_list.h"

#include <algorithm>
#include <glm/matrix.hpp>
#include <map>
#include <tuple>
#include <unordered_map>

namespace offstage::passes {
namespace {

class Frustum {
 public:
  Frustum(const View& view, const glm::dvec3& eye) : eye_(eye) {
    const glm::dmat4 rows = glm::transpose(glm::dmat4(view.constants.clip_from_world));
    // Two pixels wider, for jitter and for the width of points and lines.
    const glm::dvec2 reach = 1.0 + 4.0 / glm::dvec2(view.constants.size);
    planes_ = {reach.x * rows[3] + rows[0], reach.x * rows[3] - rows[0], reach.y * rows[3] + rows[1],
               reach.y * rows[3] - rows[1], rows[2] + 1e-6 * rows[3],    1.000001 * rows[3] - rows[2]};
  }

  bool touches(const scene::Bounds& bounds) const {
    const glm::dvec4 center(bounds.center() - eye_, 1);
    const glm::dvec3 half = (bounds.max - bounds.min) / 2.0;
    return std::ranges::all_of(planes_, [&](const glm::dvec4& plane) {
      return glm::dot(plane, center) + glm::dot(glm::abs(glm::dvec3(plane)), half) >= 0;
    });
  }

 private:
  glm::dvec3 eye_;
  std::array<glm::dvec4, 6> planes_{};
};

struct Group {
  Batch batch;
  std::vector<const scene::Piece*> in_view;
  std::vector<const scene::Piece*> culled;
};

}  // namespace

DrawList::DrawList(const scene::PosedScene& scene, const scene::Camera& camera, const View& view) {
  const glm::dvec3 eye = eye_of(camera);
  const Frustum frustum(view, eye);

  // Groups stand in the order of their first pieces, never of addresses, so that coplanar faces always tie alike.
  std::vector<Group> groups;
  std::map<std::tuple<const void*, const void*, const void*, bool>, std::size_t> known;
  for (const scene::Piece& piece : scene.pieces) {
    const Batch batch{.piece = &piece,
                      .primitive = &scene.models[piece.model]->primitives[piece.primitive],
                      .mirrored = glm::determinant(glm::dmat3(piece.world_from_mesh)) < 0};
    std::size_t index = groups.size();
    if (!batch.translucent()) {
      index = known.try_emplace({batch.primitive, piece.material, piece.deformed.get(), batch.mirrored}, index)
                  .first->second;
    }
    if (index == groups.size()) groups.push_back({.batch = batch});
    if (frustum.touches(piece.bounds)) {
      groups[index].in_view.push_back(&piece);
      bounds_in_view_.add(piece.bounds);
    } else {
      groups[index].culled.push_back(&piece);
      ++culled_;
    }
  }

  const auto translucent = std::ranges::stable_partition(groups, [](const Group& g) { return !g.batch.translucent(); });
  opaque_count_ = groups.size() - translucent.size();
  std::ranges::stable_sort(translucent, std::greater(), [&](const Group& group) {
    return glm::dot(group.batch.piece->bounds.center() - eye, glm::dvec3(view.constants.forward));
  });

  instances_.reserve(scene.pieces.size());
  std::unordered_map<const scene::Material*, uint32_t> material_indices;
  for (Group& group : groups) {
    const auto [material, is_new] =
        material_indices.try_emplace(group.batch.piece->material, static_cast<uint32_t>(materials_.size()));
    if (is_new) materials_.push_back(material->first);
    group.batch.material_index = material->second;
    group.batch.first_instance = static_cast<uint32_t>(instances_.size());
    group.batch.in_view = static_cast<uint32_t>(group.in_view.size());
    group.batch.instances = static_cast<uint32_t>(group.in_view.size() + group.culled.size());
    batches_.push_back(group.batch);
    for (const auto* pieces : {&group.in_view, &group.culled}) {
      for (const scene::Piece* piece : *pieces) {
        glm::dmat4 relative = piece->world_from_mesh;
        relative[3] -= glm::dvec4(eye, 0);
        const glm::mat4 rows(glm::transpose(relative));
        outlines_.push_back(pieces == &group.in_view ? outline_of(piece->bounds, view, eye) : Outline{});
        instances_.push_back({.rows = {rows[0], rows[1], rows[2]},
                              .id = piece->id,
                              .piece = static_cast<uint32_t>(piece - scene.pieces.data())});
      }
    }
  }
}

}  // namespace offstage::passes
