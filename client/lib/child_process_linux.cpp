#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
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
namespace {

class Descriptor {
 public:
  Descriptor() = default;
  ~Descriptor() { reset(-1); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  void reset(int number) {
    if (number_ >= 0) close(number_);
    number_ = number;
  }

 private:
  int number_ = -1;
};

// Neither end takes the number of a standard stream that this process has closed, which the child would then lose.
bool open_pipe(Descriptor& reading, Descriptor& writing) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  reading.reset(fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  writing.reset(fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  for (const int end : ends) close(end);
  return reading.get() >= 0 && writing.get() >= 0;
}

}  // namespace

// The child is reaped only on destruction, so its id cannot pass to another process while we might signal it.
struct ChildProcess::State {
  pid_t id = -1;
  Descriptor input;
  Descriptor output;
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

  Descriptor childs_input;
  Descriptor childs_output;
  if (access(program.c_str(), X_OK) != 0 || !open_pipe(childs_input, state_->input) ||
      !open_pipe(state_->output, childs_output)) {
    throw failure(errno);
  }
  const pid_t parent = getpid();
  // posix_spawn() cannot set a death signal.
  const pid_t id = fork();
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    setpgid(0, 0);
    dup2(childs_input.get(), STDIN_FILENO);
    dup2(childs_output.get(), STDOUT_FILENO);
    dup2(childs_output.get(), STDERR_FILENO);
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);  // Before Linux 5.9, only those that close on exec do.
    execv(argv[0], argv.data());
    _exit(127);
  }
  if (id < 0) throw failure(errno);
  state_->id = id;
}

ChildProcess::~ChildProcess() {
  kill();
  TEMP_FAILURE_RETRY(waitpid(state_->id, nullptr, 0));
}

std::string ChildProcess::read() {
  std::array<char, 4096> buffer{};
  const ssize_t size = TEMP_FAILURE_RETRY(::read(state_->output.get(), buffer.data(), buffer.size()));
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
