// GET /metrics, in Prometheus's text format, for as long as the object lives.
#pragma once

#include <memory>
#include <string>

#include "server/context.h"
#include "server/observe/metrics.h"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace offstage::server {

class MetricsPort {
 public:
  // `address` is HOST:PORT. The context must outlive it.
  MetricsPort(const std::string& address, Context& context, const Metrics& metrics);
  ~MetricsPort();

  int port() const;

 private:
  std::shared_ptr<prometheus::Collectable> state_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace offstage::server
