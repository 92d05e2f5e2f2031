#include "server/observe/metrics_port.h"

#include <prometheus/exposer.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>

#include <chrono>
#include <utility>
#include <vector>

#include "common/memory.h"
#include "server/observe/info.h"

namespace offstage::server {
namespace {

using prometheus::MetricFamily;

struct Sample {
  const char* label;  // The value of the family's label, if it has one.
  uint64_t value;
};

// As Prometheus's convention has it, a name that ends in _total is a counter's.
MetricFamily family(const std::string& name, const char* help, const char* label, const std::vector<Sample>& samples) {
  const auto type = name.ends_with("_total") ? prometheus::MetricType::Counter : prometheus::MetricType::Gauge;
  MetricFamily out{.name = name, .help = help, .type = type};
  for (const Sample& sample : samples) {
    prometheus::ClientMetric& metric = out.metric.emplace_back();
    if (label != nullptr) metric.label.push_back({label, sample.label});
    metric.counter.value = metric.gauge.value = static_cast<double>(sample.value);
  }
  return out;
}

MetricFamily family(const std::string& name, const char* help, uint64_t value) {
  return family(name, help, nullptr, {{nullptr, value}});
}

// What the server counts anyway, read at each scrape. It never waits for the device.
class State final : public prometheus::Collectable {
 public:
  explicit State(Context& context) : context_(context) {}

  std::vector<MetricFamily> Collect() const override {
    const v1::Counters now = describe_counters(context_);
    const Options& options = context_.options();
    return {
        family("offstage_build_info", "Always 1.", "version", {{OFFSTAGE_VERSION, 1}}),
        family("offstage_ready", "1 until the server is asked to stop.", context_.admission().closed() ? 0 : 1),
        family("offstage_jobs_total", "Render calls received.", now.jobs()),
        family("offstage_active_jobs", "Render calls under way.", now.active_jobs()),
        family("offstage_max_jobs", "How many jobs and previews are admitted at once.", options.load.max_jobs),
        family("offstage_queue_depth", "Frames that wait for the GPU, and imports that wait for a thread.", "queue",
               {{"frames", now.waiting_frames()}, {"imports", now.waiting_imports()}}),
        family("offstage_frames_total", "Frames finished for clients.", now.frames()),
        family("offstage_drawn_frames_total", "Frames given to the GPU, whether or not sent.", now.drawn_frames()),
        family("offstage_uploads_total", "Files received.", now.uploads()),
        family("offstage_uploaded_bytes_total", "The size of the files received.", now.uploaded_bytes()),
        family("offstage_imports_total", "Models imported and environments prefiltered.", "kind",
               {{"model", now.model_imports()}, {"environment", now.environment_imports()}}),
        family("offstage_gpu_uploads_total", "Models and environments copied to the GPU.", now.gpu_uploads()),
        family("offstage_cache_hits_total", "Assets found in memory, and environments found on disk.", "cache",
               {{"memory", now.asset_hits()}, {"disk", now.environment_disk_hits()}}),
        family("offstage_cache_misses_total", "Those that were not there.", "cache",
               {{"memory", now.asset_misses()}, {"disk", now.environment_imports()}}),
        family("offstage_cache_evictions_total", "Entries dropped for room.", "cache",
               {{"memory", now.asset_evictions()}}),
        family("offstage_memory_bytes", "Held by running jobs, by the asset cache and on the GPU.", "pool",
               {{"jobs", now.job_bytes()}, {"cache", now.cached_bytes()}, {"gpu", now.gpu_resident_bytes()}}),
        family("offstage_memory_budget_bytes", "The budget of each pool.", "pool",
               {{"jobs", options.load.job_bytes},
                {"cache", options.cache.memory},
                {"gpu", options.renderer.residency.budget}}),
        family("offstage_pipelines", "Compiled pipeline states.", now.pipelines()),
        family("offstage_device_rebuilds_total", "Times that the device was opened again.", now.device_rebuilds()),
        family("process_resident_memory_bytes", "The server's resident memory, without its decoders'.",
               resident_bytes()),
        family("process_start_time_seconds", "When the server started, since 1970.",
               start_.time_since_epoch() / std::chrono::seconds(1)),
    };
  }

 private:
  Context& context_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
};

std::unique_ptr<prometheus::Exposer> listen(const std::string& address) {
  try {
    // A connection holds a thread, so a silent one is soon dropped.
    return std::make_unique<prometheus::Exposer>(
        std::vector<std::string>{"listening_ports", address, "num_threads", "4", "request_timeout_ms", "3000"});
  } catch (const std::runtime_error&) {
    throw Error(Reason::kInternal,
                "cannot listen on " + address + " for metrics: the port is in use, or the host is not this machine");
  }
}

}  // namespace

MetricsPort::MetricsPort(const std::string& address, Context& context, const Metrics& metrics)
    : state_(std::make_shared<State>(context)), exposer_(listen(address)) {
  exposer_->RegisterCollectable(state_);
  exposer_->RegisterCollectable(metrics.registry());
}

MetricsPort::~MetricsPort() = default;

int MetricsPort::port() const { return exposer_->GetListeningPorts().at(0); }

}  // namespace offstage::server
