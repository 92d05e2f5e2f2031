#include <malloc.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "server/app/process.h"

namespace offstage::server {
namespace {

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void prepare_process() {
  const sigset_t signals = stop_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A cache entry beyond the limit on file size is only a write that fails.

  // Mesa looks for a Wayland desktop as it lists adapters, and with no XDG_RUNTIME_DIR libwayland prints an error.
  // Given a full path, it finds in silence that there is none.
  const char* runtime_folder = std::getenv("XDG_RUNTIME_DIR");
  if (runtime_folder == nullptr || *runtime_folder != '/') setenv("WAYLAND_DISPLAY", "/dev/null", 0);

  // Each frame allocates and frees a few megabytes. Left to itself, the allocator returns them to the system, and the
  // next frame takes a fault for every page. Textures are larger, and would leave holes, so they are still returned.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  // Each arena keeps a reserve, and there would be eight for each core: memory would creep up as heavy jobs visit them.
  // With fewer than one a core, threads that prepare small views spend most of their time waiting for its lock.
  const int arenas = static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 2U, 32U));
  mallopt(M_ARENA_MAX, arenas);
  // Nothing else frees the end of an arena. With 12 MiB each, the soak on 16 cores still creeps.
  mallopt(M_TRIM_THRESHOLD, std::max(128 / arenas, 8) << 20);
}

void wait_for_stop(bool watch_stdin) {
  const sigset_t signals = stop_signals();
  const int signalled = signalfd(-1, &signals, SFD_CLOEXEC);
  if (signalled < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
  std::array<pollfd, 2> watched{{{.fd = signalled, .events = POLLIN}, {.fd = STDIN_FILENO, .events = POLLIN}}};
  while (true) {
    if (poll(watched.data(), watch_stdin ? 2 : 1, -1) < 0) continue;
    std::array<char, 256> ignored{};
    if (watched[0].revents != 0 && read(signalled, ignored.data(), ignored.size()) > 0) break;
    if (read(STDIN_FILENO, ignored.data(), ignored.size()) <= 0) break;
  }
  close(signalled);

  // A second Ctrl+C does not wait for jobs.
  sigset_t interrupt = signals;
  sigdelset(&interrupt, SIGTERM);
  pthread_sigmask(SIG_UNBLOCK, &interrupt, nullptr);
}

void request_stop() { kill(getpid(), SIGTERM); }

void exit_at_once(int status) { std::_Exit(status); }

std::filesystem::path default_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::filesystem::path(cache) / "offstage";
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return std::filesystem::path(home) / ".cache" / "offstage";
  return {};
}

}  // namespace offstage::server
