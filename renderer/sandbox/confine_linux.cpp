// A decoder's parent, and the confinement of its children: see socket_linux.h.
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <linux/filter.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <system_error>
#include <thread>

#include "renderer/sandbox/process.h"
#include "renderer/sandbox/socket_linux.h"

namespace offstage::sandbox {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

constexpr std::size_t kThreadStackBytes = std::size_t{2} << 20;

void require(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

// Memory, threads and the clock, and reading and writing what is open already. Every other call fails with EPERM.
// Compiling it takes longer than a fork, so it is done once.
std::vector<sock_filter> compile_filter() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ERRNO(EPERM)), seccomp_release);
  require(filter != nullptr, "seccomp_init");
  const auto add = [&](uint32_t action, int call, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    errno = -seccomp_rule_add_array(filter.get(), action, call, conditions.size(), conditions.begin());
    require(errno == 0, "seccomp_rule_add");
  };
  const auto allow = [&](std::initializer_list<const char*> calls) {
    for (const char* call : calls) add(SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(call));
  };
  allow({"read", "write", "exit", "exit_group"});
  allow({"brk", "mmap", "mremap", "munmap", "mprotect"});
  allow({"futex", "set_robust_list", "rseq", "sched_getaffinity", "sched_yield", "getpid", "gettid"});
  allow({"rt_sigprocmask", "rt_sigaction", "rt_sigreturn", "sigaltstack", "restart_syscall"});
  allow({"clock_gettime", "clock_nanosleep", "getrandom"});
  for (const scmp_datum_t advice : {MADV_DONTNEED, MADV_HUGEPAGE, MADV_NOHUGEPAGE, MADV_DONTDUMP}) {
    add(SCMP_ACT_ALLOW, SCMP_SYS(madvise), {{2, SCMP_CMP_EQ, advice}});
  }
  // Threads, but no processes. A filter cannot see clone3's flags, so the C library is made to use clone.
  add(SCMP_ACT_ALLOW, SCMP_SYS(clone), {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}});
  add(SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3));

  const Descriptor file(memfd_create("filter", 0));
  require(file.get() >= 0 && seccomp_export_bpf(filter.get(), file.get()) == 0, "seccomp_export_bpf");
  std::vector<sock_filter> program(BPF_MAXINSNS);
  const ssize_t size = pread(file.get(), program.data(), program.size() * sizeof(sock_filter), 0);
  require(size > 0, "pread");
  program.resize(static_cast<std::size_t>(size) / sizeof(sock_filter));
  return program;
}

// Sets what every child inherits. Returns the address space that one takes before it decodes anything.
uint64_t prepare() {
  // Ctrl+C and a supervisor signal every process, but a server that is draining still needs its decoders.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  // Held open, so that no channel takes their numbers.
  const int nothing = open("/dev/null", O_RDWR);
  require(nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0, "/dev/null");
  if (nothing > kChannel) close(nothing);

  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // If the machine runs out of memory, a decoder goes first.

  // The cap is on address space, of which each further arena would reserve 64 MiB, and each thread's stack 8.
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kThreadStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);

  uint64_t pages = 0;
  require(!(std::ifstream("/proc/self/statm") >> pages).fail(), "/proc/self/statm");
  return (pages * sysconf(_SC_PAGESIZE)) + (2 * kThreadStackBytes * std::thread::hardware_concurrency());
}

struct OwnChannel final : Channel {
  std::size_t read_some(std::span<char> bytes) override {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(read(kChannel, bytes.data(), bytes.size())), 0);
  }
  std::size_t write_some(std::string_view bytes) override {
    return std::max<ssize_t>(TEMP_FAILURE_RETRY(write(kChannel, bytes.data(), bytes.size())), 0);
  }
};

// Leaves the channel, and /dev/null, as all that the process can reach.
bool confine(int channel, pid_t parent, rlim_t address_space, std::vector<sock_filter>& filter) {
  rlimit memory{};
  getrlimit(RLIMIT_AS, &memory);
  memory.rlim_cur = memory.rlim_max = std::min(memory.rlim_cur, address_space);
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && dup2(channel, kChannel) >= 0 &&
         close(channel) == 0 && (kSanitized || dup2(STDOUT_FILENO, STDERR_FILENO) >= 0) &&
         setrlimit(RLIMIT_AS, &memory) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

[[noreturn]] void serve_once(const std::function<void(Channel&)>& serve) {
  // At once, since some libraries would catch std::bad_alloc and call the file damaged.
  std::set_new_handler([] { _exit(kOutOfMemoryStatus); });
  try {
    OwnChannel channel;
    serve(channel);
    _exit(0);
  } catch (...) {
    _exit(1);
  }
}

void run_parent(const std::function<void(Channel&)>& serve) {
  std::vector<sock_filter> filter = compile_filter();
  const uint64_t own_bytes = prepare();
  const pid_t parent = getpid();
  while (true) {
    Start start;
    if (TEMP_FAILURE_RETRY(recvmsg(kChannel, &start.message, 0)) <= 0) return;
    const pid_t child = fork();
    require(child >= 0, "fork");
    if (child == 0) {
      if (!confine(start.channel(), parent, own_bytes + start.memory_bytes, filter)) _exit(kNotConfinedStatus);
      serve_once(serve);
    }
    close(start.channel());

    char report = 0;
    TEMP_FAILURE_RETRY(recv(kChannel, &report, 1, 0));
    kill(child, SIGKILL);  // One that is already ending keeps its own status.
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    if (report == 1) send(kChannel, &status, sizeof status, MSG_NOSIGNAL);
  }
}

}  // namespace

int run_decoder(const std::function<void(Channel&)>& serve) try {
  if (fcntl(kChannel, F_GETFD) < 0) throw std::runtime_error("only offstage-server can start this program");
  run_parent(serve);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "offstage-decoder: %s\n", error.what());
  return 1;
}

}  // namespace offstage::sandbox
