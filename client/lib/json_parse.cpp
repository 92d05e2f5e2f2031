// Protobuf fills the message. What is here finds mistakes first, since its own errors do not say what was expected,
// differ between its releases, and let NaN and repeated fields through.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "client/lib/json.h"
#include "common/error.h"

namespace offstage::client {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using nlohmann::json;

constexpr int kMaxDepth = 32;

[[noreturn]] void refuse(const std::string& path, std::string_view problem) {
  throw Error(Reason::kInvalidJob, path.empty() ? std::string(problem) : fmt::format("{}: {}", path, problem));
}

[[noreturn]] void expected(const std::string& path, std::string_view what, const json& value) {
  const std::string found = value.is_object() ? "an object" : value.is_array() ? "a list" : value.dump(-1, ' ', true);
  refuse(path, fmt::format("expected {}, found {:.60}", what, found));
}

// The protobuf form allows a number to be quoted.
double number(const json& value, const std::string& path, std::string_view what, double limit) {
  double result = std::numeric_limits<double>::quiet_NaN();
  if (value.is_number()) result = value.get<double>();
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, result).ptr != end) expected(path, what, value);
  }
  if (!(std::abs(result) <= limit)) expected(path, what, value);
  return result;
}

uint32_t whole_number(const json& value, const std::string& path) {
  constexpr std::string_view kWhat = "a whole number from 0 to 4294967295";
  const double result = number(value, path, kWhat, std::numeric_limits<uint32_t>::max());
  if (result < 0 || result != std::floor(result)) expected(path, kWhat, value);
  return static_cast<uint32_t>(result);
}

int enum_value(const json& value, const FieldDescriptor& field, const std::string& path) {
  std::string name = value.is_string() ? value.get<std::string>() : "";
  for (char& letter : name) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  std::vector<std::string_view> names;
  for (int i = 0; i < field.enum_type()->value_count(); ++i) {
    const auto* choice = field.enum_type()->value(i);
    if (choice->name() == name || value == choice->number()) return choice->number();
    if (choice->number() != 0) names.emplace_back(choice->name());
  }
  expected(path, fmt::format("one of {}", fmt::join(names, ", ")), value);
}

void check_message(json& value, const Descriptor& type, const std::string& path);

// Leaves numbers and enums in the one spelling that every release of protobuf reads alike.
void check_value(json& value, const FieldDescriptor& field, const std::string& path) {
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      check_message(value, *field.message_type(), path);
      break;
    case FieldDescriptor::CPPTYPE_STRING:
      if (!value.is_string()) expected(path, "a string in quotation marks", value);
      break;
    case FieldDescriptor::CPPTYPE_BOOL:
      if (!value.is_boolean()) expected(path, "true or false", value);
      break;
    case FieldDescriptor::CPPTYPE_ENUM:
      value = enum_value(value, field, path);
      break;
    case FieldDescriptor::CPPTYPE_UINT32:
      value = whole_number(value, path);
      break;
    case FieldDescriptor::CPPTYPE_DOUBLE:
      value = number(value, path, "a finite number", std::numeric_limits<double>::max());
      break;
    case FieldDescriptor::CPPTYPE_FLOAT:
      value = number(value, path, "a finite number", std::numeric_limits<float>::max());
      break;
    default:
      break;
  }
}

const FieldDescriptor& find_field(const Descriptor& type, const std::string& name, const std::string& path) {
  std::vector<std::string_view> names;
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    if (field.name() == name || field.json_name() == name) return field;
    names.emplace_back(field.name());
  }
  refuse(path, fmt::format("unknown field; expected one of {}", fmt::join(names, ", ")));
}

// A mesh's numbers may be in a row for each vertex or triangle.
void join_rows(json& list, const std::string& path) {
  if (list.empty() || !list.front().is_array()) return;
  json numbers = json::array();
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (!list[i].is_array() || list[i].size() != list.front().size())
      expected(fmt::format("{}[{}]", path, i), fmt::format("{} numbers, as in the first row", list.front().size()),
               list[i]);
    numbers.insert(numbers.end(), list[i].begin(), list[i].end());
  }
  if (path.ends_with("indices") && list.front().size() != 3)
    refuse(path, fmt::format("expected triangles, found rows of {} numbers", list.front().size()));
  list = std::move(numbers);
}

void check_field(json& value, const FieldDescriptor& field, const std::string& path) {
  if (field.is_map()) {
    if (!value.is_object()) expected(path, "an object in { }", value);
    for (const auto& item : value.items()) {
      check_value(item.value(), *field.message_type()->map_value(), path + "." + item.key());
    }
  } else if (field.is_repeated()) {
    if (!value.is_array()) expected(path, "a list in [ ]", value);
    if (field.containing_type()->name() == "Mesh") join_rows(value, path);
    for (std::size_t i = 0; i < value.size(); ++i) check_value(value[i], field, fmt::format("{}[{}]", path, i));
  } else {
    check_value(value, field, path);
  }
}

void check_message(json& value, const Descriptor& type, const std::string& path) {
  if (!value.is_object()) expected(path, "an object in { }", value);
  std::set<const FieldDescriptor*> given;
  std::map<const google::protobuf::OneofDescriptor*, std::string_view> chosen;
  for (const auto& item : value.items()) {
    const std::string inner = path.empty() ? item.key() : path + "." + item.key();
    const FieldDescriptor& field = find_field(type, item.key(), inner);
    if (!given.insert(&field).second) refuse(inner, "given twice, in two spellings");
    if (item.value().is_null()) continue;
    if (const auto* choice = field.real_containing_oneof(); choice && !chosen.emplace(choice, field.name()).second) {
      refuse(inner, fmt::format("expected only one of {} and {}", chosen[choice], field.name()));
    }
    check_field(item.value(), field, inner);
  }
}

// The usual slips, which the parser reports only as an unexpected character. `at` is that character's index.
std::string_view known_slip(std::string_view text, std::size_t at) {
  constexpr std::string_view kSpace = " \t\r\n";
  if (text.find_first_not_of(kSpace) == std::string_view::npos) return "nothing";
  if (at >= text.size()) return "";
  const std::string_view rest = text.substr(at);
  const std::size_t previous = text.substr(0, at).find_last_not_of(kSpace);
  const bool after_comma = previous != std::string_view::npos && text[previous] == ',';
  if (after_comma && (rest.starts_with('}') || rest.starts_with(']'))) return "a comma before a closing bracket";
  if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with("# ")) return "a comment";
  if (rest.starts_with("NaN") || rest.starts_with("Infinity")) return "a number that is not finite";
  return "";
}

// A first pass over the text. The parser alone would name no field in its errors, and would keep the last of two equal
// keys without a word.
class SyntaxCheck final : public json::json_sax_t {
 public:
  explicit SyntaxCheck(std::string_view text) : text_(text) {}

  bool start_object(std::size_t /*size*/) override { return open({}); }
  bool start_array(std::size_t /*size*/) override { return open({.is_list = true}); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    levels_.back().key = name;
    if (!levels_.back().keys.insert(name).second) refuse(path(), "given twice in one object");
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/, const json::exception& error) override {
    const std::size_t at = std::max<std::size_t>(position, 1) - 1;
    if (const std::string_view slip = known_slip(text_, at); !slip.empty()) {
      refuse(path(), fmt::format("expected JSON, found {} in line {}", slip,
                                 1 + std::ranges::count(text_.substr(0, at), '\n')));
    }
    const std::string_view message = error.what();
    refuse(path(), fmt::format("expected JSON in UTF-8: {}", message.substr(message.find(' ') + 1, 300)));
  }
  bool null() override { return end_value(); }
  bool boolean(bool /*value*/) override { return end_value(); }
  bool number_integer(number_integer_t /*value*/) override { return end_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return end_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return end_value(); }
  bool string(string_t& /*value*/) override { return end_value(); }
  bool binary(binary_t& /*value*/) override { return end_value(); }

 private:
  struct Level {
    bool is_list = false;
    std::size_t values = 0;
    std::string key;  // Of the value being read, if any.
    std::set<std::string> keys;
  };

  bool open(Level level) {
    if (levels_.size() == kMaxDepth) refuse("", fmt::format("brackets are nested more than {} deep", kMaxDepth));
    levels_.push_back(std::move(level));
    return true;
  }
  bool close() {
    levels_.pop_back();
    return end_value();
  }
  bool end_value() {
    if (levels_.empty()) return true;
    ++levels_.back().values;
    levels_.back().key.clear();
    return true;
  }
  std::string path() const {
    std::string text;
    for (const Level& level : levels_) {
      if (level.is_list) text += fmt::format("[{}]", level.values);
      if (!level.key.empty()) text += (text.empty() ? "" : ".") + level.key;
    }
    return text;
  }

  std::string_view text_;
  std::vector<Level> levels_;
};

}  // namespace

void parse_json(std::string_view text, google::protobuf::Message& message) {
  SyntaxCheck check(text);
  json::sax_parse(text, &check);
  json root = json::parse(text);
  check_message(root, *message.GetDescriptor(), "");
  message.Clear();
  const auto status = google::protobuf::util::JsonStringToMessage(root.dump(), &message);
  if (!status.ok()) refuse("", std::string(status.message()));
}

}  // namespace offstage::client
