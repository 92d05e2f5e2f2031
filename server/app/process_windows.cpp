#include <array>
#include <cstdlib>
#include <thread>

#include "common/handle_windows.h"
#include "server/app/process.h"

namespace offstage::server {
namespace {

// Never closed: Windows may call the handler until the process is gone.
HANDLE stop_event() {
  static HANDLE event = CreateEventW(nullptr, TRUE, FALSE, nullptr);
  return event;
}

BOOL WINAPI on_console_event(DWORD event) {
  SetEvent(stop_event());
  // For a closing console or a shutdown, Windows ends the process as soon as this returns, or after a few seconds.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

void stop_when_stdin_closes() {
  std::array<char, 256> ignored{};
  DWORD size = 0;
  while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), ignored.data(), static_cast<DWORD>(ignored.size()), &size, nullptr) &&
         size > 0) {
  }
  SetEvent(stop_event());
}

}  // namespace

void prepare_process() {
  SetConsoleCtrlHandler(&on_console_event, TRUE);
  // A crash must end an unattended server, not leave it behind a dialogue box.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

void wait_for_stop(bool watch_stdin) {
  // An anonymous pipe cannot be waited for, only read.
  if (watch_stdin) std::thread(&stop_when_stdin_closes).detach();
  WaitForSingleObject(stop_event(), INFINITE);
}

void request_stop() { SetEvent(stop_event()); }

// std::_Exit() would wait for the loader's lock, and run each DLL's clean-up.
void exit_at_once(int status) {
  TerminateProcess(GetCurrentProcess(), static_cast<UINT>(status));
  std::abort();
}

std::filesystem::path default_cache_folder() {
  const wchar_t* folder = _wgetenv(L"LOCALAPPDATA");
  return folder != nullptr && *folder != L'\0' ? std::filesystem::path(folder) / "offstage" : std::filesystem::path();
}

}  // namespace offstage::server
