#include "server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <algorithm>
#include <string>

namespace offstage::server {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("offstage-server", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  std::string line(message);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 127; }, ' ');
  logger().log(level, spdlog::string_view_t(line));
}

}  // namespace

void log_info(std::string_view message) { write(spdlog::level::info, message); }

void log_warning(std::string_view message) { write(spdlog::level::warn, message); }

void quieten_log() { logger().set_level(spdlog::level::warn); }

}  // namespace offstage::server
