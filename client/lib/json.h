// The API's messages in protobuf's JSON form, with errors and a layout that suit people.
#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace offstage::client {

// Enum values may be in any letter case. Throws kInvalidJob with the field's path and what was expected; an unknown or
// repeated field is an error.
void parse_json(std::string_view text, google::protobuf::Message& message);

enum class JsonStyle : uint8_t {
  kFile,  // Indented, with only the fields that are set.
  kLine,  // One line, with zeros and empty lists too.
};

// Fields have their names in the proto, 64-bit integers are numbers, and bytes outside a job's assets are left out.
std::string to_json(const google::protobuf::Message& message, JsonStyle style);

// With its quotation marks. Here and above, whatever a terminal would act on is written as an escape.
std::string json_string(std::string_view text);

}  // namespace offstage::client
