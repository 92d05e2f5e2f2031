#include "renderer/draw/triangle_source.h"

#include <fmt/format.h>

#include "renderer/gpu/device/buffer_view.h"

namespace offstage::passes {

void add_triangle_source(gpu::Variant& variant, gpu::CommandList& list, ResidentScene& scene, const Batch& batch) {
  using residency::Attribute;
  const residency::Geometry& geometry = scene.geometry(list, *batch.piece);
  const auto add = [&](std::string_view name, Attribute attribute, std::size_t set = 0) {
    const gpu::BufferRange& range = geometry.attributes[static_cast<std::size_t>(attribute) + set];
    if (range.size > 0) variant.texture(name, gpu::raw_view(list.device(), range));
    return range.size > 0;
  };
  variant.texture("MESH_INDICES", gpu::raw_view(list.device(), geometry.indices));
  add("MESH_POSITIONS", Attribute::kPosition);
  variant.flag("HAS_NORMAL", add("MESH_NORMALS", Attribute::kNormal));
  variant.flag("HAS_TANGENT", add("MESH_TANGENTS", Attribute::kTangent));
  variant.flag("HAS_COLOR", add("MESH_COLORS", Attribute::kColor));

  const materials::Key key = materials::key_of(batch.material(), *batch.primitive, materials::Detail::kShaded);
  for (uint8_t i = 0; i < key.uv_count; ++i) {
    add(fmt::format("MESH_UVS{}", i), Attribute::kUv0, key.uv_sets[i]);
    variant.defines += fmt::format("ByteAddressBuffer mesh_uvs{0} : register(MESH_UVS{0});\n", i);
  }

  variant.texture("MATERIAL_TABLE", gpu::float4_view(list.device(), scene.materials(list)));
  variant.defines += materials::macros_of(key, variant.bindings.layout());
  scene.bind(key, batch, variant.bindings);
}

}  // namespace offstage::passes
