#include "renderer/import/import.h"

#include <fmt/format.h>

#include <new>

#include "common/error.h"
#include "renderer/import/archive.h"
#include "renderer/import/context.h"
#include "renderer/import/formats.h"
#include "renderer/import/gltf/gltf.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/mesh_files.h"
#include "renderer/import/panorama.h"

namespace offstage::import {
namespace {

// Runs `read`, and puts the name before any error.
template <typename Read>
auto named(std::string_view name, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    throw Error(error.reason(), valid_utf8(fmt::format("{}: {}", name, error.what())));
  } catch (const std::bad_alloc&) {
    throw Error(Reason::kOutOfMemory, valid_utf8(fmt::format("{}: there is not enough memory to decode it", name)));
  }
}

// For what no format could hold.
void check_content(std::string_view bytes) {
  const auto fail = [](const char* problem) { throw Error(Reason::kInvalidAsset, problem); };
  if (bytes.empty()) fail("the file is empty");
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) fail("the file is UTF-16 text: save it as UTF-8");
  if (bytes.starts_with("version https://git-lfs")) fail("the file is a Git LFS pointer: run \"git lfs pull\"");
}

scene::Model read_model(Context& context, std::string_view name, std::string_view bytes) {
  check_content(bytes);
  switch (detect_format(name, bytes)) {
    case Format::kGltf:
      return gltf::read(context, name, bytes);
    case Format::kObj:
      return read_obj(context, name, bytes);
    case Format::kStl:
      return read_stl(context, bytes);
    case Format::kPly:
      return read_ply(context, name, bytes);
    case Format::kZip:
      throw Error(Reason::kInvalidAsset, "an archive within an archive is not opened");
    case Format::kUnknown:
      break;
  }
  throw Error(Reason::kInvalidAsset,
              fmt::format("the file starts with {}, and is not a glTF, GLB, OBJ, STL, PLY or ZIP file",
                          quote(bytes.substr(0, 16))));
}

scene::Model read_archive(Context& context, std::string_view bytes) {
  const UnpackedModel unpacked = unpack_model(context, bytes);
  const Files files(unpacked.files.begin(), unpacked.files.end());
  context.enter(files);
  return named(unpacked.name, [&] { return read_model(context, unpacked.name, files.at(unpacked.name)); });
}

}  // namespace

scene::Model import_model(std::string_view name, const Files& files, const Options& options) {
  return named(name, [&] {
    Context context(files, options);
    const std::optional<std::string_view> bytes = context.find(name);
    if (!bytes) throw Error(Reason::kMissingAsset, "the file is missing");
    const bool archive = detect_format(name, *bytes) == Format::kZip;
    scene::Model model = archive ? read_archive(context, *bytes) : read_model(context, name, *bytes);
    model.warnings = context.warnings();
    return model;
  });
}

scene::Panorama import_environment(std::string_view name, std::string_view bytes, const Limits& limits) {
  return named(name, [&] {
    check_content(bytes);
    const Files none;
    const Options options{.limits = limits};
    Context context(none, options);
    return read_panorama(context, bytes);
  });
}

}  // namespace offstage::import
