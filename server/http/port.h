// Listens for HTTP/1.1, with the gRPC port's TLS. Each connection has a thread, and one request.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "server/http/exchange.h"
#include "server/rpc/access.h"

namespace offstage::server::http {

class Port {
 public:
  using Handler = std::function<void(Exchange&)>;

  // `access.http` is set. A `stall` of 0 is for ever.
  Port(const Access& access, std::chrono::seconds stall, Handler handle);
  ~Port();  // Waits for the answers under way.

  uint16_t number() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace offstage::server::http
