#include "renderer/draw/mesh_drawer.h"

#include <string_view>
#include <utility>

#include "renderer/draw/triangle_source.h"
#include "renderer/materials/record.h"

namespace offstage::passes {
namespace {

using materials::Detail;

struct AttributeFormat {
  std::string_view flag;
  std::string_view semantic;
  DXGI_FORMAT format;
  uint32_t stride;
};

// In the order of residency::Attribute.
constexpr std::array<AttributeFormat, 4> kAttributes{{
    {"HAS_POSITION", "POSITION", DXGI_FORMAT_R32G32B32_FLOAT, 12},
    {"HAS_NORMAL", "NORMAL", DXGI_FORMAT_R32G32B32_FLOAT, 12},
    {"HAS_TANGENT", "TANGENT", DXGI_FORMAT_R32G32B32A32_FLOAT, 16},
    {"HAS_COLOR", "COLOR", DXGI_FORMAT_R32G32B32A32_FLOAT, 16},
}};

// In the order of scene::Topology.
constexpr std::array kTopologies{D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST, D3D_PRIMITIVE_TOPOLOGY_LINELIST,
                                 D3D_PRIMITIVE_TOPOLOGY_POINTLIST};

gpu::BufferRange part_of(const gpu::BufferRange& range, uint64_t first, uint64_t count, uint64_t stride) {
  return {range.buffer, range.offset + first * stride, count * stride};
}

}  // namespace

DrawStyle DrawStyle::coverage(const Batch& batch) {
  const scene::Material& material = batch.material();
  return {.detail = material.alpha_mode == scene::AlphaMode::kOpaque ? Detail::kSolid : Detail::kCoverage,
          .cull = material.double_sided ? D3D12_CULL_MODE_NONE : D3D12_CULL_MODE_BACK};
}

bool MeshDrawer::is_wide(const Batch& batch) const {
  if (batch.triangles() || !scene_.fits_in_views()) return false;
  const ViewConstants& view = view_.constants;
  if (batch.primitive->topology == scene::Topology::kLines) return view.line_width > 1;
  return view.point_size > 1 || (view.point_size == 0 && !batch.primitive->radii.empty());
}

MeshDrawer::Setup MeshDrawer::set_up(const gpu::Variant& pass, const Batch& batch, const DrawStyle& style) {
  Key key{.pass = &pass,
          .material = materials::key_of(batch.material(), *batch.primitive, style.detail),
          .style = style,
          .topology = batch.primitive->topology,
          .mirrored = batch.mirrored};
  if (style.cut_out != CutOut::kSolidCentres) key.material.coverage = scene_.coverage(batch);
  if (style.cut_out == CutOut::kFringePixels && key.material.coverage == materials::Coverage::kNone) return {};

  Setup setup;
  gpu::Variant variant = pass;
  const residency::Geometry vertices = scene_.geometry(*batch.piece);
  const bool wide = is_wide(batch);
  const std::array wanted{true, style.normals, key.material.tangents, wide || style.detail != Detail::kSolid};
  for (std::size_t i = 0; i < kAttributes.size(); ++i) {
    key.attributes[i] = wanted[i] && vertices.attributes[i].size > 0;
    if (key.attributes[i] && !wide) setup.attributes.emplace_back(i, kAttributes[i].stride);
  }
  for (uint8_t i = 0; i < key.material.uv_count && !wide; ++i) {
    setup.attributes.emplace_back(kAttributes.size() + key.material.uv_sets[i], sizeof(glm::vec2));
  }
  if (wide) {
    setup.sides = key.sides = batch.sides();
    key.radii = vertices.radii.size > 0;
    add_mesh_buffers(variant, scene_, batch, key.material, style.normals);
  }
  setup.bindings = variant.bindings;
  scene_.bind(key.material, batch, setup.bindings);

  const auto [known, is_new] = pipelines_.try_emplace(key);
  if (is_new) known->second = list_.pipeline(describe(key, variant, setup.bindings.layout()));
  setup.pipeline = known->second;
  return setup;
}

void MeshDrawer::bind(const Setup& setup, const std::array<gpu::BufferRange, 2>& constants) {
  const bool changed = std::exchange(bound_, &setup) != &setup;
  if (changed) list_.bind(*setup.pipeline, setup.bindings);
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (changed || constants[i] != bound_constants_[i]) list_.set_constants(i, constants[i]);
  }
  bound_constants_ = constants;
}

void MeshDrawer::draw(const gpu::Variant& pass, const Batch& batch, const DrawStyle& style, const DrawRange& range) {
  const auto [known, is_new] = setups_.try_emplace({&pass, style, batch.kind, batch.mirrored});
  if (is_new) known->second = set_up(pass, batch, style);
  const Setup& setup = known->second;
  if (setup.pipeline == nullptr) return;

  std::array constants{view_constants_, gpu::BufferRange()};
  const uint64_t corners = 3 - static_cast<uint64_t>(batch.primitive->topology);
  if (range.first_index > 0) {
    View further = view_;
    further.constants.first_triangle = static_cast<uint32_t>(range.first_index / corners);
    constants[0] = further.upload(list_);
  }
  if (style.detail != Detail::kSolid) {
    constants[1] = part_of(scene_.materials(), batch.material_index, 1, sizeof(materials::Record));
  }
  bind(setup, constants);

  const residency::Geometry vertices = scene_.geometry(*batch.piece);
  streams_ = {
      {part_of(scene_.instances(), batch.first_instance + range.first_instance, range.instances, sizeof(Instance)),
       sizeof(Instance), true}};
  if (setup.sides > 0) {
    return list_.draw_vertices(streams_, static_cast<uint32_t>(range.indices / corners * 3 * (setup.sides - 2)),
                               range.instances);
  }
  for (const auto& [attribute, stride] : setup.attributes) streams_.push_back({vertices.attributes[attribute], stride});
  list_.draw(streams_, part_of(vertices.indices, range.first_index, range.indices, sizeof(uint32_t)), range.instances);
}

gpu::GraphicsDesc MeshDrawer::describe(const Key& key, const gpu::Variant& variant, const gpu::Layout& layout) {
  gpu::GraphicsDesc desc{.program = {variant.shader, variant.defines, layout},
                         .inputs = {{"ROW", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                                    {"ROW", 1, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                                    {"ROW", 2, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                                    {"LOW", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, true},
                                    {"NUMBERS", 0, DXGI_FORMAT_R32G32B32_UINT, 0, true}},
                         .topology = kTopologies[static_cast<std::size_t>(key.topology)],
                         .cull = key.style.cull,
                         .clockwise = key.mirrored,
                         .depth = key.style.depth,
                         .blend = key.style.blend};
  std::string& defines = desc.program.defines;
  if (key.topology == scene::Topology::kTriangles) defines += gpu::define("TRIANGLES");
  if (key.style.cut_out == CutOut::kFilledPixels) defines += gpu::define("FILLED_PIXELS");
  defines += materials::macros_of(key.material, variant.bindings.layout());
  if (key.sides > 0) {
    desc.topology = D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST;
    desc.cull = D3D12_CULL_MODE_NONE;
    defines += gpu::define("SIDES", static_cast<int>(key.sides));
    if (key.topology == scene::Topology::kLines) defines += gpu::define("LINES");
    if (key.radii) defines += gpu::define("HAS_RADIUS");
    return desc;
  }
  uint32_t stream = 1;
  for (std::size_t i = 0; i < kAttributes.size(); ++i) {
    if (!key.attributes[i]) continue;
    defines += gpu::define(kAttributes[i].flag);
    desc.inputs.push_back({kAttributes[i].semantic, 0, kAttributes[i].format, stream++});
  }
  for (uint32_t i = 0; i < key.material.uv_count; ++i)
    desc.inputs.push_back({"TEXCOORD", i, DXGI_FORMAT_R32G32_FLOAT, stream++});
  return desc;
}

}  // namespace offstage::passes
