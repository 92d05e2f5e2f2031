// The options of offstage-server.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "server/context.h"

namespace offstage::server {

struct CommandLine {
  Options options;
  std::string host = "127.0.0.1";
  uint16_t port = 50051;
  bool exit_with_stdin = false;
  bool quiet = false;
};

// Gives an exit status instead, after printing help, the version or what is wrong.
std::variant<CommandLine, int> parse_command_line(int argc, char** argv);

}  // namespace offstage::server
