#include "renderer/import/named_files.h"

#include <set>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

std::set<std::string> named_by_gltf(std::string_view name, std::string_view bytes) {
  std::set<std::string> names;
  try {
    const JsonDocument document(split_gltf(bytes).json);
    for (const char* array : {"buffers", "images"}) {
      for (const Json& item : document.root()[array].items()) {
        if (!item["uri"]) continue;
        if (const auto file = resolve_uri(name, item["uri"].text())) names.insert(*file);
      }
    }
  } catch (const Error&) {
    return names;  // Import meets the same damage, and reports it.
  }
  return names;
}

std::set<std::string> named_by_mtl(std::string_view name, std::string_view text) {
  std::set<std::string> names;
  for (text = without_byte_order_mark(text); !text.empty();) {
    std::string_view line = take_line(text);
    if (is_texture_statement(take_word(line)) && !line.empty()) names.insert(resolve_path(name, texture_path(line)));
  }
  return names;
}

}  // namespace

std::vector<std::string> named_files(std::string_view name, std::string_view bytes) {
  std::set<std::string> names;
  const Format format = detect_format(name, bytes);
  if (folded_name(name).ends_with(".mtl")) {
    names = named_by_mtl(name, bytes);
  } else if (format == Format::kGltf) {
    names = named_by_gltf(name, bytes);
  } else if (format == Format::kObj) {
    for (const std::string_view path : material_libraries(bytes)) names.insert(resolve_path(name, path));
  } else if (format == Format::kPly) {
    if (const auto path = ply_texture(bytes)) names.insert(resolve_path(name, *path));
  }
  names.erase("");
  return {names.begin(), names.end()};
}

}  // namespace offstage::import
