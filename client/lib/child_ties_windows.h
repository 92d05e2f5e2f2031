// What ties a child process to its parent on Windows.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "client/lib/boost_process.h"
#include "common/files.h"
#include "common/handle_windows.h"

namespace offstage::client {

inline std::filesystem::path executable_path() {
  std::wstring path(32768, L'\0');  // The longest that a path can be.
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

// A crash ends a process with its NTSTATUS, whose top bit is set.
inline std::string describe_end(int status) {
  return status < 0 ? fmt::format("exception {:#010x}", static_cast<DWORD>(status))
                    : fmt::format("exit status {}", status);
}

class ChildTies {
 public:
  static constexpr char kPathSeparator = ';';
  static constexpr const char* kProgramEnding = ".exe";

  static void survive_closed_pipes() {}  // A write just fails.

  bp::child start(std::filesystem::path program, const std::vector<std::string>& arguments, bp::pipe& input,
                  bp::pipe& output) const {
    if (!program.has_extension()) program += L".exe";
    std::wstring command = quoted(program.native());
    for (const std::string& argument : arguments) command += L' ' + quoted(path_from_utf8(argument).native());
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    require(SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));
    // Its own process group does not hear Ctrl+C.
    const auto set_flags = [](auto& executor) {
      executor.creation_flags |= CREATE_NEW_PROCESS_GROUP | (GetConsoleCP() != 0 ? 0 : CREATE_NO_WINDOW);
    };
    bp::child child(bp::cmd = command, (bp::std_in < input), ((bp::std_out & bp::std_err) > output),
                    bp::extend::on_setup = set_flags);
    require(AssignProcessToJobObject(job_.get(), child.native_handle()));
    return child;
  }

  static void ask_to_stop(bp::child& /*child*/, bp::pipe& input) {
    if (input.is_open()) input.close();
  }
  static void kill(bp::child& child) { TerminateProcess(child.native_handle(), 1); }

 private:
  static void require(BOOL succeeded) {
    if (!succeeded) throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
  }

  // As the C runtime splits a command line. Boost's quoting drops an empty argument, and breaks on "C:\my folder\".
  static std::wstring quoted(const std::wstring& argument) {
    std::wstring text = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t letter : argument) {
      if (letter == L'"') text.append(backslashes + 1, L'\\');
      backslashes = letter == L'\\' ? backslashes + 1 : 0;
      text += letter;
    }
    return text.append(backslashes, L'\\') + L'"';
  }

  Handle job_{CreateJobObjectW(nullptr, nullptr)};  // Closing it, as Windows does when we end, kills the child.
};

}  // namespace offstage::client
