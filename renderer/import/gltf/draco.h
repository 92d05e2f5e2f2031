// KHR_draco_mesh_compression.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/gltf/accessor.h"
#include "renderer/import/gltf/document.h"

namespace draco {
class Mesh;
}  // namespace draco

namespace offstage::import::gltf {

class DracoMesh {
 public:
  // Decodes what a primitive's extension object points to, once its triangles are counted against the limit.
  DracoMesh(Document& document, const Json& extension);

  std::size_t vertex_count() const;
  std::vector<uint32_t> triangles() const;

  // If the attribute is among the compressed ones, points its accessor at the decoded values, which last as long as
  // this mesh.
  void supply(std::string_view attribute, Accessor& accessor);

 private:
  Document& document_;
  Json extension_;
  std::shared_ptr<const draco::Mesh> mesh_;
  std::deque<std::string> values_;
};

}  // namespace offstage::import::gltf
