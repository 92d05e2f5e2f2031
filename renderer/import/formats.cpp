#include "renderer/import/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <string>

#include "common/error.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

static_assert(std::endian::native == std::endian::little, "Model files are read in place.");

bool is_line_end(char letter) { return letter == '\r' || letter == '\n'; }
bool is_space(char letter) { return letter == ' ' || letter == '\t' || is_line_end(letter); }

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

template <typename IsEnd>
std::string_view take_until(std::string_view& text, IsEnd is_end) {
  text = trim(text);
  const std::string_view taken(text.begin(), std::ranges::find_if(text, is_end));
  text.remove_prefix(taken.size());
  return trim(taken);
}

bool is_binary_stl(std::string_view bytes) {
  return bytes.size() >= 84 && bytes.size() == 84 + uint64_t{50} * word_at(bytes, 80);
}

bool has_obj_vertex(std::string_view text) {
  for (text = text.substr(0, 1 << 16); !text.empty();) {
    std::string_view line = take_line(text);
    if (take_word(line) == "v") return true;
  }
  return false;
}

[[noreturn]] void fail_glb(std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the GLB file {}", problem));
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_line(std::string_view& text) { return take_until(text, is_line_end); }
std::string_view take_word(std::string_view& text) { return take_until(text, is_space); }

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

Format detect_format(std::string_view name, std::string_view bytes) {
  if (is_binary_stl(bytes)) return Format::kStl;  // First, since its header may hold anything.
  if (bytes.starts_with("glTF")) return Format::kGltf;
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6")) return Format::kZip;

  std::string_view start = without_byte_order_mark(bytes).substr(0, 4096);
  const std::string word = folded_name(take_word(start));
  if (word.starts_with('{')) return Format::kGltf;
  if (word == "ply") return Format::kPly;
  const std::string folded = folded_name(name);
  if (word == "solid" || folded.ends_with(".stl")) return Format::kStl;
  if (folded.ends_with(".obj") || has_obj_vertex(without_byte_order_mark(bytes))) return Format::kObj;
  return Format::kUnknown;
}

GltfParts split_gltf(std::string_view bytes) {
  if (!bytes.starts_with("glTF")) return {.json = bytes};
  constexpr std::size_t kHeader = 12;
  constexpr std::size_t kChunkHeader = 8;
  if (bytes.size() < kHeader) fail_glb(fmt::format("is truncated: it has only {} bytes", bytes.size()));
  if (word_at(bytes, 4) != 2) fail_glb(fmt::format("has version {}; convert it to glTF 2.0", word_at(bytes, 4)));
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

std::vector<std::string_view> material_libraries(std::string_view obj) {
  std::vector<std::string_view> paths;
  for (obj = without_byte_order_mark(obj); !obj.empty();) {
    std::string_view line = take_line(obj);
    if (!line.starts_with('m') || take_word(line) != "mtllib") continue;
    // Spaces part several libraries, but are common within a name too: each name runs to a word that ends in ".mtl".
    for (std::string_view rest = line; !rest.empty();) {
      const std::string word = folded_name(take_word(rest));
      if (!word.ends_with(".mtl") && !word.ends_with(".mtl\"") && !rest.empty()) continue;
      paths.push_back(unquoted(line.substr(0, static_cast<std::size_t>(rest.data() - line.data()))));
      line = rest;
    }
  }
  return paths;
}

bool is_texture_statement(std::string_view keyword) {
  const std::string folded = folded_name(keyword);
  return std::ranges::find(kTextureKeywords, folded) != kTextureKeywords.end();
}

std::string_view texture_path(std::string_view arguments) {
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
  return unquoted(arguments);
}

std::optional<std::string_view> ply_texture(std::string_view ply) {
  while (!ply.empty()) {
    std::string_view line = take_line(ply);
    const std::string_view keyword = take_word(line);
    if (keyword == "end_header") break;
    if (keyword == "comment" && folded_name(take_word(line)) == "texturefile") return unquoted(line);
  }
  return std::nullopt;
}

}  // namespace offstage::import
