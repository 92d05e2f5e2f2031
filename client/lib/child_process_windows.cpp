#include <fmt/format.h>

#include <array>
#include <mutex>

#include "client/lib/child_process.h"
#include "common/error.h"
#include "common/files.h"
#include "common/handle_windows.h"

namespace offstage::client {
namespace {

// The inverse of how the C runtime splits a command line: backslashes count only before a quotation mark.
std::wstring quoted(const std::wstring& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L'"';
}

// Lets a child inherit two handles and no others, whatever the process's other threads have open.
class InheritOnly {
 public:
  InheritOnly(HANDLE first, HANDLE second) : handles_{first, second} {
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    storage_.resize(size);
    InitializeProcThreadAttributeList(list(), 1, 0, &size);
    for (HANDLE handle : handles_) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    UpdateProcThreadAttribute(list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles_.data(), sizeof handles_, nullptr,
                              nullptr);
  }
  ~InheritOnly() { DeleteProcThreadAttributeList(list()); }
  InheritOnly(const InheritOnly&) = delete;
  InheritOnly& operator=(const InheritOnly&) = delete;

  LPPROC_THREAD_ATTRIBUTE_LIST list() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data()); }

 private:
  std::array<HANDLE, 2> handles_;
  std::vector<std::byte> storage_;
};

}  // namespace

struct ChildProcess::State {
  Handle job;  // Closing it, as Windows does when this process ends, kills the child.
  Handle process;
  Handle output;
  std::mutex input_mutex;
  Handle input;
};

std::filesystem::path executable_folder() {
  std::wstring path(32768, L'\0');  // The longest that a path can be.
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return std::filesystem::canonical(path).parent_path();
}

ChildProcess::ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments)
    : state_(std::make_unique<State>()) {
  std::filesystem::path file = program;
  if (!file.has_extension()) file += L".exe";
  const auto require = [&](BOOL succeeded) {
    if (succeeded) return;
    const std::string why = last_error_message();
    throw Error(Reason::kUnavailable, fmt::format("cannot start \"{}\": {}", to_utf8(file), why));
  };
  std::wstring command = quoted(file.native());
  for (const std::string& argument : arguments) command += L' ' + quoted(path_from_utf8(argument).native());

  state_->job.reset(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  require(SetInformationJobObject(state_->job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));

  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  require(CreatePipe(&read_end, &write_end, nullptr, 0));
  state_->output.reset(read_end);
  const Handle childs_output(write_end);
  require(CreatePipe(&read_end, &write_end, nullptr, 0));
  state_->input.reset(write_end);
  const Handle childs_input(read_end);
  InheritOnly inherited(childs_input.get(), childs_output.get());
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                         .dwFlags = STARTF_USESTDHANDLES,
                                         .hStdInput = childs_input.get(),
                                         .hStdOutput = childs_output.get(),
                                         .hStdError = childs_output.get()},
                         .lpAttributeList = inherited.list()};

  // Its own process group does not hear Ctrl+C. It starts suspended, so that it never runs outside the job.
  const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED |
                      (GetConsoleCP() != 0 ? 0 : CREATE_NO_WINDOW);
  PROCESS_INFORMATION child{};
  require(CreateProcessW(file.c_str(), command.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr,
                         &startup.StartupInfo, &child));
  state_->process.reset(child.hProcess);
  const Handle thread(child.hThread);
  const BOOL joined = AssignProcessToJobObject(state_->job.get(), child.hProcess);
  if (!joined) kill();
  require(joined);
  ResumeThread(thread.get());
}

ChildProcess::~ChildProcess() {
  kill();
  WaitForSingleObject(state_->process.get(), INFINITE);
}

std::string ChildProcess::read() {
  std::array<char, 4096> buffer{};
  DWORD size = 0;
  // An empty write is delivered as an empty read; the end of the pipe is a failure.
  while (ReadFile(state_->output.get(), buffer.data(), static_cast<DWORD>(buffer.size()), &size, nullptr)) {
    if (size > 0) return {buffer.data(), size};
  }
  return "";
}

std::string ChildProcess::wait() {
  DWORD status = 0;
  WaitForSingleObject(state_->process.get(), INFINITE);
  GetExitCodeProcess(state_->process.get(), &status);
  // A crash ends a process with its NTSTATUS, whose top bit is set.
  return status >> 31 != 0 ? fmt::format("exception {:#010x}", status) : fmt::format("exit status {}", status);
}

void ChildProcess::ask_to_stop() {
  const std::lock_guard lock(state_->input_mutex);
  state_->input.reset();
}

void ChildProcess::kill() { TerminateProcess(state_->process.get(), 1); }

}  // namespace offstage::client
