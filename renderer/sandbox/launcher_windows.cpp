// Windows cannot fork, so each child is a new process, in a job object of its own. Its channel is its standard input
// and output.
#include <fmt/format.h>

#include <filesystem>

#include "common/error.h"
#include "common/files.h"
#include "common/handle_windows.h"
#include "renderer/sandbox/process.h"

namespace offstage::sandbox {
namespace {

constexpr std::size_t kPipeBytes = std::size_t{1} << 20;
constexpr uint64_t kOwnBytes = uint64_t{32} << 20;  // What the program takes before it decodes anything.

// Lets a child inherit these handles and no others, whatever the process's other threads have open.
class InheritOnly {
 public:
  InheritOnly(HANDLE input, HANDLE output) : handles_{input, output} {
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

class JobChild final : public Child {
 public:
  JobChild(const std::filesystem::path& program, uint64_t memory_bytes) {
    const auto require = [&](BOOL succeeded) {
      if (succeeded) return;
      const std::string why = last_error_message();
      throw Error(Reason::kInternal, fmt::format("cannot start \"{}\": {}", to_utf8(program), why));
    };
    const auto pipe = [&](Handle& read_end, Handle& write_end) {
      std::array<HANDLE, 2> ends{};
      require(CreatePipe(ends.data(), &ends[1], nullptr, kPipeBytes));
      read_end.reset(ends[0]);
      write_end.reset(ends[1]);
    };

    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_JOB_MEMORY |
                                              JOB_OBJECT_LIMIT_ACTIVE_PROCESS |
                                              JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    limits.BasicLimitInformation.ActiveProcessLimit = 1;
    limits.JobMemoryLimit = memory_bytes + kOwnBytes;
    require(SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));

    Handle childs_input;
    Handle childs_output;
    pipe(childs_input, to_child_);
    pipe(from_child_, childs_output);
    InheritOnly inherited(childs_input.get(), childs_output.get());
    STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                           .dwFlags = STARTF_USESTDHANDLES,
                                           .hStdInput = childs_input.get(),
                                           .hStdOutput = childs_output.get()},
                           .lpAttributeList = inherited.list()};
    // With no console it does not hear Ctrl+C. It starts suspended, so that it never runs outside the job.
    const DWORD flags = EXTENDED_STARTUPINFO_PRESENT | DETACHED_PROCESS | CREATE_SUSPENDED;
    PROCESS_INFORMATION child{};
    require(CreateProcessW(program.c_str(), nullptr, nullptr, nullptr, TRUE, flags, nullptr, nullptr,
                           &startup.StartupInfo, &child));
    process_.reset(child.hProcess);
    const Handle thread(child.hThread);
    const BOOL joined = AssignProcessToJobObject(job_.get(), child.hProcess);
    if (!joined) TerminateProcess(child.hProcess, kNotConfinedStatus);
    ResumeThread(thread.get());
  }

  std::size_t read_some(std::span<char> bytes) override {
    DWORD size = 0;
    ReadFile(from_child_.get(), bytes.data(), static_cast<DWORD>(std::min(bytes.size(), kPipeBytes)), &size, nullptr);
    return size;
  }

  std::size_t write_some(std::string_view bytes) override {
    DWORD size = 0;
    WriteFile(to_child_.get(), bytes.data(), static_cast<DWORD>(std::min(bytes.size(), kPipeBytes)), &size, nullptr);
    return size;
  }

  void interrupt() override { TerminateProcess(process_.get(), 1); }

  Ending end() override {
    // One whose pipes have closed is ending already, and killing it could replace its status.
    constexpr DWORD kEndingMilliseconds = 1000;
    if (WaitForSingleObject(process_.get(), kEndingMilliseconds) != WAIT_OBJECT_0) interrupt();
    WaitForSingleObject(process_.get(), INFINITE);
    DWORD status = 0;
    GetExitCodeProcess(process_.get(), &status);
    if (status == kOutOfMemoryStatus) return {Ending::Kind::kMemoryCap};
    if (status == kNotConfinedStatus) return {Ending::Kind::kNotConfined};
    // A crash ends a process with its NTSTATUS, whose top bit is set.
    return {Ending::Kind::kCrash,
            status >> 31 != 0 ? fmt::format("exception {:#010x}", status) : fmt::format("exit status {}", status)};
  }

 private:
  // Closing it, as Windows does when the server ends, kills the child.
  Handle job_{CreateJobObjectW(nullptr, nullptr)};
  Handle process_;
  Handle to_child_;
  Handle from_child_;
};

class JobLauncher final : public Launcher {
 public:
  JobLauncher(std::filesystem::path program, uint64_t memory_bytes)
      : program_(std::move(program)), memory_bytes_(memory_bytes) {}

  std::unique_ptr<Child> start() override { return std::make_unique<JobChild>(program_, memory_bytes_); }

 private:
  std::filesystem::path program_;
  uint64_t memory_bytes_;
};

}  // namespace

std::filesystem::path Launcher::path_of(std::string_view program) {
  std::wstring own(32768, L'\0');  // The longest that a path can be.
  own.resize(GetModuleFileNameW(nullptr, own.data(), static_cast<DWORD>(own.size())));
  return std::filesystem::canonical(own).replace_filename(path_from_utf8(fmt::format("{}.exe", program)));
}

std::unique_ptr<Launcher> Launcher::create(std::string_view program, uint64_t memory_bytes) {
  return std::make_unique<JobLauncher>(path_of(program), memory_bytes);
}

}  // namespace offstage::sandbox
