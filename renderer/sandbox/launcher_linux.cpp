#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <system_error>

#include "common/error.h"
#include "renderer/sandbox/process.h"
#include "renderer/sandbox/socket_linux.h"

namespace offstage::sandbox {
namespace {

[[noreturn]] void fail(const std::string& program, int code) {
  throw Error(Reason::kInternal,
              fmt::format("cannot start \"{}\": {}", program, std::generic_category().message(code)));
}

std::pair<Descriptor, Descriptor> socket_pair(int type, const std::string& program) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(program, errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// None of the server's, which may hold secrets, but what loading the program takes.
std::vector<char*> environment() {
  // Each child's memory is new, and huge pages save most of the faults that filling it would take.
  std::vector<char*> kept{const_cast<char*>("GLIBC_TUNABLES=glibc.malloc.hugetlb=1")};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = std::string_view(*entry).substr(0, std::strcspn(*entry, "="));
    if (name == "LD_LIBRARY_PATH" || name.ends_with("SAN_OPTIONS")) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

class Parent {
 public:
  explicit Parent(const std::string& program) : Parent(program, socket_pair(SOCK_SEQPACKET, program)) {}
  Parent(const Parent&) = delete;
  ~Parent() {
    kill(id_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  }

  // False if it has died.
  bool start(int channel, uint64_t memory_bytes) {
    Start start;
    start.memory_bytes = memory_bytes;
    start.set_channel(channel);
    return TEMP_FAILURE_RETRY(sendmsg(socket_.get(), &start.message, MSG_NOSIGNAL)) > 0;
  }

  bool finish(char report) { return TEMP_FAILURE_RETRY(send(socket_.get(), &report, 1, MSG_NOSIGNAL)) == 1; }

  // The child's wait status, unless the parent has died.
  std::optional<int> finish_and_wait() {
    int status = 0;
    if (!finish(1) || TEMP_FAILURE_RETRY(recv(socket_.get(), &status, sizeof status, 0)) <= 0) return std::nullopt;
    return status;
  }

 private:
  Parent(const std::string& program, std::pair<Descriptor, Descriptor> ends) : socket_(std::move(ends.first)) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends.second.get(), kChannel);
    posix_spawn_file_actions_addclosefrom_np(&actions, kChannel + 1);
    const std::array<char*, 2> arguments{const_cast<char*>(program.c_str()), nullptr};
    const int code = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environment().data());
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) fail(program, code);
  }

  Descriptor socket_;
  pid_t id_ = 0;
};

Ending ending_of(int status) {
  if (WIFSIGNALED(status)) {
    const int signal = WTERMSIG(status);
    const char* name = sigdescr_np(signal);
    return {signal == SIGKILL ? Ending::Kind::kKilled : Ending::Kind::kCrash,
            fmt::format("signal {}, {}", signal, name != nullptr ? name : "unnamed")};
  }
  if (WEXITSTATUS(status) == kOutOfMemoryStatus) return {Ending::Kind::kMemoryCap};
  if (WEXITSTATUS(status) == kNotConfinedStatus) return {Ending::Kind::kNotConfined};
  return {Ending::Kind::kCrash, fmt::format("exit status {}", WEXITSTATUS(status))};
}

// Has as many parents as there have ever been children at once.
class Pool final : public Launcher {
 public:
  Pool(std::string program, uint64_t memory_bytes) : program_(std::move(program)), memory_bytes_(memory_bytes) {
    idle_.push_back(std::make_unique<Parent>(program_));  // It loads while the server starts.
  }

  std::unique_ptr<Child> start() override;

  void give_back(std::unique_ptr<Parent> parent) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(parent));
  }

  const std::string& program() const { return program_; }

 private:
  std::unique_ptr<Parent> take_idle() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Parent> parent = std::move(idle_.back());
    idle_.pop_back();
    return parent;
  }

  std::string program_;
  uint64_t memory_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Parent>> idle_;
};

class ForkedChild final : public Child {
 public:
  ForkedChild(Pool& pool, std::unique_ptr<Parent> parent, Descriptor channel)
      : pool_(pool), parent_(std::move(parent)), channel_(std::move(channel)) {}

  ~ForkedChild() override {
    if (parent_ && parent_->finish(0)) pool_.give_back(std::move(parent_));
  }

  std::size_t read_some(std::span<char> bytes) override {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(recv(channel_.get(), bytes.data(), bytes.size(), 0)), 0);
  }

  std::size_t write_some(std::string_view bytes) override {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(send(channel_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)), 0);
  }

  void interrupt() override { shutdown(channel_.get(), SHUT_RDWR); }

  Ending end() override {
    std::unique_ptr<Parent> parent = std::move(parent_);
    const std::optional<int> status = parent->finish_and_wait();
    if (!status) {
      throw Error(Reason::kInternal,
                  fmt::format("\"{}\" ended unexpectedly; the server's standard error may say why", pool_.program()));
    }
    pool_.give_back(std::move(parent));
    return ending_of(*status);
  }

 private:
  Pool& pool_;
  std::unique_ptr<Parent> parent_;
  Descriptor channel_;
};

std::unique_ptr<Child> Pool::start() {
  auto [ours, theirs] = socket_pair(SOCK_STREAM, program_);
  std::unique_ptr<Parent> parent = take_idle();
  while (parent && !parent->start(theirs.get(), memory_bytes_)) parent = take_idle();
  if (!parent) {
    parent = std::make_unique<Parent>(program_);
    parent->start(theirs.get(), memory_bytes_);  // If it has died already, the channel closes.
  }
  return std::make_unique<ForkedChild>(*this, std::move(parent), std::move(ours));
}

}  // namespace

std::filesystem::path Launcher::path_of(std::string_view program) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(program);
}

std::unique_ptr<Launcher> Launcher::create(std::string_view program, uint64_t memory_bytes) {
  return std::make_unique<Pool>(path_of(program), memory_bytes);
}

}  // namespace offstage::sandbox
