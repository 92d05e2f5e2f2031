#include "client/lib/local_server.h"

#include <fmt/format.h>

#include <chrono>
#include <condition_variable>
#include <map>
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
constexpr std::string_view kToken = "token ";
constexpr std::string_view kRefusal = "offstage-server: ";

// The tokens of this process's servers, by address: an address is all that a client is given.
struct Tokens {
  std::mutex mutex;
  std::map<std::string, std::string> by_address;
};

// Each server shares it, so it outlives one that is itself static.
std::shared_ptr<Tokens> tokens() {
  static const auto shared = std::make_shared<Tokens>();
  return shared;
}

}  // namespace

class LocalServer::Impl {
 public:
  explicit Impl(const LocalServerOptions& options) : keeper_([this, options] { keep(options); }) {}

  ~Impl() {
    withdraw_token();
    std::unique_lock lock(mutex_);
    if (child_) child_->ask_to_stop();
    if (!changed_.wait_for(lock, kStopLimit, [&] { return !obituary_.empty(); }) && child_) child_->kill();
    lock.unlock();
    keeper_.join();
  }

  void wait_until_listening() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kStartLimit, [&] { return !address_.empty() || !obituary_.empty(); });
    if (!address_.empty()) {
      const std::lock_guard tokens_lock(tokens_->mutex);
      tokens_->by_address[address_] = token_;
      return;
    }
    if (!obituary_.empty()) throw Error(Reason::kUnavailable, obituary_);
    throw Error(Reason::kUnavailable, fmt::format("the server did not start within {} s", kStartLimit.count()));
  }

  const std::string& address() const { return address_; }
  const std::string& token() const { return token_; }

  std::string obituary() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::chrono::milliseconds(500), [&] { return !obituary_.empty(); });
    return obituary_;
  }

 private:
  void withdraw_token() {
    const std::scoped_lock lock(mutex_, tokens_->mutex);
    // A server that has died may have left its port to a later one.
    const auto found = tokens_->by_address.find(address_);
    if (found != tokens_->by_address.end() && found->second == token_) tokens_->by_address.erase(found);
  }

  // The child belongs to this thread, which also drains its output so that it never blocks on a full pipe.
  void keep(const LocalServerOptions& options) {
    std::string obituary;
    try {
      std::vector<std::string> arguments{"--listen=127.0.0.1:0", "--exit-with-stdin", "--print-token"};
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
    std::string kept;
    std::string unfinished;
    for (std::string more; !(more = child_->read()).empty();) {
      unfinished += more;
      for (std::size_t end = 0; (end = unfinished.find('\n')) != std::string::npos; unfinished.erase(0, end + 1)) {
        take_line(unfinished.substr(0, end + 1), options, kept);
      }
    }
    if (!unfinished.empty()) take_line(unfinished, options, kept);
    kept.erase(kept.find_last_not_of("\r\n") + 1);
    return kept;
  }

  void take_line(const std::string& line, const LocalServerOptions& options, std::string& kept) {
    const auto after = [&](std::string_view start) {
      return line.substr(start.size(), line.find_first_of("\r\n") - start.size());
    };
    if (address_.empty() && line.starts_with(kToken)) {
      const std::lock_guard lock(mutex_);
      token_ = after(kToken);
      return;  // It goes into no log and no error.
    }
    if (options.log) options.log(line);
    if (address_.empty() && line.starts_with(kListening)) {
      const std::lock_guard lock(mutex_);
      address_ = after(kListening);
      kept.clear();
      changed_.notify_all();
      return;
    }
    kept += line;
    if (kept.size() > kKeptOutput) kept.erase(0, kept.size() - kKeptOutput);
  }

  const std::shared_ptr<Tokens> tokens_ = tokens();
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<ChildProcess> child_;
  std::string address_;
  std::string token_;
  std::string obituary_;
  std::thread keeper_;
};

LocalServer::LocalServer(const LocalServerOptions& options) : impl_(std::make_unique<Impl>(options)) {
  impl_->wait_until_listening();
}

LocalServer::~LocalServer() = default;

const std::string& LocalServer::address() const { return impl_->address(); }

const std::string& LocalServer::token() const { return impl_->token(); }

std::string LocalServer::token_at(const std::string& address) {
  const std::shared_ptr<Tokens> all = tokens();
  const std::lock_guard lock(all->mutex);
  const auto found = all->by_address.find(address);
  return found == all->by_address.end() ? "" : found->second;
}

std::string LocalServer::obituary() const { return impl_->obituary(); }

}  // namespace offstage::client
