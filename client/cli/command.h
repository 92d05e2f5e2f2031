// Subcommands and their options as plain data, so that only main.cpp sees the parser.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/error.h"

namespace offstage::cli {

// The command line itself is wrong: exit status 2. Any other error gives 1.
class UsageError : public Error {
 public:
  explicit UsageError(const std::string& message) : Error(Reason::kInvalidJob, message) {}
};

struct Option {
  std::string names;  // Such as "-o,--output".
  std::string value;  // How the help shows its value. Empty for a flag.
  std::string help;
  // Called each time the option is given. What it throws is reported as wrong usage, after the option's name.
  std::function<void(const std::string&)> take;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

struct Command {
  std::string name;
  std::string summary;
  std::string operand;  // How the help shows the arguments that are not options.
  std::size_t least_operands = 0;
  std::size_t most_operands = 0;
  std::vector<OptionGroup> groups;
  std::function<int(const std::vector<std::string>& operands)> run;  // Returns the exit status.
};

Command render_command();
Command preview_command();
Command check_command();
Command compare_command();
Command info_command();

}  // namespace offstage::cli
