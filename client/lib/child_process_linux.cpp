#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "client/lib/child_process.h"
#include "common/error.h"

namespace offstage::client {

// The child is reaped only on destruction, so its id cannot pass to another process while we might signal it.
struct ChildProcess::State {
  pid_t id = -1;
  int output = -1;
};

std::filesystem::path executable_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments)
    : state_(std::make_unique<State>()) {
  const auto failure = [&](int code) {
    return Error(Reason::kUnavailable,
                 fmt::format("cannot start \"{}\": {}", program.string(), std::generic_category().message(code)));
  };
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  std::array<int, 2> pipe{};
  if (access(program.c_str(), X_OK) != 0 || pipe2(pipe.data(), O_CLOEXEC) != 0) throw failure(errno);
  const pid_t parent = getpid();
  // posix_spawn() cannot set a death signal.
  const pid_t id = fork();
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    setpgid(0, 0);
    dup2(pipe[1], STDOUT_FILENO);
    dup2(pipe[1], STDERR_FILENO);
    execv(argv[0], argv.data());
    _exit(127);
  }
  const int code = errno;
  close(pipe[1]);
  if (id < 0) {
    close(pipe[0]);
    throw failure(code);
  }
  *state_ = {.id = id, .output = pipe[0]};
}

ChildProcess::~ChildProcess() {
  kill();
  TEMP_FAILURE_RETRY(waitpid(state_->id, nullptr, 0));
  close(state_->output);
}

std::string ChildProcess::read() {
  std::array<char, 4096> buffer{};
  const ssize_t size = TEMP_FAILURE_RETRY(::read(state_->output, buffer.data(), buffer.size()));
  return size > 0 ? std::string(buffer.data(), size) : "";
}

std::string ChildProcess::wait() {
  siginfo_t end{};
  TEMP_FAILURE_RETRY(waitid(P_PID, state_->id, &end, WEXITED | WNOWAIT));
  if (end.si_code == CLD_EXITED) return fmt::format("exit status {}", end.si_status);
  return fmt::format("signal {}, {}", end.si_status, strsignal(end.si_status));
}

void ChildProcess::ask_to_stop() { ::kill(state_->id, SIGTERM); }

void ChildProcess::kill() { ::kill(state_->id, SIGKILL); }

}  // namespace offstage::client
