// Which other files a model needs. This is all of import that a client links (offstage_named_files): it has no decoder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace offstage::import {

// The files that this one names directly, each once: a glTF's buffers and images, an OBJ's material libraries, a
// material library's (*.mtl) textures, a PLY's textures, or what mentions.h finds. Call it again on each of them to
// find the rest.
//
// `name` and the results are relative to one folder, the model's, and results are in normal form. One may start with
// "../" or, from a glTF, be absolute: whether to read it is the caller's choice. Leave out a file that is not there,
// since import knows whether it matters. A damaged file names nothing, and import says what is wrong with it.
std::vector<std::string> named_files(std::string_view name, std::string_view bytes);

struct NamedFile {
  std::string name;
  bool was_absolute = false;  // So it tells where the file was on its author's machine, and perhaps not where it is.
  bool guessed = false;       // So the model may have no need of it.
};

// The same files, for a caller that looks for them.
std::vector<NamedFile> file_references(std::string_view name, std::string_view bytes);

// How many of their last parts two names share, in any letter case.
std::size_t shared_parts(std::string_view one, std::string_view other);

// Forward slashes, no empty or "." parts, and ".." only at the start.
std::string normal_name(std::string_view name);

// Models made on Windows often name a file in another letter case. Where no file has the very name, import takes the
// one whose folded name is equal, and a client should look for it likewise.
std::string folded_name(std::string_view name);

}  // namespace offstage::import
