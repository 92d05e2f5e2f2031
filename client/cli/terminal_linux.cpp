#include <sys/ioctl.h>
#include <unistd.h>

#include "client/cli/terminal.h"

namespace offstage::cli {

int terminal_width() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace offstage::cli
