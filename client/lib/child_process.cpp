// Boost.Process starts the child and owns its pipes. What it has no word for is in child_ties_*.h.
#include "client/lib/child_process.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <sstream>
#include <thread>

#ifdef _WIN32
#include "client/lib/child_ties_windows.h"
#else
#include "client/lib/child_ties_linux.h"
#endif
#include "common/error.h"
#include "common/files.h"

namespace offstage::client {

struct ChildProcess::State {
  // Asking reaps a child that has ended, whose id may then pass to another process. So nothing blocks on its end, and
  // it is asked and signalled under one lock.
  template <typename Act>
  bool if_running(const Act& act) {
    const std::lock_guard lock(mutex);
    std::error_code ignored;
    const bool running = child.running(ignored);
    if (running) act();
    return running;
  }

  bool ends_soon() {
    if (!if_running([] {})) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return false;
  }

  std::mutex mutex;
  bp::pipe input;
  bp::pipe output;
  ChildTies ties;
  bp::child child;
};

std::filesystem::path executable_folder() { return std::filesystem::canonical(executable_path()).parent_path(); }

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* list = std::getenv("PATH");
  std::istringstream folders(list != nullptr ? list : "");
  for (std::string folder; std::getline(folders, folder, ChildTies::kPathSeparator);) {
    std::filesystem::path program = path_from_utf8(folder) / (name + ChildTies::kProgramEnding);
    std::error_code ignored;
    if (!folder.empty() && std::filesystem::is_regular_file(program, ignored)) return program;
  }
  return std::nullopt;
}

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments) try
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.child = state.ties.start(program, arguments, state.input, state.output);
} catch (const std::system_error& error) {
  throw Error(Reason::kUnavailable, fmt::format("cannot start \"{}\": {}", to_utf8(program), error.code().message()));
}

ChildProcess::~ChildProcess() {
  kill();
  while (!state_->ends_soon()) {
  }
}

bool ChildProcess::write(std::string_view bytes) try {
  constexpr std::size_t kMostAtOnce = 1 << 20;
  ChildTies::survive_closed_pipes();
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, kMostAtOnce);
    bytes.remove_prefix(state_->input.write(part.data(), static_cast<int>(part.size())));
  }
  return true;
} catch (const std::system_error&) {
  return false;
}

void ChildProcess::close_input() { state_->input.close(); }

std::string ChildProcess::read() {
  std::array<char, 4096> buffer{};
  std::size_t size = 0;
  // Windows delivers an empty write as an empty read.
  for (bool ended = false; (size = state_->output.read(buffer.data(), buffer.size())) == 0 && !ended;) {
    ended = state_->ends_soon();
  }
  return {buffer.data(), size};
}

std::string ChildProcess::wait() {
  while (!state_->ends_soon()) {
  }
  return describe_end(state_->child.native_exit_code());
}

void ChildProcess::ask_to_stop() {
  state_->if_running([&] { ChildTies::ask_to_stop(state_->child, state_->input); });
}

void ChildProcess::kill() {
  state_->if_running([&] { ChildTies::kill(state_->child); });
}

}  // namespace offstage::client
