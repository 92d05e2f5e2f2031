// Text from files, made safe for a terminal.
#pragma once

#include <string>
#include <string_view>

namespace offstage {

// One line, in which whatever a terminal would act on is written as an escape such as \n or \u202e: control codes,
// line and paragraph separators, and the controls of direction. A byte that is not UTF-8 becomes one such as \xff.
std::string printable(std::string_view text);

}  // namespace offstage
