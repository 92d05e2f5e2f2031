// The only decoders: the bytes of a model or an environment in, scene data out. Nothing here touches the file system
// or keeps state, so calls may run at once, and the boundary can move into another process.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "common/error.h"
#include "renderer/import/format_table.h"
#include "renderer/scene/image.h"
#include "renderer/scene/model.h"

namespace offstage::import {

// What was uploaded, by the names that named_files() gives. The bytes need outlive only the call.
using Files = std::map<std::string, std::string_view, std::less<>>;

// For one model or environment. Each is checked before the memory it guards is allocated.
struct Limits {
  uint64_t decoded_bytes = uint64_t{8} << 30;  // Geometry and animation once decoded, and a ZIP's contents.
  uint64_t vertices = 100'000'000;
  uint64_t triangles = 50'000'000;      // Lines and points count as triangles do.
  uint32_t image_size = 16'384;         // Width or height.
  uint64_t pixels = uint64_t{1} << 31;  // All images together.
  uint64_t nodes = 1'000'000;
  uint32_t node_depth = 1'024;
  uint64_t instances = 10'000'000;  // Of EXT_mesh_gpu_instancing.
  uint64_t archive_files = 100'000;
};

struct Options {
  Limits limits;
  // A texture whose file is missing gives a warning, not an error: a chequer stands in for a base colour texture, and
  // any other is left out.
  bool placeholder_textures = false;
};

// The reader of a format that has a decoder of its own, which only that program links.
struct OwnReader {
  Format format = Format::kUnknown;
  Reader* read = nullptr;
};

// The model is, or holds a file, of such a format.
struct NeedsDecoder : Error {
  NeedsDecoder(Format needed, const std::string& message)
      : Error(Reason::kUnsupportedExtension, message), format(needed) {}
  Format format;
};

// Reads files[name], in any format of format_table.h. The content decides which, so the
// name needs no extension. Throws kInvalidAsset, kUnsupportedExtension, kMissingAsset or kLimitExceeded. Messages
// leave out the name, since each job that shares an import has its own for it.
scene::Model import_model(std::string_view name, const Files& files, const Options& options = {},
                          const OwnReader& own = {});

// A picture that a job names itself, turned as a photograph's EXIF says.
scene::Image import_picture(std::string_view bytes, const Limits& limits = {});

// One mip level of the `encoded` bytes of a model's image.
scene::Image import_texture(std::string_view bytes, uint32_t level, bool srgb);

// Reads an equirectangular Radiance .hdr, OpenEXR, PNG, JPEG or WebP picture.
scene::Panorama import_environment(std::string_view bytes, const Limits& limits = {});

// The glTF extensions that a model may require, in alphabetical order.
std::span<const std::string_view> supported_extensions();

}  // namespace offstage::import
