#include "renderer/import/mesh_files/ply_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

[[noreturn]] void fail(std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the PLY file {}", problem));
}

[[noreturn]] void fail_of_surplus(const PlyElement& element) {
  fail(fmt::format("has more data than the {} rows of {} that its header counts", element.count, quote(element.name)));
}

std::size_t words_on_first_line(std::string_view text) {
  std::size_t words = 0;
  for (std::string_view line = take_line(text); !take_word(line).empty();) ++words;
  return words;
}

template <typename T>
double load(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
constexpr PlyType type(std::string_view name, std::string_view alias) {
  return {name, alias, sizeof(T), std::is_integral_v<T>, load<T>};
}

constexpr std::array kTypes{type<int8_t>("char", "int8"),    type<uint8_t>("uchar", "uint8"),
                            type<int16_t>("short", "int16"), type<uint16_t>("ushort", "uint16"),
                            type<int32_t>("int", "int32"),   type<uint32_t>("uint", "uint32"),
                            type<float>("float", "float32"), type<double>("double", "float64")};

const PlyType* find_type(std::string_view name) {
  const auto found = std::ranges::find_if(kTypes, [&](const PlyType& t) { return t.name == name || t.alias == name; });
  if (found == kTypes.end()) fail(fmt::format("has a property of the unknown type {}", quote(name)));
  return &*found;
}

}  // namespace

std::optional<std::size_t> PlyElement::find(std::initializer_list<std::string_view> names, bool list) const {
  for (std::size_t i = 0; i < properties.size(); ++i) {
    const std::string folded = folded_name(properties[i].name);
    if (std::ranges::count(names, folded) > 0 && (properties[i].length_type != nullptr) == list) return i;
  }
  return std::nullopt;
}

PlyFile::PlyFile(Context& context, std::string_view bytes) : context_(context), bytes_(bytes) {
  const std::size_t end = bytes.find("end_header");
  const std::size_t line_end = bytes.find_first_of("\r\n", end);
  if (line_end == std::string_view::npos) fail("is truncated: its header has no end");
  rest_ = bytes.substr(line_end + (bytes.substr(line_end, 2) == "\r\n" ? 2 : 1));

  read_header(bytes.substr(0, end));
  if (format_ != "ascii") return;

  rest_ = text_of(rest_);
  uint64_t lines = 0;
  for (std::string_view text = rest_; !take_line(text).empty();) ++lines;
  uint64_t rows = 0;
  for (const PlyElement& element : elements_) rows += element.count;
  if (lines != rows) lines_ = lines < rows ? Lines::kFewer : Lines::kMore;
}

void PlyFile::read_header(std::string_view header) {
  while (!header.empty()) {
    std::string_view line = take_line(header);
    const std::string_view keyword = take_word(line);
    const std::string_view first = take_word(line);
    if (keyword == "format") {
      format_ = first;
    } else if (keyword == "element") {
      const double count = parse_number(take_word(line)).value_or(-1);
      if (!(count >= 0)) fail(fmt::format("has no count for the element {}", quote(first)));
      if (count > static_cast<double>(rest_.size())) {
        fail(fmt::format("is truncated: {} bytes cannot hold {} rows of {}", rest_.size(), count, quote(first)));
      }
      elements_.push_back({.name = first, .count = static_cast<uint64_t>(count)});
    } else if (keyword == "property" && !elements_.empty()) {
      PlyProperty& property = elements_.back().properties.emplace_back();
      if (first == "list") property.length_type = find_type(take_word(line));
      property.type = find_type(first == "list" ? take_word(line) : first);
      property.name = take_word(line);
    } else if (!elements_.empty() && !keyword.empty() && folded_name(keyword) != "comment" && keyword != "obj_info") {
      // It may be a property, without which every row would be misread. Some exporters put free text higher up.
      fail(fmt::format("has a header line that starts with {}: expected element, property or comment", quote(keyword)));
    }
  }
  std::erase_if(elements_, [](const PlyElement& element) { return element.properties.empty(); });
  if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian") {
    fail(fmt::format("has the unknown format {}", quote(format_)));
  }
}

bool PlyFile::has_uncounted_row(const PlyElement& element) {
  // Point clouds often end their header with an element of no faces, so further rows may be of either.
  const std::span later(&element + 1, elements_.data() + elements_.size());
  if (std::ranges::any_of(later, [](const PlyElement& other) { return other.count > 0; })) return false;
  if (format_ == "ascii") {
    if (line_.empty() && rest_.empty()) return false;
    if (!later.empty() && words_on_first_line(rest_) != element.properties.size()) return false;
    if (lines_ == Lines::kFewer)
      fail(fmt::format("has more numbers than its header counts, on line {}", line_number()));
  } else if (rows_read_ == element.count ? text_of(rest_).empty() : rest_.empty()) {
    return false;
  } else if (!later.empty()) {
    fail_of_surplus(element);
  }
  if (rows_read_ == element.count) {
    context_.warn([&] {
      return fmt::format("the header counts {} rows of {}, but more follow, and are read too", element.count,
                         quote(element.name));
    });
  }
  return true;
}

const PlyRow* PlyFile::next_row(const PlyElement& element) {
  if (rows_read_ >= element.count && !has_uncounted_row(element)) {
    rows_read_ = 0;
    return nullptr;
  }
  if (line_.empty() && format_ == "ascii") line_ = take_line(rest_);
  row_.resize(element.properties.size());
  for (std::size_t i = 0; i < row_.size(); ++i) {
    const PlyProperty& property = element.properties[i];
    const double length = property.length_type != nullptr ? next(*property.length_type, element) : 1;
    if (!(length >= 0 && length <= std::numeric_limits<uint32_t>::max())) {
      fail(fmt::format("has a list {} of length {}", quote(property.name), length));
    }
    row_[i].clear();
    while (row_[i].size() < static_cast<std::size_t>(length)) row_[i].push_back(next(*property.type, element));
  }
  if (!line_.empty()) end_row(element);
  ++rows_read_;
  return &row_;
}

// The row's line has more on it.
void PlyFile::end_row(const PlyElement& element) {
  if (lines_ == Lines::kFewer) return;
  const auto problem = [&] {
    return fmt::format("has more on line {} than its header gives a row of {}", line_number(), quote(element.name));
  };
  if (lines_ == Lines::kMore) fail(problem() + "; the header may count too few rows");
  if (!std::exchange(warned_of_surplus_, true))
    context_.warn([&] { return fmt::format("the file {}, which is ignored", problem()); });
  line_ = {};
}

std::size_t PlyFile::line_number() const {
  const std::string_view before = bytes_.substr(0, rest_.data() - bytes_.data());
  return static_cast<std::size_t>(std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'))) + 1;
}

double PlyFile::next(const PlyType& type, const PlyElement& element) {
  if (format_ == "ascii") {
    if (line_.empty() && !rest_.empty()) {
      if (lines_ == Lines::kOneForEach)
        fail(fmt::format("has too few numbers on line {} for a row of {}", line_number(), quote(element.name)));
      line_ = take_line(rest_);
    }
    const std::string_view word = take_word(line_);
    if (const std::optional<double> number = parse_number(word)) return *number;
    if (!word.empty())
      fail(fmt::format("has {} on line {}, where {} needs a number", quote(word), line_number(), quote(element.name)));
  } else if (std::array<char, sizeof(double)> bytes{}; rest_.copy(bytes.data(), type.size) == type.size) {
    rest_.remove_prefix(type.size);
    if (format_ == "binary_big_endian") std::ranges::reverse(std::span(bytes).first(std::min(type.size, bytes.size())));
    return type.load(bytes.data());
  }
  if (rows_read_ >= element.count) fail_of_surplus(element);
  fail(fmt::format("is truncated: it ends within its {} rows of {}", element.count, quote(element.name)));
}

}  // namespace offstage::import
