#include "renderer/draw/draw_list.h"

#include <algorithm>
#include <glm/matrix.hpp>
#include <tuple>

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

struct AttributeFormat {
  std::string_view flag;
  std::string_view semantic;
  uint32_t index;
  DXGI_FORMAT format;
  uint32_t stride;
};

// In the order of residency::Attribute.
constexpr std::array<AttributeFormat, residency::kAttributeCount> kAttributes{{
    {"HAS_POSITION", "POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 12},
    {"HAS_NORMAL", "NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 12},
    {"HAS_TANGENT", "TANGENT", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 16},
    {"HAS_UV0", "TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 8},
    {"HAS_UV1", "TEXCOORD", 1, DXGI_FORMAT_R32G32_FLOAT, 8},
    {"HAS_COLOR", "COLOR", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 16},
}};

// In the order of scene::Topology.
constexpr std::array kTopologies{D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST, D3D_PRIMITIVE_TOPOLOGY_LINELIST,
                                 D3D_PRIMITIVE_TOPOLOGY_POINTLIST};

}  // namespace

DrawStyle DrawStyle::coverage(const Batch& batch, float blend_cutoff) {
  const scene::Material& material = batch.material();
  return {.detail = material.alpha_mode == scene::AlphaMode::kOpaque ? Detail::kSolid : Detail::kCoverage,
          .cutoff = material.alpha_mode == scene::AlphaMode::kMask ? material.alpha_cutoff : blend_cutoff,
          .state = {.cull = material.double_sided ? D3D12_CULL_MODE_NONE : D3D12_CULL_MODE_BACK,
                    .depth = gpu::Depth::kTestAndWrite}};
}

void record(gpu::CommandList& list, std::span<Draw> draws, const gpu::BufferRange& view_constants) {
  for (Draw& draw : draws) {
    draw.bindings.constants[0] = view_constants;
    list.bind(*draw.pipeline, draw.bindings);
    list.draw(draw.streams, draw.indices, draw.instances);
  }
}

DrawList::DrawList(const scene::PosedScene& scene, Models models, const scene::Camera& camera, const View& view)
    : models_(std::move(models)) {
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
  for (Group& group : groups) {
    group.batch.first_instance = static_cast<uint32_t>(instances_.size());
    group.batch.in_view = static_cast<uint32_t>(group.in_view.size());
    group.batch.instances = static_cast<uint32_t>(group.in_view.size() + group.culled.size());
    batches_.push_back(group.batch);
    for (const auto* pieces : {&group.in_view, &group.culled}) {
      for (const scene::Piece* piece : *pieces) {
        glm::dmat4 relative = piece->world_from_mesh;
        relative[3] -= glm::dvec4(eye, 0);
        const glm::mat4 rows(glm::transpose(relative));
        instances_.push_back(
            {.rows = {rows[0], rows[1], rows[2]}, .id = piece->id, .piece = static_cast<uint32_t>(instances_.size())});
      }
    }
  }
}

const residency::Geometry& DrawList::geometry(gpu::CommandList& list, const scene::Piece& piece) {
  const residency::Geometry& rest = models_[piece.model]->geometry(piece.primitive);
  if (!piece.deformed) return rest;
  const auto [entry, is_new] = deformed_.try_emplace(piece.deformed.get(), rest);
  const auto moved = residency::attribute_bytes(*piece.deformed);
  for (std::size_t i = 0; is_new && i < moved.size(); ++i) {
    if (!moved[i].empty()) entry->second.attributes[i] = list.upload(moved[i]);
  }
  return entry->second;
}

void DrawList::prepare(gpu::CommandList& list, gpu::Variant variant, const Batch& batch, DrawStyle style,
                       std::vector<Draw>& draws) {
  const uint32_t instances = style.out_of_view ? batch.instances : batch.in_view;
  if (instances == 0) return;
  if (instance_buffer_.buffer == nullptr) instance_buffer_ = list.upload(std::as_bytes(std::span(instances_)));

  const residency::Geometry& vertices = geometry(list, *batch.piece);
  const AttributeUse use =
      add_material(variant, list, batch.material(), *models_[batch.piece->model], style.detail, style.cutoff);
  variant.flag("TRIANGLES", batch.triangles());

  gpu::GraphicsDesc& state = style.state;
  Draw draw{.indices = vertices.indices, .instances = instances};
  draw.streams.push_back({{instance_buffer_.buffer, instance_buffer_.offset + batch.first_instance * sizeof(Instance),
                           instances * sizeof(Instance)},
                          sizeof(Instance)});
  state.inputs = {{"ROW", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                  {"ROW", 1, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                  {"ROW", 2, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                  {"ID", 0, DXGI_FORMAT_R32_UINT, 0, true},
                  {"PIECE", 0, DXGI_FORMAT_R32_UINT, 0, true}};
  const std::array wanted{true, style.normals, use.tangent, use.uv[0], use.uv[1], style.detail != Detail::kSolid};
  for (std::size_t i = 0; i < kAttributes.size(); ++i) {
    if (!wanted[i] || vertices.attributes[i].size == 0) continue;
    const AttributeFormat& attribute = kAttributes[i];
    variant.flag(attribute.flag);
    state.inputs.push_back(
        {attribute.semantic, attribute.index, attribute.format, static_cast<uint32_t>(draw.streams.size())});
    draw.streams.push_back({vertices.attributes[i], attribute.stride});
  }

  state.program = variant.program();
  state.topology = kTopologies[static_cast<std::size_t>(batch.primitive->topology)];
  state.clockwise = batch.mirrored;
  draw.pipeline = &list.pipeline(state);
  draw.bindings = std::move(variant.bindings);
  draws.push_back(std::move(draw));
}

}  // namespace offstage::passes
