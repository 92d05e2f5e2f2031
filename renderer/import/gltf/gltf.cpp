#include "renderer/import/gltf/gltf.h"

#include <fmt/format.h>

#include <algorithm>

#include "renderer/import/gltf/readers.h"

namespace offstage::import {
namespace {

bool is_supported(std::string_view extension) {
  return std::ranges::find(supported_extensions(), extension) != supported_extensions().end();
}

void check_version(const Json& asset) {
  if (!asset) asset.fail("every glTF file has it");
  if (!asset["version"].text().starts_with("2.")) asset["version"].fail("Offstage reads glTF 2");
  if (asset["minVersion"].text("2.0") != "2.0") asset["minVersion"].fail("Offstage reads glTF 2.0");
}

void check_extensions(gltf::Document& document) {
  for (const Json& extension : document["extensionsRequired"].items()) {
    if (is_supported(extension.text())) continue;
    std::string message =
        fmt::format("it requires the extension {}, which Offstage does not support", quote(extension.text()));
    if (extension.text() == "KHR_texture_basisu") message += fmt::format(": {}", gltf::kBasisRemedy);
    throw Error(Reason::kUnsupportedExtension, message);
  }
  for (const Json& extension : document["extensionsUsed"].items()) {
    if (is_supported(extension.text())) continue;
    document.context().warn([&] {
      return fmt::format("the optional extension {} is not supported, and is ignored", quote(extension.text()));
    });
  }
}

}  // namespace

scene::Model gltf::read(Context& context, std::string_view name, std::string_view bytes) {
  Document document(context, name, split_gltf(bytes));
  check_version(document["asset"]);
  check_extensions(document);

  scene::Model model;
  Materials materials(document, model);
  read_meshes(document, materials, model);
  read_nodes(document, model);
  read_animations(document, model);
  materials.decode_images();  // Last, so that a fault elsewhere is reported without this wait.
  return model;
}

}  // namespace offstage::import
