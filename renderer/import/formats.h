// What can be learnt of a model file without decoding it: its format, and where it names other files.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/format_table.h"
#include "renderer/import/text.h"

namespace offstage::import {

// Such as ".glb", in the order of the table.
std::span<const std::string_view> model_endings();

// By content, and by the name's extension only where the content does not say.
Format detect_format(std::string_view name, std::string_view bytes);

// Throws kUnsupportedExtension, with the way to export it, for a file of a well-known format that has no reader.
void refuse_known_format(std::string_view name, std::string_view bytes);

// Empty unless the format has a decoder of its own.
std::string_view decoder_of(Format format);

struct GltfParts {
  std::string_view json;
  std::optional<std::string_view> binary;
};
// Of a .gltf or a .glb.
GltfParts split_gltf(std::string_view bytes);

// The paths on an OBJ's "mtllib" lines.
std::vector<std::string> material_libraries(std::string_view obj);

// An MTL statement such as "map_Kd -s 2 2 1 my wood.png", by its keyword and the rest of its line.
bool is_texture_statement(std::string_view keyword);
std::string texture_path(std::string_view arguments);

// The paths in a PLY's "comment TextureFile" lines.
std::vector<std::string_view> ply_textures(std::string_view ply);

}  // namespace offstage::import
