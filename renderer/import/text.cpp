#include "renderer/import/text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace offstage::import {
namespace {

bool is_line_end(char letter) { return letter == '\r' || letter == '\n'; }
bool is_space(char letter) { return letter == ' ' || letter == '\t' || is_line_end(letter); }

template <typename IsEnd>
std::string_view take_until(std::string_view& text, IsEnd is_end) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  const std::string_view taken(text.begin(), std::ranges::find_if(text, is_end));
  text.remove_prefix(taken.size());
  return trim(taken);
}

bool starts_microsoft_nan(std::string_view text) {
  return text.starts_with("#IN") || text.starts_with("#QNAN") || text.starts_with("#SNAN");
}

}  // namespace

std::string_view text_of(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  while (!bytes.empty() && (bytes.back() == '\0' || bytes.back() == '\x1A' || is_space(bytes.back()))) {
    bytes.remove_suffix(1);
  }
  return bytes;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_line(std::string_view& text) { return take_until(text, is_line_end); }
std::string_view take_word(std::string_view& text) { return take_until(text, is_space); }

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc()) return std::nullopt;
  const std::string_view rest = word.substr(static_cast<std::size_t>(end - word.data()));
  if (starts_microsoft_nan(rest)) return std::numeric_limits<double>::quiet_NaN();
  return rest.empty() ? std::optional(number) : std::nullopt;
}

std::string_view without_comment(std::string_view numbers) {
  std::size_t at = numbers.find('#');
  while (at != numbers.npos && at > 0 && numbers[at - 1] == '.' && starts_microsoft_nan(numbers.substr(at))) {
    at = numbers.find('#', at + 1);
  }
  return trim(numbers.substr(0, at));
}

std::string unescaped(std::string_view name) {
  std::string plain;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (!name.substr(i).starts_with("\\ ")) plain += name[i];
  }
  return plain;
}

}  // namespace offstage::import
