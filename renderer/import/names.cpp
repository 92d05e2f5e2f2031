#include "renderer/import/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

constexpr std::string_view kSlashes = "/\\";

std::string beside(std::string_view from, std::string_view path) {
  from.remove_suffix(base_name(from).size());
  return normal_name(std::string(from).append(path));
}

}  // namespace

std::string normal_name(std::string_view name) {
  std::string result = name.find_first_of(kSlashes) == 0 ? "/" : "";
  std::vector<std::string_view> parts;
  while (!name.empty()) {
    const std::string_view part = name.substr(0, name.find_first_of(kSlashes));
    name.remove_prefix(std::min(part.size() + 1, name.size()));
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != "." && (part != ".." || result.empty())) {
      parts.push_back(part);
    }
  }
  for (const std::string_view part : parts) result.append(part).push_back('/');
  if (!parts.empty()) result.pop_back();
  return result;
}

std::string folded_name(std::string_view name) {
  // Decomposing also matches the two ways to write an accent, of which macOS uses one and other systems the other.
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter > 127; })) {
    utf8proc_uint8_t* text = nullptr;
    const utf8proc_ssize_t size =
        utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &text,
                     static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE));
    const std::unique_ptr<void, void (*)(void*)> owner(text, std::free);
    if (size >= 0) return {text, text + size};
  }
  // The readers fold a keyword for each line of a file, so ASCII is kept quick.
  std::string folded(name);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return folded;
}

std::size_t shared_parts(std::string_view one, std::string_view other) {
  std::size_t count = 0;
  for (; !one.empty() && !other.empty() && folded_name(base_name(one)) == folded_name(base_name(other)); ++count) {
    one.remove_suffix(std::min(base_name(one).size() + 1, one.size()));
    other.remove_suffix(std::min(base_name(other).size() + 1, other.size()));
  }
  return count;
}

std::string_view base_name(std::string_view name) { return name.substr(name.find_last_of(kSlashes) + 1); }

bool is_absolute(std::string_view path) {
  return path.find_first_of(kSlashes) == 0 || (path.size() > 2 && path[1] == ':' && path.find_first_of(kSlashes) == 2);
}

bool is_data_uri(std::string_view uri) { return folded_name(uri.substr(0, 5)) == "data:"; }

std::string percent_decode(std::string_view text) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded.push_back(static_cast<char>(byte));
      i += 2;
    } else {
      decoded.push_back(text[i]);
    }
  }
  return decoded;
}

std::optional<std::string> resolve_uri(std::string_view from, std::string_view uri) {
  if (is_data_uri(uri) || uri.find("://") != std::string_view::npos) return std::nullopt;
  const std::string path = percent_decode(uri);
  if (path.find('\0') != std::string::npos) return std::nullopt;
  return is_absolute(path) ? normal_name(path) : beside(from, path);
}

std::string resolve_path(std::string_view from, std::string_view path) {
  return beside(from, is_absolute(path) ? base_name(path) : path);
}

}  // namespace offstage::import
