#include "server/observe/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <string>

namespace offstage::server {

// Every series is there from the start, so that its first event shows as a rise.
Metrics::Metrics() : registry_(std::make_shared<prometheus::Registry>()) {
  const prometheus::Histogram::BucketBoundaries seconds{0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3,
                                                        1,      3,      10,    30,    100,  300,  1000};
  auto& stages = prometheus::BuildHistogram()
                     .Name("offstage_stage_seconds")
                     .Help("Time in each stage: upload and import for a job, and the others for a frame.")
                     .Register(*registry_);
  for (const char* stage : {"upload", "import", "pose", "submit", "direct_queue", "compute_queue", "encode", "send"}) {
    stages_.push_back(&stages.Add({{"stage", stage}}, seconds));
  }
  jobs_ = &prometheus::BuildHistogram()
               .Name("offstage_job_seconds")
               .Help("Time from a job's call to its last frame, for jobs that succeed.")
               .Register(*registry_)
               .Add({}, seconds);

  auto& failures = prometheus::BuildCounter()
                       .Name("offstage_failures_total")
                       .Help("Calls that ended with an error, by its reason.")
                       .Register(*registry_);
  for (int value = 0;; ++value) {
    const auto reason = static_cast<Reason>(value);
    if (value > 0 && reason_name(reason) == reason_name(Reason::kInternal)) break;  // Past the last.
    failures_[reason] = &failures.Add({{"reason", std::string(reason_name(reason))}});
  }
}

void Metrics::observe(Phase stage, Seconds time) { stages_.at(static_cast<std::size_t>(stage))->Observe(time.count()); }

void Metrics::observe_job(Seconds time) { jobs_->Observe(time.count()); }

void Metrics::count_failure(Reason reason) { failures_.at(reason)->Increment(); }

}  // namespace offstage::server
