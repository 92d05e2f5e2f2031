#include "renderer/draw/triangle_source.h"

#include <fmt/format.h>

namespace offstage::passes {

void add_mesh_buffers(gpu::Variant& variant, ResidentScene& scene, const Batch& batch, const materials::Key& key,
                      bool normals) {
  using residency::Attribute;
  variant.texture("INSTANCE_TABLE", scene.tables().instances);
  variant.texture("MESH_TABLE", scene.tables().meshes);
  const residency::Geometry geometry = scene.geometry(*batch.piece);
  const auto add = [&](std::string_view name, Attribute attribute, std::size_t set = 0) {
    const gpu::BufferRange& range = geometry.attributes[static_cast<std::size_t>(attribute) + set];
    if (range.size > 0) variant.texture(name, scene.raw_view_of(range, *batch.piece));
    return range.size > 0;
  };
  variant.texture("MESH_INDICES", scene.raw_view_of(geometry.indices, *batch.piece));
  add("MESH_POSITIONS", Attribute::kPosition);
  variant.flag("HAS_NORMAL", normals && add("MESH_NORMALS", Attribute::kNormal));
  variant.flag("HAS_TANGENT", key.tangents && add("MESH_TANGENTS", Attribute::kTangent));
  variant.flag("HAS_COLOR", add("MESH_COLORS", Attribute::kColor));
  for (uint8_t i = 0; i < key.uv_count; ++i) {
    add(fmt::format("MESH_UVS{}", i), Attribute::kUv0, key.uv_sets[i]);
    variant.defines +=
        fmt::format("static const uint mesh_uv_set{0} = {1};\nByteAddressBuffer mesh_uvs{0} : register(MESH_UVS{0});\n",
                    i, key.uv_sets[i]);
  }
}

void add_triangle_source(gpu::Variant& variant, ResidentScene& scene, const Batch& batch) {
  materials::Key key = materials::key_of(batch.material(), *batch.primitive, materials::Detail::kShaded);
  key.coverage = scene.coverage(batch);
  variant.texture("MATERIAL_TABLE", scene.tables().materials);
  add_mesh_buffers(variant, scene, batch, key, !key.unlit);
  variant.defines += materials::macros_of(key, variant.bindings.layout());
  scene.bind(key, batch, variant.bindings);
}

}  // namespace offstage::passes
