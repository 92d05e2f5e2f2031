#include "client/lib/local_server.h"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "client/lib/child_process.h"
#include "common/error.h"

namespace offstage::client {
namespace {

constexpr std::chrono::seconds kStartLimit{120};
constexpr std::chrono::seconds kStopLimit{3};
constexpr std::size_t kKeptOutput = 4000;
constexpr std::string_view kListening = "listening on ";
constexpr std::string_view kRefusal = "offstage-server: ";

}  // namespace

class LocalServer::Impl {
 public:
  explicit Impl(const LocalServerOptions& options) : keeper_([this, options] { keep(options); }) {}

  ~Impl() {
    std::unique_lock lock(mutex_);
    if (child_) child_->ask_to_stop();
    if (!changed_.wait_for(lock, kStopLimit, [&] { return !obituary_.empty(); }) && child_) child_->kill();
    lock.unlock();
    keeper_.join();
  }

  void wait_until_listening() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kStartLimit, [&] { return !address_.empty() || !obituary_.empty(); });
    if (!address_.empty()) return;
    if (!obituary_.empty()) throw Error(Reason::kUnavailable, obituary_);
    throw Error(Reason::kUnavailable, fmt::format("the server did not start within {} s", kStartLimit.count()));
  }

  const std::string& address() const { return address_; }

  std::string obituary() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(500), [&] { return !obituary_.empty(); });
    return obituary_;
  }

 private:
  // The child belongs to this thread, which also drains its output so that it never blocks on a full pipe.
  void keep(const LocalServerOptions& options) {
    std::string obituary;
    try {
      // Its only client may be greedy, slow or paused without harming anybody.
      std::vector<std::string> arguments{"--listen=127.0.0.1:0", "--max-jobs=1000000", "--job-memory=4294967295",
                                         "--stall-timeout=0",    "--idle-timeout=0",   "--drain-timeout=0",
                                         "--keepalive=0"};
      arguments.insert(arguments.end(), options.arguments.begin(), options.arguments.end());
      {
        const std::lock_guard lock(mutex_);
        child_.emplace(options.program.empty() ? executable_folder() / "offstage-server" : options.program, arguments);
      }
      const std::string output = drain(options);
      obituary = fmt::format("the server ended ({}){}{}", child_->wait(), output.empty() ? "" : ": ", output);
      // When it says why itself, what drivers printed before that is noise.
      if (const std::size_t at = output.rfind(kRefusal); at != std::string::npos && address_.empty()) {
        obituary = output.substr(at + kRefusal.size());
      }
    } catch (const std::exception& error) {
      obituary = error.what();
    }
    const std::lock_guard lock(mutex_);
    child_.reset();
    obituary_ = obituary;
    changed_.notify_all();
  }

  // Returns the end of what the server printed.
  std::string drain(const LocalServerOptions& options) {
    std::string output;
    for (std::string more; !(more = child_->read()).empty();) {
      if (options.log) options.log(more);
      output += more;
      const std::size_t start = address_.empty() ? output.find(kListening) : std::string::npos;
      const std::size_t end = output.find_first_of("\r\n", start);
      if (end != std::string::npos) {
        const std::lock_guard lock(mutex_);
        address_ = output.substr(start + kListening.size(), end - start - kListening.size());
        output.clear();
        changed_.notify_all();
      }
      if (output.size() > kKeptOutput) output.erase(0, output.size() - kKeptOutput);
    }
    output.erase(output.find_last_not_of("\r\n") + 1);
    return output;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<ChildProcess> child_;
  std::string address_;
  std::string obituary_;
  std::thread keeper_;
};

LocalServer::LocalServer(const LocalServerOptions& options) : impl_(std::make_unique<Impl>(options)) {
  impl_->wait_until_listening();
}

LocalServer::~LocalServer() = default;

const std::string& LocalServer::address() const { return impl_->address(); }

std::string LocalServer::obituary() const { return impl_->obituary(); }

}  // namespace offstage::client
