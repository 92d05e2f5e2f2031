#include "server/observe/log.h"

#include <fmt/format.h>
#include <grpc/support/log.h>
#include <grpcpp/version_info.h>
#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <nlohmann/json.hpp>

#include "proto/utf8.h"

namespace offstage::server {
namespace {

constexpr std::size_t kMaxValueBytes = 2000;

struct Log {
  Log() { use(LogFormat::kText); }

  void use(LogFormat chosen) {
    format = chosen;
    const std::string time = "%Y-%m-%dT%H:%M:%S.%eZ";
    logger.set_pattern(
        format == LogFormat::kJson ? R"({"time":")" + time + R"(","level":"%l",%v})" : "time=" + time + " level=%l %v",
        spdlog::pattern_time_type::utc);
  }

  LogFormat format = LogFormat::kText;
  spdlog::logger logger{"offstage-server", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
};

// Never destroyed: gRPC's threads may log while the process exits.
Log& the_log() {
  static Log& instance = *new Log;
  return instance;
}

// Either way, what could end a line or a field, or steer a terminal, is escaped.
std::string escaped(LogFormat format, std::string_view value) {
  const std::string text = valid_utf8(value, kMaxValueBytes);
  if (format == LogFormat::kJson) return nlohmann::json(text).dump(-1, ' ', true);
  const std::string in_quotes = fmt::format("{:?}", text);
  const bool bare = !text.empty() && in_quotes.size() == text.size() + 2 && text.find_first_of(" =") == text.npos;
  return bare ? text : in_quotes;
}

std::string formatted(LogFormat format, const LogField& field) {
  std::string value;
  if (const auto* text = std::get_if<std::string>(&field.value)) value = escaped(format, *text);
  if (const auto* count = std::get_if<uint64_t>(&field.value)) value = std::to_string(*count);
  if (const auto* number = std::get_if<double>(&field.value)) value = fmt::format("{:.3f}", *number);
  return format == LogFormat::kJson ? fmt::format("\"{}\":{}", field.name, value)
                                    : fmt::format("{}={}", field.name, value);
}

void write(spdlog::level::level_enum level, std::string_view message, const LogFields& fields) {
  Log& log = the_log();
  if (!log.logger.should_log(level)) return;
  std::string line = formatted(log.format, {"message", std::string(message)});
  for (const LogField& field : fields)
    line += (log.format == LogFormat::kJson ? "," : " ") + formatted(log.format, field);
  log.logger.log(level, spdlog::string_view_t(line));
}

}  // namespace

void configure_log(LogFormat format, bool quiet) {
  the_log().use(format);
  if (quiet) the_log().logger.set_level(spdlog::level::warn);
#if GRPC_CPP_VERSION_MINOR < 65  // Later releases have no such hook.
  gpr_set_log_function([](gpr_log_func_args* entry) {
    write(entry->severity == GPR_LOG_SEVERITY_ERROR ? spdlog::level::warn : spdlog::level::info, entry->message,
          {{"source", "grpc"}});
  });
#endif
}

void log_info(std::string_view message, const LogFields& fields) { write(spdlog::level::info, message, fields); }

void log_warning(std::string_view message, const LogFields& fields) { write(spdlog::level::warn, message, fields); }

void log_error(std::string_view message, const LogFields& fields) { write(spdlog::level::err, message, fields); }

}  // namespace offstage::server
