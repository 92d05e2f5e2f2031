// What can be learnt of a model file without decoding it: its format, and where it names other files.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace offstage::import {

enum class Format : uint8_t { kUnknown, kGltf, kObj, kStl, kPly, kZip };

// By content, and by the name's extension only where the content does not say.
Format detect_format(std::string_view name, std::string_view bytes);

std::string_view without_byte_order_mark(std::string_view text);

std::string_view trim(std::string_view text);

// Removes the first line or word from `text`, and returns it without the white space around it.
std::string_view take_line(std::string_view& text);
std::string_view take_word(std::string_view& text);

// Nothing unless the whole word is a number.
std::optional<double> parse_number(std::string_view word);

struct GltfParts {
  std::string_view json;
  std::optional<std::string_view> binary;
};
// Of a .gltf or a .glb.
GltfParts split_gltf(std::string_view bytes);

// The paths on an OBJ's "mtllib" lines.
std::vector<std::string_view> material_libraries(std::string_view obj);

// An MTL statement such as "map_Kd -s 2 2 1 my wood.png", by its keyword and the rest of its line.
bool is_texture_statement(std::string_view keyword);
std::string_view texture_path(std::string_view arguments);

// The path in a PLY's "comment TextureFile".
std::optional<std::string_view> ply_texture(std::string_view ply);

}  // namespace offstage::import
