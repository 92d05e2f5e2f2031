#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/json_util.h>

#include <cmath>
#include <vector>

#include "client/lib/json.h"

namespace offstage::client {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

constexpr std::size_t kShortLine = 90;

template <typename Number>
std::string real(Number value) {
  if (std::isfinite(value)) return fmt::format("{}", value);
  return std::isnan(value) ? "\"NaN\"" : value > 0 ? "\"Infinity\"" : "\"-Infinity\"";
}

// In a file, what is short stays on one line.
std::string enclose(char open, const std::vector<std::string>& items, char close, JsonStyle style, int depth) {
  std::string line = fmt::format("{}{}{}", open, fmt::join(items, style == JsonStyle::kLine ? "," : ", "), close);
  if (style == JsonStyle::kLine || (depth > 0 && line.size() <= kShortLine) || items.empty()) return line;
  const std::string margin = "\n" + std::string(2 * depth, ' ');
  const std::string separator = "," + margin + "  ";
  return fmt::format("{}{}  {}{}{}", open, margin, fmt::join(items, separator), margin, close);
}

std::string print_message(const Message& message, JsonStyle style, int depth);

// `index` is for a repeated field.
std::string print_value(const Message& message, const FieldDescriptor* field, int index, JsonStyle style, int depth) {
  const auto& access = *message.GetReflection();
  const bool list = field->is_repeated();
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      // The brackets keep windows.h's GetMessage macro out of it.
      return print_message(
          list ? access.GetRepeatedMessage(message, field, index) : (access.GetMessage)(message, field), style, depth);
    case FieldDescriptor::CPPTYPE_STRING:
      return json_string(list ? access.GetRepeatedString(message, field, index) : access.GetString(message, field));
    case FieldDescriptor::CPPTYPE_ENUM:
      return json_string(
          (list ? access.GetRepeatedEnum(message, field, index) : access.GetEnum(message, field))->name());
    case FieldDescriptor::CPPTYPE_BOOL:
      return fmt::to_string(list ? access.GetRepeatedBool(message, field, index) : access.GetBool(message, field));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return real(list ? access.GetRepeatedDouble(message, field, index) : access.GetDouble(message, field));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return real(list ? access.GetRepeatedFloat(message, field, index) : access.GetFloat(message, field));
    case FieldDescriptor::CPPTYPE_INT32:
      return fmt::to_string(list ? access.GetRepeatedInt32(message, field, index) : access.GetInt32(message, field));
    case FieldDescriptor::CPPTYPE_INT64:
      return fmt::to_string(list ? access.GetRepeatedInt64(message, field, index) : access.GetInt64(message, field));
    case FieldDescriptor::CPPTYPE_UINT32:
      return fmt::to_string(list ? access.GetRepeatedUInt32(message, field, index) : access.GetUInt32(message, field));
    case FieldDescriptor::CPPTYPE_UINT64:
      break;
  }
  return fmt::to_string(list ? access.GetRepeatedUInt64(message, field, index) : access.GetUInt64(message, field));
}

std::string print_field(const Message& message, const FieldDescriptor* field, JsonStyle style, int depth) {
  if (!field->is_repeated()) return print_value(message, field, 0, style, depth);
  const auto& access = *message.GetReflection();
  std::vector<std::string> items;
  for (int i = 0; i < access.FieldSize(message, field); ++i) {
    if (field->is_map()) {
      const Message& entry = access.GetRepeatedMessage(message, field, i);
      std::string asset;  // Only a job's assets are a map, and their bytes must not be lost.
      (void)google::protobuf::util::MessageToJsonString(
          (entry.GetReflection()->GetMessage)(entry, entry.GetDescriptor()->field(1)), &asset);
      items.push_back(print_value(entry, entry.GetDescriptor()->field(0), 0, style, depth + 1) + ": " + asset);
    } else {
      items.push_back(print_value(message, field, i, style, depth + 1));
    }
  }
  return field->is_map() ? enclose('{', items, '}', style, depth) : enclose('[', items, ']', style, depth);
}

std::string print_message(const Message& message, JsonStyle style, int depth) {
  const auto& access = *message.GetReflection();
  std::vector<std::string> items;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    const bool set = field->is_repeated() ? access.FieldSize(message, field) > 0 : access.HasField(message, field);
    if (field->type() == FieldDescriptor::TYPE_BYTES) continue;
    if (!set && (style == JsonStyle::kFile || field->has_presence())) continue;
    items.push_back(fmt::format("\"{}\":{}{}", field->name(), style == JsonStyle::kFile ? " " : "",
                                print_field(message, field, style, depth + 1)));
  }
  return enclose('{', items, '}', style, depth);
}

}  // namespace

std::string to_json(const Message& message, JsonStyle style) { return print_message(message, style, 0); }

}  // namespace offstage::client
