// The hash that names a file in the API.
#pragma once

#include <string>
#include <string_view>

namespace offstage {

// 64 hexadecimal digits in lower case.
std::string sha256(std::string_view bytes);

}  // namespace offstage
