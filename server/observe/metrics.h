// How long things take and why they fail, for Prometheus. Any number of threads may use it.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "common/error.h"

namespace prometheus {
class Counter;
class Histogram;
class Registry;
}  // namespace prometheus

namespace offstage::server {

// The first two come once in a job, and the rest once in a frame.
enum class Phase { kUpload, kImport, kPose, kSubmit, kDirectQueue, kComputeQueue, kEncode, kSend };

class Metrics {
 public:
  using Seconds = std::chrono::duration<double>;

  Metrics();

  void observe(Phase stage, Seconds time);
  void observe_job(Seconds time);
  void count_failure(Reason reason);

  // Returns what `work` does. A stage that throws is not counted.
  template <typename Work>
  auto timed(Phase stage, const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    observe(stage, std::chrono::steady_clock::now() - start);
    return result;
  }

  const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

 private:
  std::shared_ptr<prometheus::Registry> registry_;  // It owns the rest.
  std::vector<prometheus::Histogram*> stages_;
  prometheus::Histogram* jobs_;
  std::map<Reason, prometheus::Counter*> failures_;
};

}  // namespace offstage::server
