#include "renderer/import/mentions.h"

#include <lz4.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <set>

#include "renderer/import/named_files.h"
#include "renderer/import/names.h"
#include "renderer/import/text.h"

namespace offstage::import {
namespace {

constexpr auto kMentioning =
    std::to_array<std::string_view>({".3ds", ".dae", ".fbx", ".urdf", ".usd", ".usda", ".usdc"});
constexpr auto kMentioned = std::to_array<std::string_view>(
    {".3ds", ".3mf", ".bmp",  ".dae", ".fbx", ".gif", ".glb", ".gltf", ".jpeg", ".jpg",  ".ktx2", ".obj",  ".off",
     ".ply", ".png", ".step", ".stl", ".stp", ".tga", ".tif", ".tiff", ".usd",  ".usda", ".usdc", ".usdz", ".webp"});
constexpr std::size_t kLongestPath = 1024;
constexpr uint64_t kMostTokenBytes = 256 << 20;

uint64_t number_at(std::string_view bytes, uint64_t offset) {
  uint64_t number = 0;
  if (offset <= bytes.size() && bytes.size() - offset >= sizeof number)
    std::memcpy(&number, &bytes[offset], sizeof number);
  return number;
}

// Binary USD keeps its text in one LZ4 block, in the first section of its table of contents.
std::string crate_tokens(std::string_view bytes) {
  const uint64_t section = number_at(bytes, number_at(bytes, 16) + 24);
  const uint64_t size = number_at(bytes, section + 8);
  if (section >= bytes.size() - std::min<std::size_t>(bytes.size(), 25) || size > kMostTokenBytes) return {};
  const std::string_view block =
      bytes.substr(section + 25, std::min(number_at(bytes, section + 16) - 1, kMostTokenBytes));
  std::string tokens(size, '\0');
  const int got =
      LZ4_decompress_safe(block.data(), tokens.data(), static_cast<int>(block.size()), static_cast<int>(size));
  tokens.resize(std::max(got, 0));
  return tokens;
}

// The text that ends at `dot`, back to a control code, a quotation mark or what else may open a path.
std::size_t start_of_path(std::string_view bytes, std::size_t dot, char closer) {
  // An apostrophe or an "@" is part of the name, unless one follows the name too.
  const auto opens = [closer](char letter) {
    return static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '<' || letter == '>' ||
           (letter == closer && (letter == '@' || letter == '\''));
  };
  std::size_t start = dot;
  while (start > 0 && dot - start < kLongestPath && !opens(bytes[start - 1])) --start;
  return start;
}

std::string without_entities(std::string text) {
  for (const auto& [entity, letter] : {std::pair<std::string_view, char>("&apos;", '\''), {"&amp;", '&'}}) {
    for (std::size_t at = text.find(entity); at != text.npos; at = text.find(entity, at + 1))
      text.replace(at, entity.size(), 1, letter);
  }
  return text;
}

}  // namespace

bool may_mention_files(std::string_view name) {
  const std::string folded = folded_name(name);
  return std::ranges::any_of(kMentioning, [&](std::string_view ending) { return folded.ends_with(ending); });
}

std::vector<std::string> mentioned_paths(std::string_view bytes) {
  const std::string tokens = bytes.starts_with("PXR-USDC") ? crate_tokens(bytes) : "";
  if (!tokens.empty()) bytes = tokens;
  const auto same = [](char letter, char lower) {
    return letter == lower || (letter >= 'A' && letter <= 'Z' && letter - 'A' + 'a' == lower);
  };
  std::set<std::string> paths;
  for (std::size_t dot = bytes.find('.'); dot != bytes.npos; dot = bytes.find('.', dot + 1)) {
    if (dot + 2 >= bytes.size() || bytes[dot + 2] < 'A') continue;  // A number.
    for (const std::string_view ending : kMentioned) {
      if (!std::ranges::equal(bytes.substr(dot, ending.size()), ending, same)) continue;
      const std::size_t end = dot + ending.size();
      const std::size_t start = start_of_path(bytes, dot, end < bytes.size() ? bytes[end] : '\0');
      paths.insert(without_entities(std::string(trim(bytes.substr(start, end - start)))));
    }
  }
  return {paths.begin(), paths.end()};
}

std::vector<std::string> names_for_path(std::string_view from, std::string_view path) {
  path = trim(path);
  if (const std::size_t mark = path.find("://"); mark != path.npos) {
    const std::string scheme = folded_name(path.substr(0, mark));
    if (scheme != "file" && scheme != "package" && scheme != "model") return {};
    path.remove_prefix(mark + (scheme == "file" ? 3 : 2));
  }
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (!name.empty() && name.find('\0') == name.npos && std::ranges::find(names, name) == names.end())
      names.push_back(name);
  };
  const std::array spellings{std::string(path), percent_decode(path)};
  for (const std::string& spelling : spellings)
    add(is_absolute(spelling) ? normal_name(spelling) : resolve_path(from, spelling));
  for (const std::string& spelling : spellings) add(resolve_path(from, base_name(spelling)));
  return names;
}

}  // namespace offstage::import
