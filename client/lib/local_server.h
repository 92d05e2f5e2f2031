// A private offstage-server, for as long as the object lives.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace offstage::client {

struct LocalServerOptions {
  std::filesystem::path program;              // By default the offstage-server beside the running program.
  std::vector<std::string> arguments;         // Such as "--adapter=software".
  std::function<void(std::string_view)> log;  // Gets each line that the server prints, on another thread.
};

// It listens on loopback, and ends with this process even if that is killed. It lets in only clients that have its
// token. One that is made in this process, for its address, has it.
class LocalServer {
 public:
  // Returns once the server listens. Throws kUnavailable, with the server's own words, if it cannot start.
  explicit LocalServer(const LocalServerOptions& options = {});
  ~LocalServer();
  LocalServer(const LocalServer&) = delete;
  LocalServer& operator=(const LocalServer&) = delete;

  const std::string& address() const;
  // For a client in another process, or over a channel of its own. Keep it out of command lines, which anyone can read.
  const std::string& token() const;
  // That of the server which this process started at the address. Empty if there is none.
  static std::string token_at(const std::string& address);

  // How the server ended, with the last that it printed; empty if it still runs after a moment's wait.
  std::string obituary() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace offstage::client
