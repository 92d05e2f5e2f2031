#include "client/cli/values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "client/cli/command.h"

namespace offstage::cli {
namespace {

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::optional<double> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (code != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

void refuse_value(std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("expected {}, found \"{}\"", expected, text));
}

void refuse_choice(std::string_view text, std::string_view choices) {
  refuse_value(text, fmt::format("one of {}", fmt::join(split(choices, '|'), ", ")));
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

double parse_number(std::string_view text, double least, double most) {
  const std::optional<double> value = to_number(text);
  if (value && *value >= least && *value <= most) return *value;
  if (least == -kUnlimited) refuse_value(text, "a finite number");
  if (most == kUnlimited) refuse_value(text, fmt::format("a finite number of at least {}", least));
  refuse_value(text, fmt::format("a number from {} to {}", least, most));
}

double parse_positive(std::string_view text) {
  const std::optional<double> value = to_number(text);
  if (!value || *value <= 0) refuse_value(text, "a finite number above 0");
  return *value;
}

uint32_t parse_whole(std::string_view text, uint32_t least, uint32_t most) {
  const std::optional<double> value = to_number(text);
  if (!value || *value < least || *value > most || *value != std::floor(*value)) {
    refuse_value(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<uint32_t>(*value);
}

std::pair<uint32_t, uint32_t> parse_size(std::string_view text) {
  constexpr uint32_t kMaxSize = 16384;
  const std::vector<std::string> sides = split(lower_case(text), 'x');
  try {
    if (sides.size() != 2) refuse_value(text, "two sides");
    return {parse_whole(sides[0], 1, kMaxSize), parse_whole(sides[1], 1, kMaxSize)};
  } catch (const UsageError&) {
    refuse_value(text, fmt::format("WIDTHxHEIGHT, each from 1 to {}", kMaxSize));
  }
}

std::vector<double> parse_numbers(std::string_view text, std::string_view form, std::size_t least, std::size_t most) {
  const std::vector<std::string> parts = split(text, ',');
  std::vector<double> values;
  for (const std::string& part : parts) {
    if (const std::optional<double> value = to_number(part)) values.push_back(*value);
  }
  if (values.size() != parts.size() || values.size() < least || values.size() > most) {
    refuse_value(text, fmt::format("{} as finite numbers", form));
  }
  return values;
}

int parse_choice(std::string_view text, std::string_view choices) {
  const std::vector<std::string> names = split(choices, '|');
  const auto found = std::ranges::find(names, lower_case(trim(text)));
  if (found == names.end()) refuse_choice(text, choices);
  return static_cast<int>(found - names.begin());
}

}  // namespace offstage::cli
