// COLLADA and 3DS, through Assimp.
#include <assimp/config.h>
#include <fmt/format.h>

#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <cstring>
#include <glm/matrix.hpp>

#include "common/error.h"
#include "renderer/import/assimp/scene.h"
#include "renderer/import/formats.h"
#include "renderer/import/xml/xml.h"

namespace offstage::import {
namespace {

struct NoFiles final : Assimp::IOSystem {
  bool Exists(const char* /*path*/) const override { return false; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* /*path*/, const char* /*mode*/) override { return nullptr; }
  void Close(Assimp::IOStream* /*file*/) override {}
};

[[noreturn]] void fail(std::string_view format, std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the {} file is damaged or truncated: {}", format, problem));
}

const aiScene& load(Assimp::Importer& importer, std::string_view format, const char* ending, std::string_view bytes) {
  importer.SetIOHandler(new NoFiles);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  const aiScene* file = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, ending);
  if (file == nullptr || file->mRootNode == nullptr) fail(format, importer.GetErrorString());
  return *file;
}

}  // namespace

scene::Model read_collada(Context& context, std::string_view name, std::string_view bytes) {
  Assimp::Importer importer;
  // Assimp 5.2 cannot read numbers that start with white space, and would try its other readers on anything else.
  const aiScene& file = load(importer, "COLLADA", "dae", xml::trimmed(context, text_of(bytes), "COLLADA"));
  scene::Model model = assimp::convert(context, name, file);
  const glm::dmat3 root(assimp::matrix(file.mRootNode->mTransformation));
  const double metres = glm::length(root[0]);
  if (metres > 1e-30 && metres < 1e30) {
    model.metres = metres;
    const glm::dmat3 turn = root / metres;
    model.upright = {glm::round(turn[0]), glm::round(turn[1]), glm::round(turn[2])};
  }
  return model;
}

scene::Model read_3ds(Context& context, std::string_view name, std::string_view bytes) {
  uint32_t size = 0;
  if (bytes.size() < 2 + sizeof size || !bytes.starts_with("MM")) fail("3DS", "it does not start with a main chunk");
  std::memcpy(&size, &bytes[2], sizeof size);
  if (size > bytes.size()) fail("3DS", fmt::format("it has {} of its {} bytes", bytes.size(), size));
  Assimp::Importer importer;
  scene::Model model = assimp::convert(context, name, load(importer, "3DS", "3ds", bytes));
  model.upright = scene::kYUpFromZUp;
  return model;
}

}  // namespace offstage::import
