// The side files of FBX, COLLADA, 3DS, USD and URDF, found with no knowledge of those formats: whatever in a file looks
// like the name of a picture, a mesh or a layer is taken for one. Most wrong guesses name nothing that exists.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace offstage::import {

// By the ending of its name.
bool may_mention_files(std::string_view name);

// Each path once, as its reader will see it.
std::vector<std::string> mentioned_paths(std::string_view bytes);

// The names that a file called `from` may mean by a path or a URI, the likeliest first. "package://NAME" becomes the
// absolute "/NAME", since that too says nothing of where the file lies here. A URL means none.
std::vector<std::string> names_for_path(std::string_view from, std::string_view path);

}  // namespace offstage::import
