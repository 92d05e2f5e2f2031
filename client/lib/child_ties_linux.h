// What ties a child process to its parent on Linux.
#pragma once

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/close_range.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "client/lib/boost_process.h"

namespace offstage::client {

inline std::filesystem::path executable_path() { return "/proc/self/exe"; }

inline std::string describe_end(int status) {
  if (WIFEXITED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
  return fmt::format("signal {}, {}", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

class ChildTies {
 public:
  static constexpr char kPathSeparator = ':';
  static constexpr const char* kProgramEnding = "";

  static void survive_closed_pipes() { std::signal(SIGPIPE, SIG_IGN); }

  bp::child start(const std::filesystem::path& program, const std::vector<std::string>& arguments, bp::pipe& input,
                  bp::pipe& output) const {
    // Boost 1.74 leaves a zombie when the program cannot be run.
    if (access(program.c_str(), X_OK) != 0) throw std::system_error(errno, std::generic_category());
    for (const int end : {input.native_source(), input.native_sink(), output.native_source(), output.native_sink()}) {
      fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    const auto in_child = [parent = parent_](auto& /*executor*/) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) _exit(127);
      setpgid(0, 0);
      fcntl(STDIN_FILENO, F_SETFD, 0);                                        // The pipe may have had this number.
      syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);  // From Linux 5.11 on.
    };
    // Boost takes each one's front(), which an empty string lacks. The system reads only as far as the zero.
    std::vector<std::string> ended = arguments;
    for (std::string& argument : ended) argument += '\0';
    return bp::child(bp::exe = program.string(), bp::args = ended, (bp::std_in < input),
                     ((bp::std_out & bp::std_err) > output), bp::extend::on_exec_setup = in_child);
  }

  static void ask_to_stop(bp::child& child, bp::pipe& /*input*/) { ::kill(child.id(), SIGTERM); }
  // Boost's terminate() loses the child's status, and may leave it a zombie.
  static void kill(bp::child& child) { ::kill(child.id(), SIGKILL); }

 private:
  pid_t parent_ = getpid();
};

}  // namespace offstage::client
