#include "renderer/draw/draw_list.h"

#include <algorithm>
#include <glm/matrix.hpp>
#include <map>
#include <tuple>
#include <unordered_map>

#include "renderer/scene/extent.h"

namespace offstage::passes {
namespace {

double widest_of(const View& view) { return std::max(view.constants.point_size, view.constants.line_width); }

class Frustum {
 public:
  Frustum(const View& view, const glm::dvec3& eye) : eye_(eye) {
    const glm::dmat4 rows = glm::transpose(glm::dmat4(view.constants.clip_from_world));
    const glm::dvec2 reach = 1.0 + (2.5 + 1.5 * widest_of(view)) / glm::dvec2(view.constants.size);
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
  std::vector<const scene::Piece*> pieces;
};

// Groups stand in the order of their first pieces, never of addresses, so that coplanar faces always tie alike.
std::vector<Group> groups_of(const scene::PosedScene& scene) {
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
    groups[index].pieces.push_back(&piece);
  }
  return groups;
}

// A box can cover twice the pixels that its mesh does. The mesh's own outline is worth finding where it has this many.
constexpr double kPixelsForAVertex = 8;

double pixels_within(const Outline& outline, const View& view) {
  const glm::dvec2 size = glm::min(outline.high, glm::dvec2(view.size())) - glm::max(outline.low, 0.0);
  return size.x * size.y;
}

// With the discs or splats around its points.
scene::Bounds reach_of(const scene::Piece& piece, const scene::Primitive& primitive) {
  if (primitive.largest_radius == 0) return piece.bounds;
  const glm::dmat3 axes(piece.world_from_mesh);
  const double radius = primitive.largest_radius *
                        glm::length(glm::dvec3(glm::length(axes[0]), glm::length(axes[1]), glm::length(axes[2])));
  return {piece.bounds.min - radius, piece.bounds.max + radius};
}

Instance instance_of(const scene::Piece& piece) {
  const auto [high, low] = high_and_low(piece.world_from_mesh[3]);
  glm::mat4 columns(piece.world_from_mesh);
  columns[3] = glm::vec4(high, 1);
  const glm::mat4 rows = glm::transpose(columns);
  return {.rows = {rows[0], rows[1], rows[2]}, .low = low, .id = piece.id};
}

// All that a batch's kind needs of its vertices.
struct Vertices {
  uint32_t model = 0;
  scene::Topology topology = scene::Topology::kTriangles;
  uint32_t present = 0;  // A bit for each attribute.
  uint32_t deformed = 0;
  uint32_t sides = 0;
  bool radii = false;

  auto operator<=>(const Vertices&) const = default;
};

Vertices vertices_of(const Batch& batch) {
  return {batch.piece->model,
          batch.primitive->topology,
          residency::attribute_bits(*batch.primitive),
          batch.piece->deformed ? residency::attribute_bits(*batch.piece->deformed) : 0,
          batch.sides(),
          !batch.primitive->radii.empty()};
}

}  // namespace

DrawList::DrawList(const scene::PosedScene& scene, const scene::Camera& camera, const View& view) {
  const glm::dvec3 eye = eye_of(camera);
  const Frustum frustum(view, eye);

  instances_.reserve(scene.pieces.size());
  std::unordered_map<const scene::Material*, uint32_t> material_indices;
  for (auto& [batch, pieces] : groups_of(scene)) {
    const auto [material, is_new] =
        material_indices.try_emplace(batch.piece->material, static_cast<uint32_t>(materials_.size()));
    if (is_new) materials_.push_back(material->first);
    batch.index = static_cast<uint32_t>(batches_.size());
    batch.material_index = material->second;
    batch.first_instance = static_cast<uint32_t>(instances_.size());
    batch.instances = static_cast<uint32_t>(pieces.size());
    for (const scene::Piece* piece : pieces) {
      Instance& instance = instances_.emplace_back(instance_of(*piece));
      instance.piece = static_cast<uint32_t>(piece - scene.pieces.data());
      instance.index = static_cast<uint32_t>(outlines_.size());
      instance.batch = batch.index;
      std::optional<Outline>& outline = outlines_.emplace_back();
      const scene::Bounds reach = reach_of(*piece, *batch.primitive);
      if (!frustum.touches(reach)) continue;
      outline = outline_of(reach, view, eye);
      const std::span<const glm::vec3> points = scene::positions(scene, *piece);
      if (!batch.triangles()) {
        const double margin = 0.75 * widest_of(view);  // To the corner of a line's end.
        outline = {outline->low - margin, outline->high + margin};
      } else if (static_cast<double>(points.size()) * kPixelsForAVertex < pixels_within(*outline, view)) {
        outline = outline_of(points, piece->world_from_mesh, view, eye);
      }
      outline_.add(*outline);
      bounds_in_view_.add(piece->bounds);
      ++batch.in_view;
    }
    culled_ += batch.instances - batch.in_view;
    batches_.push_back(batch);
  }

  const auto translucent = std::ranges::stable_partition(batches_, [](const Batch& b) { return !b.translucent(); });
  opaque_count_ = batches_.size() - translucent.size();
  std::ranges::stable_sort(translucent, std::greater(), [&](const Batch& batch) {
    return glm::dot(batch.piece->bounds.center() - eye, glm::dvec3(view.constants.forward));
  });
  sort_into_kinds();
}

void DrawList::sort_into_kinds() {
  std::map<std::tuple<Vertices, materials::Key, materials::Sources>, uint32_t> kinds;
  std::map<std::pair<Vertices, uint32_t>, uint32_t> kinds_by_material;  // Far quicker to ask.
  std::vector<uint32_t> bins_of_kinds;
  for (Batch& batch : batches_) {
    const Vertices vertices = vertices_of(batch);
    const auto [known, is_new] = kinds_by_material.try_emplace({vertices, batch.material_index});
    if (is_new) {
      const materials::Key key = materials::key_of(batch.material(), *batch.primitive, materials::Detail::kShaded);
      known->second = kinds
                          .try_emplace({vertices, key, materials::sources_of(key, batch.material(), *batch.primitive)},
                                       static_cast<uint32_t>(kinds.size()))
                          .first->second;
    }
    batch.kind = known->second;
    if (batch.kind == bins_of_kinds.size()) {
      bins_of_kinds.push_back(static_cast<uint32_t>(bins_.size()));
      if (batch.binned()) bins_.push_back(&batch);
    }
    for (Instance& instance : std::span(instances_).subspan(batch.first_instance, batch.instances)) {
      instance.bin = bins_of_kinds[batch.kind];
    }
  }
}

}  // namespace offstage::passes
