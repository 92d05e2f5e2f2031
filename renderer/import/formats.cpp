#include "renderer/import/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "common/error.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

static_assert(std::endian::native == std::endian::little, "Model files are read in place.");

// Those that a material is made from.
constexpr auto kTextureKeywords =
    std::to_array<std::string_view>({"bump", "map_bump", "map_d", "map_kd", "map_ke", "map_pm", "map_pr", "norm"});

uint32_t word_at(std::string_view bytes, std::size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  return text.size() > 1 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

// A "#" is common within names, as in "Map #3.png". It starts a comment only after a name's extension.
std::string_view without_path_comment(std::string_view text) {
  for (std::string_view rest = text; !trim(rest).empty();) {
    const std::string_view word = take_word(rest);
    const std::size_t dot = word.rfind('.');
    const bool extension = dot != word.npos && word.find_first_not_of("0123456789", dot + 1) != word.npos;
    if (extension && trim(rest).starts_with('#')) return text.substr(0, text.size() - rest.size());
  }
  return text;
}

// The table without its readers.
constexpr auto kRecognisers = [] {
  auto rows = kFormats;
  for (FormatRow& row : rows) row.read = nullptr;
  return rows;
}();

[[noreturn]] void fail_glb(std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the GLB file {}", problem));
}

}  // namespace

bool is_binary_stl(std::string_view bytes) {
  return bytes.size() >= 84 && bytes.size() == 84 + uint64_t{50} * word_at(bytes, 80);
}

bool has_obj_vertex(std::string_view bytes) {
  for (std::string_view text = text_of(bytes.substr(0, 1 << 16)); !text.empty();) {
    std::string_view line = take_line(text);
    if (take_word(line) == "v") return true;
  }
  return false;
}

std::span<const std::string_view> model_endings() {
  static const std::vector<std::string_view> kEndings = [] {
    std::vector<std::string_view> endings;
    for (const FormatRow& row : kRecognisers) endings.insert(endings.end(), row.endings.begin(), row.endings.end());
    std::erase(endings, "");
    return endings;
  }();
  return kEndings;
}

Format detect_format(std::string_view name, std::string_view bytes) {
  std::string_view start = text_of(bytes.substr(0, 4096));
  const std::string word = folded_name(take_word(start));
  const std::string folded = folded_name(name);
  const auto ends_name = [&](std::string_view ending) { return !ending.empty() && folded.ends_with(ending); };
  std::pair best(Fit::kNone, Format::kUnknown);
  for (const FormatRow& row : kRecognisers) {
    const Fit fit =
        row.fit({.bytes = bytes, .first_word = word, .has_ending = std::ranges::any_of(row.endings, ends_name)});
    if (fit > best.first) best = {fit, row.format};
  }
  return best.second;
}

GltfParts split_gltf(std::string_view bytes) {
  if (!bytes.starts_with("glTF")) return {.json = text_of(bytes)};
  constexpr std::size_t kHeader = 12;
  constexpr std::size_t kChunkHeader = 8;
  if (bytes.size() < kHeader) fail_glb(fmt::format("is truncated: it has only {} bytes", bytes.size()));
  if (word_at(bytes, 4) != 2) fail_glb(fmt::format("is glTF {}.0; convert it to glTF 2.0", word_at(bytes, 4)));
  const std::size_t length = word_at(bytes, 8);
  if (length > bytes.size()) fail_glb(fmt::format("is truncated: it has {} of its {} bytes", bytes.size(), length));

  GltfParts parts;
  for (std::size_t offset = kHeader; offset + kChunkHeader <= length;) {
    const std::size_t size = word_at(bytes, offset);
    const std::string_view type = bytes.substr(offset + 4, 4);
    const std::size_t start = offset + kChunkHeader;
    if (size > length - start) {
      fail_glb(fmt::format("has a chunk of {} bytes at byte {}, which passes its end at {}", size, start, length));
    }
    if (offset == kHeader && type == "JSON") parts.json = bytes.substr(start, size);
    if (!parts.binary && type == std::string_view("BIN\0", 4)) parts.binary = bytes.substr(start, size);
    offset = start + size;
  }
  if (parts.json.empty()) fail_glb("does not start with a JSON chunk");
  return parts;
}

std::vector<std::string> material_libraries(std::string_view obj) {
  std::vector<std::string> paths;
  for (obj = text_of(obj); !obj.empty();) {
    std::string_view line = take_line(obj);
    if (!line.starts_with('m') || take_word(line) != "mtllib") continue;
    line = without_path_comment(line);
    // Spaces part several libraries, but are common within a name too: each name runs to a word that ends in ".mtl".
    for (std::string_view rest = line; !rest.empty();) {
      const std::string word = folded_name(take_word(rest));
      if (!word.ends_with(".mtl") && !word.ends_with(".mtl\"") && !rest.empty()) continue;
      paths.push_back(unescaped(unquoted(line.substr(0, line.size() - rest.size()))));
      line = rest;
    }
  }
  return paths;
}

bool is_texture_statement(std::string_view keyword) {
  const std::string folded = folded_name(keyword);
  return std::ranges::find(kTextureKeywords, folded) != kTextureKeywords.end();
}

std::string texture_path(std::string_view arguments) {
  while (trim(arguments).starts_with('-')) {
    // Every option has one value, and a few may have more numbers after it.
    const std::string_view option = take_word(arguments);
    int more = option == "-mm" ? 1 : 0;
    if (option == "-o" || option == "-s" || option == "-t") more = 2;
    take_word(arguments);
    for (std::string_view rest = arguments; more > 0; arguments = rest, --more) {
      if (!parse_number(take_word(rest)) || rest.empty()) break;
    }
  }
  return unescaped(unquoted(without_path_comment(arguments)));
}

std::vector<std::string_view> ply_textures(std::string_view ply) {
  std::vector<std::string_view> paths;
  while (!ply.empty()) {
    std::string_view line = take_line(ply);
    const std::string_view keyword = take_word(line);
    if (keyword == "end_header") break;
    if (keyword == "comment" && folded_name(take_word(line)) == "texturefile") paths.push_back(unquoted(line));
  }
  return paths;
}

}  // namespace offstage::import
