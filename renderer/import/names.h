// How a model's references become the names of uploaded files, alike for the client and for import.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace offstage::import {

// The part after the last slash.
std::string_view base_name(std::string_view name);

// On any system: it starts with a slash of either kind, or a drive's letter.
bool is_absolute(std::string_view path);

bool is_data_uri(std::string_view uri);
std::string percent_decode(std::string_view text);

// The file that a glTF called `from` means by a URI. Nothing if it has a scheme, as "data:" and "https:" are.
std::optional<std::string> resolve_uri(std::string_view from, std::string_view uri);

// The file that an OBJ, MTL or PLY called `from` means by a path. An absolute one is its author's, on another machine,
// and stands for the file of that name beside `from`.
std::string resolve_path(std::string_view from, std::string_view path);

}  // namespace offstage::import
