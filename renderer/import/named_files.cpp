#include "renderer/import/named_files.h"

#include <map>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mentions.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

using Names = std::map<std::string, bool>;  // With whether any path to it was absolute.

Names named_by_gltf(std::string_view name, std::string_view bytes) {
  Names names;
  try {
    const JsonDocument document(split_gltf(bytes).json);
    for (const char* array : {"buffers", "images"}) {
      for (const Json& item : document.root()[array].items()) {
        if (!item["uri"]) continue;
        if (const auto file = resolve_uri(name, item["uri"].text())) names[*file] |= is_absolute(*file);
      }
    }
  } catch (const Error&) {
    return names;  // Import meets the same damage, and reports it.
  }
  return names;
}

}  // namespace

std::vector<NamedFile> file_references(std::string_view name, std::string_view bytes) {
  Names names;
  const auto add = [&](std::string_view path) { names[resolve_path(name, path)] |= is_absolute(path); };
  const Format format = detect_format(name, bytes);
  const bool guessed = may_mention_files(name);
  if (guessed) {
    for (const std::string& path : mentioned_paths(bytes)) {
      for (const std::string& file : names_for_path(name, path)) names[file] = is_absolute(file);
    }
  } else if (folded_name(name).ends_with(".mtl")) {
    for (std::string_view text = text_of(bytes); !text.empty();) {
      std::string_view line = take_line(text);
      if (is_texture_statement(take_word(line)) && !line.empty()) add(texture_path(line));
    }
  } else if (format == Format::kGltf) {
    names = named_by_gltf(name, bytes);
  } else if (format == Format::kObj) {
    for (const std::string_view path : material_libraries(bytes)) add(path);
  } else if (format == Format::kPly) {
    for (const std::string_view path : ply_textures(bytes)) add(path);
  }
  names.erase("");
  std::vector<NamedFile> files;
  for (const auto& [file, was_absolute] : names) files.push_back({file, was_absolute, guessed});
  return files;
}

std::vector<std::string> named_files(std::string_view name, std::string_view bytes) {
  std::vector<std::string> names;
  for (NamedFile& file : file_references(name, bytes)) names.push_back(std::move(file.name));
  return names;
}

}  // namespace offstage::import
