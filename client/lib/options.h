// How a client reaches its server, and what it does when that fails.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "common/error.h"

namespace offstage::client {

// The files are PEM.
struct TlsOptions {
  std::filesystem::path ca;  // Who may have signed the server's certificate. By default, those that the system trusts.
  // Both or neither: for a server that asks who its client is.
  std::filesystem::path certificate;
  std::filesystem::path key;
  std::string server_name;  // The name in the server's certificate, if it is not the address's host.
};

struct ClientOptions {
  std::optional<TlsOptions> tls;

  // A bearer token, given in one of these two ways. That of a LocalServer of this process need not be.
  std::string token;
  std::filesystem::path token_file;
  bool insecure = false;  // Lets the token go to another machine without TLS.

  // How many times in a row, with no new frame between, a job is sent again after a failure that may pass.
  uint32_t retries = 12;
  // Told of each, before the pause, on the thread that waits.
  std::function<void(const Error& cause, std::chrono::milliseconds pause)> on_retry;

  // During a call, a server that has been silent for this long is pinged, and has as long to answer. 0 is never.
  std::chrono::seconds keepalive{20};
};

}  // namespace offstage::client
