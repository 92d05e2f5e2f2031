#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <csignal>
#include <cstdio>

#include "client/cli/terminal.h"

namespace offstage::cli {

int terminal_width() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  // A console understands the sequences that redraw a line only once it is asked to.
  const bool usable = GetConsoleMode(console, &mode) &&
                      SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) &&
                      GetConsoleScreenBufferInfo(console, &screen);
  return usable ? screen.srWindow.Right - screen.srWindow.Left + 1 : 0;
}

bool output_is_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) != 0;
}

void use_binary_streams() {
  for (std::FILE* stream : {stdin, stdout}) _setmode(_fileno(stream), _O_BINARY);
}

std::vector<int> ending_signals() { return {SIGINT, SIGTERM, SIGBREAK}; }

void survive_file_size_limit() {}  // Windows has no such limit.

}  // namespace offstage::cli
