#include "renderer/import/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <fmt/format.h>

namespace offstage::import::gltf {
namespace {

Component component_of(const draco::PointAttribute& attribute, const Json& id) {
  switch (attribute.data_type()) {
    case draco::DT_INT8:
      return Component::kInt8;
    case draco::DT_UINT8:
      return Component::kUint8;
    case draco::DT_INT16:
      return Component::kInt16;
    case draco::DT_UINT16:
      return Component::kUint16;
    case draco::DT_UINT32:
      return Component::kUint32;
    case draco::DT_FLOAT32:
      return Component::kFloat;
    default:
      id.fail("that Draco attribute has a component type that glTF lacks");
  }
}

struct Counts {
  uint64_t faces = 0;
  uint64_t points = 0;
};

// What the library would allocate for, with no limit. Where the header is damaged they are 0, and decoding says why.
Counts stated_counts(draco::DecoderBuffer buffer) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return {};
  if (header.encoder_type != draco::TRIANGULAR_MESH) return {};
  const int version = (header.version_major * 256) + header.version_minor;
  if (version >= 0x103 && (header.flags & METADATA_FLAG_MASK) != 0) {
    draco::GeometryMetadata metadata;
    if (!draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) return {};
  }
  const auto next = [&](int packed_since) {
    uint32_t count = 0;
    return (version < packed_since ? buffer.Decode(&count) : draco::DecodeVarint(&count, &buffer)) ? count : 0;
  };
  if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) return {.faces = next(0x202), .points = next(0x202)};
  uint8_t traversal = 0;
  if (!buffer.Decode(&traversal)) return {};
  if (version < 0x202) next(0x200);  // Vertices that splits add.
  const uint32_t points = next(0x200);
  return {.faces = next(0x200), .points = points};
}

}  // namespace

DracoMesh::DracoMesh(Document& document, const Json& extension) : document_(document), extension_(extension) {
  const std::string_view bytes = document.view(extension["bufferView"]);
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  const Counts stated = stated_counts(buffer);
  document.spend(Resource::kTriangles, stated.faces, extension);
  document.spend(Resource::kBytes, (stated.faces + stated.points) * 3 * sizeof(uint32_t), extension);
  auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok()) {
    throw Error(Reason::kInvalidAsset, fmt::format("{} points to data that is damaged or truncated: {}",
                                                   extension.path(), decoded.status().error_msg()));
  }
  mesh_ = std::move(decoded).value();
}

std::size_t DracoMesh::vertex_count() const { return mesh_->num_points(); }

std::vector<uint32_t> DracoMesh::triangles() const {
  std::vector<uint32_t> indices;
  indices.reserve(std::size_t{mesh_->num_faces()} * 3);
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& point : mesh_->face(face)) indices.push_back(point.value());
  }
  return indices;
}

void DracoMesh::supply(std::string_view attribute, Accessor& accessor) {
  const Json id = extension_["attributes"][attribute];
  if (!id) return;
  const draco::PointAttribute* source = mesh_->GetAttributeByUniqueId(static_cast<uint32_t>(id.whole()));
  if (source == nullptr) id.fail("the Draco data has no such attribute");
  if (static_cast<std::size_t>(source->num_components()) != accessor.width()) {
    id.fail(fmt::format("that Draco attribute has {} components, and {} has {}", int{source->num_components()},
                        accessor.json().path(), accessor.width()));
  }

  const auto stride = static_cast<std::size_t>(source->byte_stride());
  document_.spend(Resource::kBytes, uint64_t{stride} * vertex_count(), id);
  std::string& bytes = values_.emplace_back(stride * vertex_count(), '\0');
  for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
    const draco::AttributeValueIndex value = source->mapped_index(point);
    if (value.value() >= source->size()) id.fail("that Draco attribute is damaged");
    source->GetValue(value, &bytes[point.value() * stride]);
  }
  accessor.replace({.bytes = bytes, .count = vertex_count(), .stride = stride, .component = component_of(*source, id)});
}

}  // namespace offstage::import::gltf
