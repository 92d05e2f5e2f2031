// Win32 handles that close themselves, and Win32 failures as text.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <system_error>

namespace offstage {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};

// For the functions that report failure as null, not as INVALID_HANDLE_VALUE.
using Handle = std::unique_ptr<void, HandleCloser>;

// Why the last Win32 call on this thread failed.
inline std::string last_error_message() { return std::system_category().message(static_cast<int>(GetLastError())); }

}  // namespace offstage
