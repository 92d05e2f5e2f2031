// The server's log, on standard error. An entry is one line, whatever text from users it holds.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace offstage::server {

enum class LogFormat { kText, kJson };

struct LogField {
  std::string_view name;
  std::variant<std::string, uint64_t, double> value;
};
using LogFields = std::vector<LogField>;

// Call it before any thread starts. gRPC's own complaints then become entries too. `quiet` drops those at level info.
void configure_log(LogFormat format, bool quiet);

void log_info(std::string_view message, const LogFields& fields = {});
void log_warning(std::string_view message, const LogFields& fields = {});
void log_error(std::string_view message, const LogFields& fields = {});

}  // namespace offstage::server
