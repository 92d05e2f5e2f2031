// The options of offstage-server.
#pragma once

#include <variant>

#include "server/context.h"
#include "server/observe/log.h"
#include "server/rpc/access.h"

namespace offstage::server {

struct CommandLine {
  Options options;
  Access access;
  LogFormat log_format = LogFormat::kText;
  bool exit_with_stdin = false;
  bool quiet = false;
};

// Gives an exit status instead, after printing help, the version or what is wrong.
std::variant<CommandLine, int> parse_command_line(int argc, char** argv);

}  // namespace offstage::server
