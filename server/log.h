// The server's log, on standard error. A message is one line, whatever text from users it holds.
#pragma once

#include <string_view>

namespace offstage::server {

void log_info(std::string_view message);
void log_warning(std::string_view message);

// Leaves only the warnings.
void quieten_log();

}  // namespace offstage::server
