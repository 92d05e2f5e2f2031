// Part of every Windows program: standard output carries bytes unchanged, and a console shows them as UTF-8.
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cstdio>

namespace offstage {
namespace {

// The code page belongs to the console, which outlives the program.
class Utf8Console {
 public:
  Utf8Console() {
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
  }
  ~Utf8Console() { SetConsoleOutputCP(original_); }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;

 private:
  UINT original_ = GetConsoleOutputCP();
};

const Utf8Console kConsole;

}  // namespace
}  // namespace offstage
