#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "client/lib/json.h"
#include "common/error.h"

namespace offstage::client {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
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

void read_message(const json& value, Message& message, const std::string& path);

// Sets a single field, or adds to a repeated one.
void read_value(const json& value, Message& message, const FieldDescriptor& field, const std::string& path) {
  using google::protobuf::Reflection;
  const Reflection& access = *message.GetReflection();
  const bool list = field.is_repeated();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return read_message(value, list ? *access.AddMessage(&message, &field) : *access.MutableMessage(&message, &field),
                          path);
    case FieldDescriptor::CPPTYPE_STRING:
      if (!value.is_string()) expected(path, "a string in quotation marks", value);
      if (list) return access.AddString(&message, &field, value.get<std::string>());
      return access.SetString(&message, &field, value.get<std::string>());
    case FieldDescriptor::CPPTYPE_BOOL:
      if (!value.is_boolean()) expected(path, "true or false", value);
      return (access.*(list ? &Reflection::AddBool : &Reflection::SetBool))(&message, &field, value.get<bool>());
    case FieldDescriptor::CPPTYPE_ENUM:
      return (access.*(list ? &Reflection::AddEnumValue : &Reflection::SetEnumValue))(&message, &field,
                                                                                      enum_value(value, field, path));
    case FieldDescriptor::CPPTYPE_UINT32:
      return (access.*(list ? &Reflection::AddUInt32 : &Reflection::SetUInt32))(&message, &field,
                                                                                whole_number(value, path));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return (access.*(list ? &Reflection::AddDouble : &Reflection::SetDouble))(
          &message, &field, number(value, path, "a finite number", std::numeric_limits<double>::max()));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return (access.*(list ? &Reflection::AddFloat : &Reflection::SetFloat))(
          &message, &field,
          static_cast<float>(number(value, path, "a finite number", std::numeric_limits<float>::max())));
    default:
      throw Error(Reason::kInternal, fmt::format("{}: no job has a field of this type", path));
  }
}

// Only `assets` is a map. Programs write it, so protobuf's own terse errors will do.
void read_map(const json& value, Message& message, const FieldDescriptor& field, const std::string& path) {
  const std::unique_ptr<Message> part(message.New());
  const auto status = google::protobuf::util::JsonStringToMessage(json{{field.name(), value}}.dump(), part.get());
  if (!status.ok()) refuse(path, std::string(status.message()));
  message.MergeFrom(*part);
}

const FieldDescriptor& find_field(const Message& message, const std::string& name, const std::string& path) {
  std::vector<std::string_view> names;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor& field = *message.GetDescriptor()->field(i);
    if (field.name() == name || field.json_name() == name) return field;
    names.emplace_back(field.name());
  }
  refuse(path, fmt::format("unknown field; expected one of {}", fmt::join(names, ", ")));
}

void read_message(const json& value, Message& message, const std::string& path) {
  if (!value.is_object()) expected(path, "an object in { }", value);
  std::set<const FieldDescriptor*> given;
  for (const auto& item : value.items()) {
    const std::string inner = path.empty() ? item.key() : path + "." + item.key();
    const FieldDescriptor& field = find_field(message, item.key(), inner);
    if (!given.insert(&field).second) refuse(inner, "given twice, in two spellings");
    if (item.value().is_null()) continue;
    if (const auto* choice = field.real_containing_oneof()) {
      if (const auto* other = message.GetReflection()->GetOneofFieldDescriptor(message, choice)) {
        refuse(inner, fmt::format("expected only one of {} and {}", other->name(), field.name()));
      }
    }
    if (field.is_map()) {
      read_map(item.value(), message, field, inner);
    } else if (!field.is_repeated()) {
      read_value(item.value(), message, field, inner);
    } else if (!item.value().is_array()) {
      expected(inner, "a list in [ ]", item.value());
    } else {
      for (std::size_t i = 0; i < item.value().size(); ++i) {
        read_value(item.value()[i], message, field, fmt::format("{}[{}]", inner, i));
      }
    }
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

void parse_json(std::string_view text, Message& message) {
  SyntaxCheck check(text);
  json::sax_parse(text, &check);
  message.Clear();
  read_message(json::parse(text), message, "");
}

std::string json_string(std::string_view text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace offstage::client
