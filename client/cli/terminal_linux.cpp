#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "client/cli/terminal.h"

namespace offstage::cli {

int terminal_width() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

bool output_is_terminal() { return isatty(STDOUT_FILENO) != 0; }

void use_binary_streams() {}

std::vector<int> ending_signals() { return {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}; }

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

}  // namespace offstage::cli
