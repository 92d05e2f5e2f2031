// The offstage command.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "client/cli/command.h"
#include "client/cli/console.h"
#include "client/cli/values.h"

namespace offstage::cli {
namespace {

void add_option(CLI::App& app, const std::string& group, const Option& option) {
  const auto take = [&option](const std::string& value) {
    try {
      option.take(value);
    } catch (const Error& error) {
      throw UsageError(fmt::format("{}: {}", option.names.substr(option.names.find("--")), error.what()));
    }
  };
  if (option.value.empty()) {
    app.add_flag_callback(option.names, [take] { take(""); }, option.help)->group(group)->disable_flag_override();
    return;
  }
  const auto take_each = [take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  app.add_option(option.names, CLI::callback_t(take_each), option.help)
      ->type_name(option.value)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group(group);
}

// They are taken from what the parser leaves over, since its own positionals would read a name in [brackets] as a list.
std::vector<std::string> operands_of(const CLI::App& app, const Command& command) {
  const auto mistake = [&](const std::string& text) {
    return UsageError(fmt::format("{} (see offstage {} --help)", text, command.name));
  };
  std::vector<std::string> operands;
  bool options_ended = false;
  for (const std::string& word : app.remaining()) {
    if (options_ended || !word.starts_with('-') || word == "-") {
      operands.push_back(word);
    } else if (word == "--") {
      options_ended = true;
    } else {
      throw mistake(fmt::format("{} is not an option of {}", word.substr(0, word.find('=')), command.name));
    }
  }
  if (operands.size() < command.least_operands) throw mistake(fmt::format("expected {}", app.get_name()));
  if (operands.size() > command.most_operands) {
    throw mistake(
        fmt::format("\"{}\" is one argument too many for {}", operands[command.most_operands], app.get_name()));
  }
  return operands;
}

// Why the parser found a value too few or too many. Its own words are hard to follow.
std::string value_mistake(const Command& command, const std::vector<std::string>& words) {
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      for (const std::string& name : split(option.names, ',')) {
        const auto gives_value = [&](const std::string& word) { return word.starts_with(name + "="); };
        if (option.value.empty() && std::ranges::any_of(words, gives_value)) return name + " takes no value";
        if (option.value.empty() || (words.back() != name && words.back() != name + "=")) continue;
        const bool has_hash = option.value.find('#') != std::string::npos;
        return fmt::format("{} needs a value: {}{}", name, option.value, has_hash ? "; quote a # in a shell" : "");
      }
    }
  }
  return "an option has the wrong number of values";
}

int run_command(const Command& command, int argc, char** argv) {
  CLI::App app(command.summary, "offstage " + command.name + (command.operand.empty() ? "" : " " + command.operand));
  app.allow_windows_style_options(false);
  app.allow_extras();
  app.get_formatter()->column_width(38);
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) add_option(app, group.title, option);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return 0;
  } catch (const CLI::ArgumentMismatch&) {
    throw UsageError(value_mistake(command, {argv, argv + argc}));
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{} (see offstage {} --help)", error.what(), command.name));
  }
  return command.run(operands_of(app, command));
}

std::string overview(const std::vector<Command>& commands) {
  std::string text = "Renders 3D models to pictures, on Direct3D 12.\nUsage: offstage COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:10}{}\n", command.name, command.summary);
  return text + "\nTry: offstage render model.glb -o picture.png\n\"offstage COMMAND --help\" lists the options.\n";
}

int run(int argc, char** argv) {
  const std::vector<Command> commands{
      render_command(), preview_command(), check_command(), compare_command(), info_command(),
  };
  const std::string word = argc > 1 ? argv[1] : "";
  for (const Command& command : commands) {
    if (word == command.name) return run_command(command, argc - 1, argv + 1);
  }
  if (word == "--version") {
    std::cout << "offstage " OFFSTAGE_VERSION "\n";
  } else if (word == "--help" || word == "-h" || word == "help") {
    std::cout << overview(commands);
  } else {
    if (!word.empty()) print_error(fmt::format("\"{}\" is not a command", word));
    std::cerr << overview(commands);
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace offstage::cli

int main(int argc, char** argv) {
  try {
    offstage::cli::catch_interrupts();
    return offstage::cli::run(argc, argv);
  } catch (const offstage::cli::UsageError& error) {
    offstage::cli::print_error(error.what());
    return 2;
  } catch (const offstage::Error& error) {
    offstage::cli::print_error(error);
    return 1;
  } catch (const std::exception& error) {
    offstage::cli::print_error(error.what());
    return 1;
  }
}
