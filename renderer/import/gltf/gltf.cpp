// glTF 2.0, as .gltf or .glb.
#include <fmt/format.h>

#include <algorithm>

#include "renderer/import/gltf/readers.h"

namespace offstage::import {
namespace {

bool is_supported(std::string_view extension) {
  return std::ranges::find(supported_extensions(), extension) != supported_extensions().end();
}

void check_extensions(gltf::Document& document) {
  for (const Json& extension : document["extensionsRequired"].items()) {
    if (is_supported(extension.text())) continue;
    throw Error(Reason::kUnsupportedExtension,
                fmt::format("it requires the extension {}, which Offstage does not support", quote(extension.text())));
  }
  for (const Json& extension : document["extensionsUsed"].items()) {
    if (is_supported(extension.text())) continue;
    document.context().warn([&] {
      return fmt::format("the optional extension {} is not supported, and is ignored", quote(extension.text()));
    });
  }
}

}  // namespace

scene::Model read_gltf(Context& context, std::string_view name, std::string_view bytes) {
  using namespace gltf;
  const GltfParts parts = split_gltf(bytes);
  Document document(context, name, parts);
  check_extensions(document);

  scene::Model model;
  Materials materials(document, model);
  read_meshes(document, materials, model);
  read_nodes(document, model);
  read_animations(document, model);
  materials.load_images();  // Last, so that a fault elsewhere is reported without this wait.
  return model;
}

}  // namespace offstage::import
