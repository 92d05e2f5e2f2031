#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/json_util.h>

#include <nlohmann/json.hpp>
#include <vector>

#include "client/lib/json.h"
#include "common/error.h"
#include "common/text.h"

namespace offstage::client {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Json = nlohmann::ordered_json;

constexpr std::size_t kShortLine = 90;

// The option has another name from protobuf 26 on.
template <typename Options>
void print_zeros(Options& options) {
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
}

std::string one_line(const Json& value) {
  return printable(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Json plain_message(Json object, const Descriptor& type);

// Protobuf quotes 64-bit integers, for JavaScript's sake.
Json plain_value(Json value, const FieldDescriptor& field) {
  if (field.message_type() != nullptr) return plain_message(std::move(value), *field.message_type());
  const bool quoted =
      field.cpp_type() == FieldDescriptor::CPPTYPE_UINT64 || field.cpp_type() == FieldDescriptor::CPPTYPE_INT64;
  return quoted ? Json::parse(value.get<std::string>()) : value;
}

// With the fields in the order of the proto file. Maps stay as they are, since the bytes of a job's assets must not be
// lost.
Json plain_message(Json object, const Descriptor& type) {
  Json plain = Json::object();
  for (int i = 0; i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const auto found = object.find(std::string(field.name()));
    if (found == object.end() || (field.type() == FieldDescriptor::TYPE_BYTES && field.name() == "data")) continue;
    if (!field.is_repeated()) {
      *found = plain_value(std::move(*found), field);
    } else if (!field.is_map()) {
      for (Json& item : *found) item = plain_value(std::move(item), field);
    }
    plain[found.key()] = std::move(*found);
  }
  return plain;
}

// What is short stays on one line, where a library's layout would give each number of a matrix its own.
std::string laid_out(const Json& value, std::size_t depth) {
  if (value.is_primitive() || value.empty()) return one_line(value);
  std::vector<std::string> items;
  for (const auto& item : value.items()) {
    items.push_back((value.is_object() ? json_string(item.key()) + ": " : "") + laid_out(item.value(), depth + 1));
  }
  const std::string_view ends = value.is_object() ? "{}" : "[]";
  std::string line = fmt::format("{}{}{}", ends[0], fmt::join(items, ", "), ends[1]);
  if (depth > 0 && line.size() <= kShortLine) return line;
  const std::string margin = "\n" + std::string(2 * depth, ' ');
  return fmt::format("{}{}  {}{}{}", ends[0], margin, fmt::join(items, "," + margin + "  "), margin, ends[1]);
}

}  // namespace

std::string to_json(const google::protobuf::Message& message, JsonStyle style) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  if (style == JsonStyle::kLine) print_zeros(options);
  std::string text;
  if (const auto status = google::protobuf::util::MessageToJsonString(message, &text, options); !status.ok()) {
    throw Error(Reason::kInvalidJob, "cannot write JSON: " + std::string(status.message()));
  }
  const Json plain = plain_message(Json::parse(text), *message.GetDescriptor());
  return style == JsonStyle::kLine ? one_line(plain) : laid_out(plain, 0);
}

std::string json_string(std::string_view text) { return one_line(Json(text)); }

}  // namespace offstage::client
