// Text from files, made fit for a protobuf string.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace offstage {

// Bytes that are not UTF-8 become U+FFFD: a peer refuses a whole message for one of them. Text longer than `max_bytes`
// is cut there, and ends in "...".
std::string valid_utf8(std::string_view text, std::size_t max_bytes = std::string::npos);

}  // namespace offstage
