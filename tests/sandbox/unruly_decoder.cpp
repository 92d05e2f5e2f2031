// A decoder program that misbehaves as the name of the model asks. It is confined just as the real one is.
#include <fmt/format.h>
#include <oneapi/tbb/info.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "common/thread_pool.h"
#include "renderer/sandbox/process.h"
#include "renderer/sandbox/protocol.h"

#ifdef __linux__
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#endif

namespace offstage::sandbox {
namespace {

// The names of what it is not refused.
std::string abilities([[maybe_unused]] const std::string& file) {
  std::string allowed;
#ifdef __linux__
  const auto note = [&](const char* name, long result) {
    if (result >= 0 || errno != EPERM) allowed += name;
  };
  const rlimit more{RLIM_INFINITY, RLIM_INFINITY};
  note(" read", open(file.c_str(), O_RDONLY));
  note(" create", open((file + ".new").c_str(), O_WRONLY | O_CREAT, 0600));
  note(" look", access(file.c_str(), F_OK));
  note(" remove", unlink(file.c_str()));
  note(" network", socket(AF_INET, SOCK_STREAM, 0));
  note(" local-socket", socket(AF_UNIX, SOCK_STREAM, 0));
  note(" run", execl(file.c_str(), "", nullptr));
  note(" signal", kill(getpid(), 0));
  note(" raise-limit", setrlimit(RLIMIT_AS, &more));
  const pid_t copy = fork();
  if (copy == 0) _exit(0);
  note(" fork", copy);
  for (int descriptor = 4; descriptor < 256; ++descriptor) {
    if (write(descriptor, "", 0) == 0 || errno != EBADF) allowed += " descriptor";
  }
  if (std::getenv("PATH") != nullptr) allowed += " environment";
#endif
  return allowed;
}

void misbehave(Channel& channel, const Request& request) {
  static std::atomic<int> calls = 0;
  const std::string_view name = request.name;
  const std::string content(request.files.begin()->second);
  const auto say = [&](const std::string& text) { send_answer(channel, Error(Reason::kInvalidAsset, text)); };
  if (name == "crash") {
    volatile int* volatile nowhere = nullptr;
    *nowhere = 1;
  }
  if (name == "quit") std::_Exit(7);
  while (name == "hang") std::this_thread::sleep_for(std::chrono::seconds(1));
  std::vector<std::string> hoard(name == "hoard" || name == "threads" ? std::stoul(content) : 0);
  for (std::string& mebibyte : hoard) mebibyte.reserve(std::size_t{1} << 20);
  if (name == "hoard") say("hoarded");
  if (name == "echo") channel.write_some(content);
  if (name == "count") say(fmt::format("call {}", ++calls));
  if (name == "abilities") say("can:" + abilities(content));
  if (name == "threads") {
    // Each task waits for all the others, so this ends only if each has a thread.
    const int cores = tbb::info::default_concurrency();
    parallel_for(cores, [&](std::size_t) {
      for (++calls; calls < cores;) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    say(fmt::format("{} tasks at once", calls.load()));
  }
}

}  // namespace
}  // namespace offstage::sandbox

int main() {
  using namespace offstage::sandbox;
  return run_decoder(
      [](Channel& channel) { receive_request(channel, [&](const Request& request) { misbehave(channel, request); }); });
}
