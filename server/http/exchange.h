// One HTTP request and its answer, with nothing of the library that carries them.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/observe/call_record.h"

namespace offstage::server::http {

struct Response {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers;
  std::string body;
};

class Exchange {
 public:
  using Clock = std::chrono::steady_clock;

  virtual ~Exchange() = default;

  virtual std::string method() const = 0;
  virtual std::string target() const = 0;
  virtual Origin origin() const = 0;
  virtual std::optional<uint64_t> body_size() const = 0;  // If the request says.

  // Nothing of the body is asked for before this. Throws kStalled, kCancelled, or kInvalidJob for broken HTTP.
  virtual void read_body(const std::function<void(std::string_view)>& take) = 0;
  virtual void respond(const Response& response) = 0;  // Only the first counts.

  // Any thread may call these three.
  virtual bool caller_left() = 0;                                      // Once the body has been read.
  virtual std::optional<Clock::time_point> waiting_since() const = 0;  // For the caller, to send or to read.
  virtual void interrupt() = 0;                                        // Ends such a wait.
};

}  // namespace offstage::server::http
